//! A set of cells that can be looked into, which a simulation's stream of spans cannot.

use std::collections::BTreeSet;

use parlife_core::{Error, Result, Simulation, Span};
use rustc_hash::FxHashMap;
use twox_hash::XxHash3_128;

use super::area::{Area, Cell};

/// The side of a square, whose rows are words.
const SIDE: i64 = 64;
type Square = [u64; SIDE as usize];
/// A square, and its share of a table that is half full.
const SQUARE_BYTES: u64 = size_of::<Square>() as u64 + 64;

/// A bit a cell, in squares that are stored only where cells live. It has no grid, so it also
/// holds cells that a program listed outside one.
pub(crate) struct CellSet {
    /// By their column and row, counted in squares.
    squares: FxHashMap<(i64, i64), Box<Square>>,
    population: u64,
    max_memory: u64,
}

/// One row of a square, with at least one live cell.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) x: i64,
    pub(crate) y: i64,
    pub(crate) bits: u64,
}

/// A 128-bit hash of some cells, which stands in for them where hundreds of results are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint(u128);

impl CellSet {
    pub(crate) fn new(max_memory: u64) -> Self {
        Self {
            squares: FxHashMap::default(),
            population: 0,
            max_memory,
        }
    }

    /// A simulation's cells, with its cell 0, 0 at `corner`.
    pub(crate) fn of(simulation: &Simulation, corner: Cell, max_memory: u64) -> Result<Self> {
        let least_memory = simulation.population() / 8;
        if least_memory > u128::from(max_memory) {
            return Err(Error::memory(least_memory, max_memory));
        }
        let mut set = Self::new(max_memory);
        let grid = simulation.grid();
        simulation.for_each_span(grid.area(), &mut |span| {
            let mut x = corner.0 + span.x.wrapping_sub(grid.x.zero()) as i64;
            let y = corner.1 + span.y.wrapping_sub(grid.y.zero()) as i64;
            for &bits in span.bits {
                set.insert(x, y, bits)?;
                x += SIDE;
            }
            Ok(())
        })?;
        Ok(set)
    }

    /// The cells of some areas, each moved so that its top-left cell is at `corner`.
    pub(crate) fn stacked(
        &self,
        areas: impl IntoIterator<Item = Area>,
        corner: Cell,
    ) -> Result<Self> {
        let mut stack = Self::new(self.max_memory);
        for area in areas {
            for Word { x, y, bits } in self.words_in(area) {
                stack.insert(x - area.left + corner.0, y - area.top + corner.1, bits)?;
            }
        }
        Ok(stack)
    }

    /// Adds the cell `(x + i, y)` for each set bit `i`, and says whether all of them are new.
    pub(crate) fn insert(&mut self, x: i64, y: i64, bits: u64) -> Result<bool> {
        let column = x.div_euclid(SIDE);
        // The cells may reach into the next square.
        let shifted = u128::from(bits) << x.rem_euclid(SIDE);
        let mut repeated = 0;
        for (column, word) in [
            (column, shifted as u64),
            (column + 1, (shifted >> 64) as u64),
        ] {
            if word == 0 {
                continue;
            }
            let square = self.squares.entry((column, y.div_euclid(SIDE)));
            let row = &mut square.or_insert_with(|| Box::new([0; _]))[y.rem_euclid(SIDE) as usize];
            if word & *row != 0 {
                repeated += (word & *row).count_ones();
            }
            *row |= word;
        }
        self.population += u64::from(bits.count_ones() - repeated);

        let memory = self.squares.len() as u64 * SQUARE_BYTES;
        if memory > self.max_memory {
            return Err(Error::memory(memory.into(), self.max_memory));
        }
        Ok(repeated == 0)
    }

    pub(crate) fn population(&self) -> u64 {
        self.population
    }

    pub(crate) fn population_in(&self, area: Area) -> u64 {
        self.words_in(area).map(Word::population).sum()
    }

    pub(crate) fn fingerprint_in(&self, area: Area) -> Fingerprint {
        let hashes = self.words_in(area).map(|Word { x, y, bits }| {
            let bytes = [x.to_le_bytes(), y.to_le_bytes(), bits.to_le_bytes()];
            XxHash3_128::oneshot(bytes.as_flattened())
        });
        Fingerprint(hashes.fold(0, u128::wrapping_add))
    }

    pub(crate) fn bounds(&self) -> Option<Area> {
        Area::around(self.words().flat_map(Word::ends))
    }

