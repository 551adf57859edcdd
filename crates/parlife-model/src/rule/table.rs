//! Sets of neighbourhoods.

use std::array;

use parlife_simd::{Gates, bit_operators};

use super::neighbourhood::{self, CENTRE, Neighbourhood, Neighbours};

/// A bit for each neighbourhood: the truth table of a rule, or of a signal in its circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table([u64; 8]);

/// By kind of neighbours, by the state of the centre, and by the number of live neighbours.
static BY_COUNT: [[[Table; 9]; 2]; 3] = [
    by_count(Neighbours::Moore),
    by_count(Neighbours::Hexagonal),
    by_count(Neighbours::VonNeumann),
];

const fn by_count(neighbours: Neighbours) -> [[Table; 9]; 2] {
    let mut tables = [[Table::EMPTY; 9]; 2];
    let mut cells = 0;
    while cells < neighbourhood::ALL.end {
        let alive = cells & CENTRE != 0;
        let count = (cells & neighbours.cells()).count_ones();
        tables[alive as usize][count as usize].insert(cells);
        cells += 1;
    }
    tables
}

impl Table {
    pub(crate) const EMPTY: Self = Self([0; 8]);

    /// The neighbourhoods that pass a test.
    pub(crate) fn from_fn(mut test: impl FnMut(Neighbourhood) -> bool) -> Self {
        let mut table = Self::EMPTY;
        for cells in neighbourhood::ALL {
            table.0[usize::from(cells / 64)] |= u64::from(test(cells)) << (cells % 64);
        }
        table
    }

    /// Those with a live, or a dead, centre and so many live neighbours, which is at most 8.
    pub(super) const fn with_count(neighbours: Neighbours, alive: bool, count: u32) -> Self {
        BY_COUNT[neighbours as usize][alive as usize][count as usize]
    }

    pub(crate) const fn insert(&mut self, cells: Neighbourhood) {
        self.0[cells as usize / 64] |= 1 << (cells % 64);
    }

    /// As `|=`, for constants.
    pub(super) const fn insert_all(&mut self, other: Self) {
        let mut word = 0;
        while word < self.0.len() {
            self.0[word] |= other.0[word];
            word += 1;
        }
    }

    #[inline]
    pub(crate) fn contains(&self, cells: Neighbourhood) -> bool {
        (self.0[usize::from(cells / 64 % 8)] >> (cells % 64)) & 1 == 1
    }

    #[inline]
    pub(super) fn contains_all(&self, other: Self) -> bool {
        other.and_not(*self) == Self::EMPTY
    }

    /// The number of neighbourhoods.
    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The neighbourhoods, in rising order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Neighbourhood> {
        neighbourhood::ALL.filter(|&cells| self.contains(cells))
    }

    /// The table of the same function of rearranged cells.
    pub(crate) fn after(&self, rearrange: impl Fn(Neighbourhood) -> Neighbourhood) -> Self {
        Self::from_fn(|cells| self.contains(rearrange(cells)))
    }
}

bit_operators!(impl[] Table, |a, b|
    Self(array::from_fn(|word| a.0[word] & b.0[word])),
    Self(array::from_fn(|word| a.0[word] | b.0[word])),
    Self(array::from_fn(|word| a.0[word] ^ b.0[word])));

impl Gates for Table {
    #[inline]
    fn and_not(self, other: Self) -> Self {
        self & other.not()
    }

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
