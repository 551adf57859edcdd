//! Grids and rectangles.
//!
//! Cells are addressed by unsigned *grid coordinates*, counted from the top-left corner, with x
//! running right and y down. An unbounded axis is a very long one whose middle is the *origin*,
//! so the engines need no second kind of coordinate. Files that follow Golly count from the
//! origin on every grid; [`Axis::locate`] and [`Axis::centred`] convert.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// What lies beyond the ends of a bounded axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edges {
    /// The other end.
    Wrap,
    /// Cells that are always dead.
    Dead,
}

/// One dimension of a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis {
    length: u64,
    edges: Option<Edges>,
}

impl Axis {
    /// The longest bounded side, and the furthest a cell may start from the origin.
    pub const LIMIT: u64 = 1 << 60;

    /// An axis with no ends. Cells start at least 2^59 from its internal border and move one
    /// cell a generation at most, so no run that finishes can reach it.
    pub const UNBOUNDED: Self = Self {
        length: 4 * Self::LIMIT,
        edges: None,
    };

    /// An axis with two ends. An error calls its length `name`.
    pub fn bounded(name: &str, length: u64, edges: Edges) -> Result<Self> {
        match length {
            0 => Err(Error::new(
                ErrorKind::Invalid,
                format!("the {name} must be at least 1"),
            )),
            1..=Self::LIMIT => Ok(Self {
                length,
                edges: Some(edges),
            }),
            _ => Err(Error::new(
                ErrorKind::Limit,
                format!("the {name} is above the limit of 2^60"),
            )),
        }
    }

    /// The number of cells, or `None` if unbounded.
    pub fn size(self) -> Option<u64> {
        self.edges.map(|_| self.length)
    }

    /// What lies beyond the ends, or `None` if unbounded.
    pub fn edges(self) -> Option<Edges> {
        self.edges
    }

    /// The grid coordinate of the origin.
    pub fn origin(self) -> u64 {
        self.length / 2
    }

    /// The grid coordinate of a position counted from the origin, if a cell may be put there.
    pub fn locate(self, centred: i64) -> Option<u64> {
        let position = self.origin().checked_add_signed(centred)?;
        (position < self.length && centred.unsigned_abs() <= Self::LIMIT).then_some(position)
    }

    /// Whether a simulation takes a cell at this grid coordinate. An unbounded axis leaves room for
    /// cells that have moved since they were located, and keeps them clear of its internal border.
    #[inline]
    pub fn admits(self, position: u64) -> bool {
        let margin = self.edges.map_or(Self::LIMIT / 2, |_| 0);
        (margin..self.length - margin).contains(&position)
    }

    /// A grid coordinate, counted from the origin.
    pub fn centred(self, position: u64) -> i64 {
        position as i64 - self.origin() as i64
    }

    /// The grid coordinate that listings and hashes call 0: the first cell of a bounded axis,
    /// and the origin of an unbounded one.
    pub fn zero(self) -> u64 {
        self.edges.map_or(self.origin(), |_| 0)
    }
}

/// The space that cells live in: a torus, a box with a dead border, a tube or the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// The axis that runs right.
    pub x: Axis,
    /// The axis that runs down.
    pub y: Axis,
}

impl Grid {
    /// The unbounded plane.
    pub const PLANE: Self = Self {
        x: Axis::UNBOUNDED,
        y: Axis::UNBOUNDED,
    };

    /// A grid of `width` by `height` cells, each from 1 to 2^60.
    pub fn new(width: u64, height: u64, edges: Edges) -> Result<Self> {
        Ok(Self {
            x: Axis::bounded("width", width, edges)?,
            y: Axis::bounded("height", height, edges)?,
        })
    }

    /// Like [`Grid::new`], but a side of 0 is unbounded, which makes a tube, a strip or the plane.
    pub fn open_where_zero(width: u64, height: u64, edges: Edges) -> Result<Self> {
        let axis = |name, length| match length {
            0 => Ok(Axis::UNBOUNDED),
            _ => Axis::bounded(name, length, edges),
        };
        Ok(Self {
            x: axis("width", width)?,
            y: axis("height", height)?,
        })
    }

    /// The width and height, if both are bounded.
    pub fn size(self) -> Option<(u64, u64)> {
        self.x.size().zip(self.y.size())
    }

    /// The edges of the bounded axes, or `None` on the plane.
    pub fn edges(self) -> Option<Edges> {
        self.x.edges.or(self.y.edges)
    }

    /// Every cell of the grid.
    pub fn area(self) -> Rect {
        Rect {
            x: 0,
            y: 0,
            width: self.x.length,
            height: self.y.length,
        }
    }
}

/// Reads as the end of "simulated on …".
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.x.size(), self.y.size()) {
            (Some(width), Some(height)) => write!(f, "a {width} x {height} grid"),
            (Some(width), None) => write!(f, "a {width} x unbounded grid"),
            (None, Some(height)) => write!(f, "an unbounded x {height} grid"),
            (None, None) => write!(f, "the unbounded plane"),
        }
    }
}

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
    pub fn right(self) -> u64 {
        self.x.saturating_add(self.width)
    }

    /// The row after the last.
    pub fn bottom(self) -> u64 {
        self.y.saturating_add(self.height)
    }

    /// The number of cells.
    pub fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    /// Whether the cell lies inside.
    #[inline]
    pub fn contains(self, x: u64, y: u64) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The cells in both rectangles, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, bottom) = (
            self.right().min(other.right()),
            self.bottom().min(other.bottom()),
        );
        (x < right && y < bottom).then(|| Self {
            x,
            y,
            width: right - x,
            height: bottom - y,
        })
    }

    /// With `margin` more cells on every side, for which there must be room.
    #[inline]
    pub fn grown(self, margin: u64) -> Self {
        let (width, height) = (self.width + 2 * margin, self.height + 2 * margin);
        Self {
            x: self.x - margin,
            y: self.y - margin,
            width,
            height,
        }
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        );
        Self {
            x,
            y,
            width: right - x,
            height: bottom - y,
        }
    }
}
