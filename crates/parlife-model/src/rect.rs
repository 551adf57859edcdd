//! Rectangles of cells.

use serde::{Deserialize, Serialize};

/// A rectangle of cells, in grid coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    /// The first column.
    pub x: u64,
    /// The first row.
    pub y: u64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// A single cell.
    #[inline]
    pub fn cell(x: u64, y: u64) -> Self {
        Self {
            x,
            y,
            width: 1,
            height: 1,
        }
    }

    /// The column after the last.
    #[inline]
    pub fn right(self) -> u64 {
        self.x.saturating_add(self.width)
    }

    /// The row after the last.
    #[inline]
    pub fn bottom(self) -> u64 {
        self.y.saturating_add(self.height)
    }

    /// The number of cells.
    #[inline]
    pub fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    /// Whether the cell lies inside.
    #[inline]
    pub fn contains(self, x: u64, y: u64) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The cells in both rectangles, if there are any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        (x < right && y < bottom).then(|| Self::between(x, y, right, bottom))
    }

    /// With `margin` more cells on every side, for which there must be room.
    #[inline]
    pub fn grown(self, margin: u64) -> Self {
        Self {
            x: self.x - margin,
            y: self.y - margin,
            width: self.width + 2 * margin,
            height: self.height + 2 * margin,
        }
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        let right = self.right().max(other.right());
        let bottom = self.bottom().max(other.bottom());
        Self::between(x, y, right, bottom)
    }

    #[inline]
    fn between(x: u64, y: u64, right: u64, bottom: u64) -> Self {
        Self {
            x,
            y,
            width: right - x,
            height: bottom - y,
        }
    }
}
