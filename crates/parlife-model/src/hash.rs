//! A fingerprint of a set of live cells.

use std::fmt;

use crate::{Grid, Span, splitmix};

/// A fingerprint that depends on the set of live cells alone.
///
/// Each word of 64 cells is multiplied by a random odd key for its place, and the products are
/// added. So parts of a grid can be hashed in any order, on any thread or rank, and their hashes
/// added. It catches accidents and is no defence against forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellHash(u128);

impl CellHash {
    /// The hash whose terms, those of [`CellHash::of`], were added up elsewhere.
    pub fn from_sum(sum: u128) -> Self {
        Self(sum)
    }

    /// What [`CellHash::from_sum`] takes.
    pub fn to_sum(self) -> u128 {
        self.0
    }

    /// The hash of the live cells of one span.
    pub fn of(span: Span<'_>, grid: Grid) -> Self {
        let row_key = splitmix(0, span.y.wrapping_sub(grid.y.zero()));
        // The terms are words that start at multiples of 64, which the span's own need not do.
        let first_column = span.x.wrapping_sub(grid.x.zero()) & !63;
        let shift = span.x % 64;
        let mut sum = 0u128;
        let mut carried = 0;
        for (index, &word) in (0u64..).zip(span.bits.iter().chain(&[0])) {
            let shifted = u128::from(word) << shift;
            let cells = shifted as u64 | carried;
            carried = (shifted >> 64) as u64;
            let key = splitmix(row_key, first_column.wrapping_add(64 * index) / 64) | 1;
            sum = sum.wrapping_add(u128::from(cells) * u128::from(key));
        }
        Self(sum)
    }

    /// The 64 bits that are displayed.
    pub fn digest(self) -> u64 {
        splitmix(splitmix(0, (self.0 >> 64) as u64), self.0 as u64)
    }
}

/// Adds a set of other cells.
impl std::ops::AddAssign for CellHash {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

/// The hash of the union of disjoint sets.
impl std::iter::Sum for CellHash {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self(parts.fold(0, |sum, part| sum.wrapping_add(part.0)))
    }
}

/// Sixteen hexadecimal digits.
impl fmt::Display for CellHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.digest())
    }
}
