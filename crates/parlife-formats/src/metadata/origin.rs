//! Where a file counts its coordinates from.

use std::ops::Range;

use parlife_model::{Axis, Error, ErrorKind, Grid, Quadtree, Rect, Result};

/// What a file counts its coordinates from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// The top-left corner of a bounded grid.
    Corner,
    /// The middle, as in Golly.
    Centre,
}

impl Origin {
    /// The grid coordinate that the file calls 0.
    pub(crate) fn on(self, axis: Axis) -> u64 {
        match self {
            Self::Corner => axis.zero(),
            Self::Centre => axis.origin(),
        }
    }

    /// The file's coordinates for the places where a cell may be put.
    pub(crate) fn range(self, axis: Axis) -> Range<i64> {
        let zero = self.on(axis) as i64;
        let limit = Axis::LIMIT as i64;
        match axis.size() {
            Some(size) => -zero..size as i64 - zero,
            None => -limit..limit + 1,
        }
    }

    /// Refuses a cell that is not on the grid.
    #[inline]
    pub(crate) fn check(self, grid: Grid, x: i64, y: i64) -> Result<()> {
        let is_inside = self.range(grid.x).contains(&x) && self.range(grid.y).contains(&y);
        if is_inside {
            Ok(())
        } else {
            Err(self.outside(grid, x, y))
        }
    }

    /// Moves a tree from the plane's origin to the file's on `grid`, and refuses a cell that is not on it.
    pub(crate) fn place(self, tree: &Quadtree, grid: Grid, max_memory: u64) -> Result<Quadtree> {
        let plane = Axis::UNBOUNDED;
        let check = |x, y| self.check(grid, plane.centred(x), plane.centred(y));
        if let Some(bounds) = tree.bounds() {
            let (right, bottom) = (bounds.right() - 1, bounds.bottom() - 1);
            if check(bounds.x, bounds.y).and(check(right, bottom)).is_err() {
                // The corners may be dead, so the error is about a live cell on an edge.
                let columns = [bounds.x, right].map(|x| Rect {
                    x,
                    width: 1,
                    ..bounds
                });
                let rows = [bounds.y, bottom].map(|y| Rect {
                    y,
                    height: 1,
                    ..bounds
                });
                for edge in columns.into_iter().chain(rows) {
                    let live = tree.cropped(edge, max_memory)?.bounds().unwrap_or(edge);
                    check(live.x, live.y)?;
                }
            }
        }
        let distance = |axis| i128::from(self.on(axis)) - i128::from(plane.origin());
        tree.moved(distance(grid.x), distance(grid.y))
    }

    /// The error for a cell that is not on the grid.
    #[cold]
    pub(crate) fn outside(self, grid: Grid, x: i64, y: i64) -> Error {
        let (columns, rows) = (self.range(grid.x), self.range(grid.y));
        let (left, right) = (columns.start, columns.end - 1);
        let (top, bottom) = (rows.start, rows.end - 1);
        Error::new(
            ErrorKind::OutsideGrid,
            match grid {
                Grid::PLANE => format!("cell {x}, {y} is out of range: the limit is 2^60"),
                _ => format!(
                    "cell {x}, {y} is outside {grid}, whose cells run from {left}, {top} to {right}, {bottom}"
                ),
            },
        )
    }
}
