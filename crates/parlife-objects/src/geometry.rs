//! Cells and boxes on the plane.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// About what a live cell takes in all the lists that are made of it, such as a cluster's and its phases'.
pub const BYTES_A_CELL: u64 = 96;

/// The position of a cell, or the way from one to another. Cells sort by y and then x.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cell {
    /// The row, which runs down.
    pub y: i64,
    /// The column, which runs right.
    pub x: i64,
}

impl Cell {
    pub(crate) const ZERO: Self = Self::new(0, 0);

    pub(crate) const fn new(x: i64, y: i64) -> Self {
        Self { y, x }
    }

    /// The cells from this one rightwards that are set in `bits`.
    #[inline]
    pub(crate) fn cells_in_row(self, mut bits: u64) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let offset = std::num::NonZeroU64::new(bits)?.trailing_zeros();
            bits &= bits - 1;
            Some(self + Self::new(offset.into(), 0))
        })
    }

    /// The square of nine around it, in the order of reading.
    pub(crate) fn neighbourhood(self) -> [Self; 9] {
        std::array::from_fn(|index| self + Self::new(index as i64 % 3 - 1, index as i64 / 3 - 1))
    }
}

impl Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<i64> for Cell {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// Turns some cells into their *shape*: they are sorted, and counted from the first. Gives where
/// that was. There must be a cell.
pub(crate) fn make_shape(cells: &mut [Cell]) -> Cell {
    cells.sort_unstable();
    let origin = cells[0];
    for cell in cells {
        *cell = *cell - origin;
    }
    origin
}

/// A rectangle, with both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub(crate) min: Cell,
    pub(crate) max: Cell,
}

impl Bounds {
    /// The smallest around some cells, of which there must be one.
    pub(crate) fn around(cells: &[Cell]) -> Self {
        let each = cells.iter().map(|&cell| Self::of_cell(cell));
        each.reduce(Self::union).expect("there is a cell")
    }

    pub(crate) fn of_cell(cell: Cell) -> Self {
        Self {
            min: cell,
            max: cell,
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Cell::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    pub(crate) fn moved(self, way: Cell) -> Self {
        Self {
            min: self.min + way,
            max: self.max + way,
        }
    }

    /// With `margin` more cells on every side.
    pub(crate) fn grown(self, margin: i64) -> Self {
        Self {
            min: self.min - Cell::new(margin, margin),
            max: self.max + Cell::new(margin, margin),
        }
    }

    pub(crate) fn longer_side(self) -> i64 {
        let span = self.max - self.min;
        span.x.max(span.y) + 1
    }
}
