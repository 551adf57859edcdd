//! The space that cells live in.
//!
//! Cells are addressed by unsigned *grid coordinates*, counted from the top-left corner, with x
//! running right and y down. An unbounded axis is a very long one whose middle is the *origin*,
//! so the engines need no second kind of coordinate. Files that follow Golly count from the
//! origin on every grid; [`Axis::locate`] and [`Axis::centred`] convert.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Rect, Result, refuse};

/// What lies beyond the ends of a bounded axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edges {
    /// The other end.
    Wrap,
    /// Cells that are always dead.
    Dead,
    /// More of the plane, so that a size is only that of a soup. No [`Grid`] reports these edges.
    #[serde(skip)]
    Unbounded,
}

/// One dimension of a [`Grid`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis {
    length: u64,
    /// `None` if it is unbounded.
    edges: Option<Edges>,
}

impl Axis {
    /// The longest bounded side, and the furthest a cell may start from the origin.
    pub const LIMIT: u64 = 1 << 60;

    /// An axis with no ends. Cells start at least 2^59 from its internal border. Only HashLife
    /// can take them that far, and it fails before one would cross.
    pub const UNBOUNDED: Self = Self {
        length: 4 * Self::LIMIT,
        edges: None,
    };

    /// An axis with two ends, unless the edges are [`Edges::Unbounded`]. An error calls its length `name`.
    pub fn bounded(name: &str, length: u64, edges: Edges) -> Result<Self> {
        if length == 0 {
            refuse!(Invalid, "the {name} must be at least 1");
        }
        if length > Self::LIMIT {
            refuse!(Limit, "the {name} is above the limit of 2^60");
        }
        if edges == Edges::Unbounded {
            return Ok(Self::UNBOUNDED);
        }
        Ok(Self {
            length,
            edges: Some(edges),
        })
    }

    #[inline]
    fn is_bounded(self) -> bool {
        self.edges.is_some()
    }

    /// The number of cells, or `None` if unbounded.
    #[inline]
    pub fn size(self) -> Option<u64> {
        self.is_bounded().then_some(self.length)
    }

    /// What lies beyond the ends, or `None` if unbounded.
    pub fn edges(self) -> Option<Edges> {
        self.edges
    }

    /// The grid coordinate of the origin.
    #[inline]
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
        let margin = if self.is_bounded() {
            0
        } else {
            Self::LIMIT / 2
        };
        (margin..self.length - margin).contains(&position)
    }

    /// A grid coordinate, counted from the origin.
    pub fn centred(self, position: u64) -> i64 {
        position as i64 - self.origin() as i64
    }

    /// The grid coordinate that listings and hashes call 0: the first cell of a bounded axis,
    /// and the origin of an unbounded one.
    #[inline]
    pub fn zero(self) -> u64 {
        if self.is_bounded() { 0 } else { self.origin() }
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
