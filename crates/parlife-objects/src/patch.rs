//! A few cells in one integer.

use crate::geometry::Cell;

/// A rectangle of 16 × 8 cells, in which bit `16y + x` is a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Patch(u128);

/// The cells that are not within two of the left, the right or the bottom edge.
const INNER: u128 = 0x3FFC_3FFC_3FFC_3FFC_3FFC_3FFC;

impl Patch {
    pub(crate) const WIDTH: i64 = 16;
    pub(crate) const HEIGHT: i64 = 8;

    /// The part of some rows whose first cell is at `place`.
    #[inline]
    pub(crate) fn cut(rows: &[u64], place: Cell) -> Self {
        let rows = &rows[place.y as usize..][..Self::HEIGHT as usize];
        let append =
            |bits: u128, row: &u64| bits << Self::WIDTH | u128::from((row >> place.x) as u16);
        Self(rows.iter().rev().fold(0, append))
    }

    /// Clears its cells in such a part.
    #[inline]
    pub(crate) fn erase(self, rows: &mut [u64], place: Cell) {
        let rows = &mut rows[place.y as usize..][..Self::HEIGHT as usize];
        for (row, y) in rows.iter_mut().zip(0..) {
            *row &= !(u64::from((self.0 >> (Self::WIDTH * y)) as u16) << place.x);
        }
    }

    pub(crate) fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The cells that can be reached from one in steps of up to two, unless that could lead out at
    /// the left, the right or the bottom.
    #[inline]
    pub(crate) fn cluster_at(self, first: Cell) -> Option<Self> {
        let grow = |cells: u128| {
            let wide = cells | cells << 1 | cells << 2 | cells >> 1 | cells >> 2;
            self.0 & (wide | wide << 16 | wide << 32 | wide >> 16 | wide >> 32)
        };
        // Two steps finish nearly all. A cell that has wrapped round stems from one that is not inner.
        let mut cluster = grow(grow(1 << (Self::WIDTH * first.y + first.x)));
        while cluster & !INNER == 0 {
            let grown = grow(cluster);
            if grown == cluster {
                return Some(Self(cluster));
            }
            cluster = grown;
        }
        None
    }

    pub(crate) fn population(self) -> u64 {
        self.0.count_ones().into()
    }

    pub(crate) fn cells(self) -> Vec<Cell> {
        let row = |y| Cell::new(0, y).cells_in_row(u64::from((self.0 >> (Self::WIDTH * y)) as u16));
        (0..Self::HEIGHT).flat_map(row).collect()
    }
}
