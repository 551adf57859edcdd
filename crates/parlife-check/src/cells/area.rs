//! Cells and rectangles in a listing's coordinates, which are signed and need no grid.

/// A cell, as `(x, y)`.
pub(crate) type Cell = (i64, i64);

/// A rectangle that includes all four of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) left: i64,
    pub(crate) top: i64,
    pub(crate) right: i64,
    pub(crate) bottom: i64,
}

impl Area {
    pub(crate) const EVERYWHERE: Self = Self {
        left: i64::MIN,
        top: i64::MIN,
        right: i64::MAX,
        bottom: i64::MAX,
    };

    /// The rectangle of this size whose top-left cell is 0, 0.
    pub(crate) fn of_size((width, height): (u64, u64)) -> Self {
        Self {
            left: 0,
            top: 0,
            right: width as i64 - 1,
            bottom: height as i64 - 1,
        }
    }

    /// The smallest rectangle around some cells, if there are any.
    pub(crate) fn around(cells: impl Iterator<Item = Cell>) -> Option<Self> {
        let areas = cells.map(|(x, y)| Self {
            left: x,
            top: y,
            right: x,
            bottom: y,
        });
        areas.reduce(|one, other| Self {
            left: one.left.min(other.left),
            top: one.top.min(other.top),
            right: one.right.max(other.right),
            bottom: one.bottom.max(other.bottom),
        })
    }

    pub(crate) fn size(self) -> (u64, u64) {
        (
            self.right.abs_diff(self.left).saturating_add(1),
            self.bottom.abs_diff(self.top).saturating_add(1),
        )
    }

    pub(crate) fn corner(self) -> Cell {
        (self.left, self.top)
    }

    pub(crate) fn contains(self, (x, y): Cell) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    pub(crate) fn encloses(self, other: Self) -> bool {
        self.contains(other.corner()) && self.contains((other.right, other.bottom))
    }
}
