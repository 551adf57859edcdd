//! What is kept for each stored tile.

use std::sync::OnceLock;

use parlife_model::CellHash;

use crate::kernel::{Border, Outcome, Region, Shape, Size, Tile};
use crate::tiles::tiling::Position;

/// A stored tile's index in the map's vectors.
pub(crate) type Slot = u32;

/// The slot of a neighbour that is not stored.
pub(super) const MISSING: Slot = Slot::MAX;

/// The part of a tile that any thread may read during a pass.
pub(super) struct Header {
    pub(super) position: Position,
    pub(super) size: Size,
    /// As of the last pass.
    pub(super) border: Border,
    /// By direction.
    pub(super) neighbours: [Slot; 8],
    /// The part of the tile and its halo that is in the grid, if a dead edge cuts any off.
    pub(super) in_grid: Option<Region>,
    /// Whether a neighbour is a ghost, so that a visit must wait for the block's halo.
    pub(super) is_beside_ghost: bool,
}

impl Header {
    /// For a slot that has no place yet.
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            position: Position::default(),
            size: Size::default(),
            border: Border::new(shape),
            neighbours: [MISSING; 8],
            in_grid: None,
            is_beside_ghost: false,
        }
    }
}

/// The part of a tile that only the thread that visits it may touch during a pass.
pub(super) struct Contents {
    pub(super) tile: Tile,
    /// Of the last visit.
    pub(super) outcome: Outcome,
    /// This tile's share of the map's births.
    pub(super) births: u32,
    /// Kept while the tile sleeps.
    pub(super) hash: OnceLock<CellHash>,
}

impl Contents {
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            tile: Tile::new(shape),
            outcome: Outcome::default(),
            births: 0,
            hash: OnceLock::new(),
        }
    }
}

/// Whether passes visit a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// The next pass does.
    Awake,
    /// The last visit changed nothing. The tile falls asleep unless something wakes it first.
    Unchanged,
    Asleep,
    /// Asleep, and its samples are part of the map's sums for sleeping tiles.
    AsleepAndSampled,
    /// A ghost, or an unused slot.
    NeverVisited,
}