    /// Brings the cells of `area` to life, with `corner` as the simulation's cell 0, 0. One outside
    /// its grid is an error.
    pub(crate) fn load_into(
        &self,
        simulation: &mut Simulation,
        area: Area,
        corner: Cell,
    ) -> Result<()> {
        let grid = simulation.grid();
        simulation.load(|sink| {
            for word in self.words_in(area) {
                // The word itself may start to the left of the grid.
                let skipped = word.bits.trailing_zeros();
                let x = word.x + i64::from(skipped) - corner.0;
                sink(Span {
                    x: grid.x.zero().wrapping_add_signed(x),
                    y: grid.y.zero().wrapping_add_signed(word.y - corner.1),
                    bits: &[word.bits >> skipped],
                })?;
            }
            Ok(())
        })
    }

    /// Whether `other` is this set with each cell moved, no two to the same place.
    pub(crate) fn becomes(&self, other: &Self, moved: impl Fn(Cell) -> Cell) -> bool {
        self.population == other.population && self.cells().all(|cell| other.contains(moved(cell)))
    }

    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.squares == other.squares
    }

    /// The cells that `other` lacks, in no set order.
    pub(crate) fn without<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = Word> + Clone + 'a {
        self.squares.iter().flat_map(|(&place, square)| {
            let others = other.squares.get(&place);
            let rest = move |row: usize| square[row] & !others.map_or(0, |others| others[row]);
            words_of(place, (0..square.len()).map(rest))
        })
    }

    pub(crate) fn contains(&self, (x, y): Cell) -> bool {
        let square = self.squares.get(&(x.div_euclid(SIDE), y.div_euclid(SIDE)));
        let row = square.map_or(0, |square| square[y.rem_euclid(SIDE) as usize]);
        row >> x.rem_euclid(SIDE) & 1 == 1
    }

    /// The cells, in no set order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        self.words().flat_map(Word::cells)
    }

    fn words(&self) -> impl Iterator<Item = Word> {
        self.words_in(Area::EVERYWHERE)
    }

    /// The cells inside an area, in no set order.
    pub(crate) fn words_in(&self, area: Area) -> impl Iterator<Item = Word> {
        let squares = self.squares.iter().filter_map(move |(&place, square)| {
            let columns = bits_between(place.0, area.left, area.right);
            let rows = bits_between(place.1, area.top, area.bottom);
            let inside = move |row: usize| square[row] & (columns * (rows >> row & 1));
            (columns != 0 && rows != 0).then(|| words_of(place, (0..square.len()).map(inside)))
        });
        squares.flatten()
    }
}

/// A bit for each column of the squares in `column` that lies from `first` to `last`. It serves
/// for rows too.
fn bits_between(column: i64, first: i64, last: i64) -> u64 {
    let start = i128::from(column * SIDE);
    let below = |position: i128| {
        let count = (position - start).clamp(0, SIDE.into()) as u32;
        !u64::MAX.unbounded_shl(count)
    };
    below(i128::from(last) + 1) & !below(first.into())
}

/// The rows of a square that are not empty.
fn words_of(
    (column, row): (i64, i64),
    rows: impl Iterator<Item = u64> + Clone,
) -> impl Iterator<Item = Word> + Clone {
    let words = rows.zip(0..SIDE).map(move |(bits, offset)| Word {
        x: column * SIDE,
        y: row * SIDE + offset,
        bits,
    });
    words.filter(|word| word.bits != 0)
}

/// The first `count` cells of some words, by y and then x.
pub(crate) fn first_cells(words: impl Iterator<Item = Word>, count: usize) -> Vec<Cell> {
    // As (y, x), so that they sort by row.
    let mut first = BTreeSet::new();
    for word in words {
        if first.len() < count || first.last() > Some(&(word.y, word.x)) {
            first.extend(word.cells().map(|(x, y)| (y, x)));
            while first.len() > count {
                first.pop_last();
            }
        }
    }
    first.into_iter().map(|(y, x)| (x, y)).collect()
}

impl Word {
    pub(crate) fn population(self) -> u64 {
        self.bits.count_ones().into()
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        let mut rest = self.bits;
        (0..rest.count_ones()).map(move |_| {
            let bit = rest.trailing_zeros();
            rest &= rest - 1;
            (self.x + i64::from(bit), self.y)
        })
    }

    /// Its first and its last live cell.
    pub(crate) fn ends(self) -> [Cell; 2] {
        [self.bits.trailing_zeros(), self.bits.ilog2()].map(|bit| (self.x + i64::from(bit), self.y))
    }
}
