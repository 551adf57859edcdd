//! Cutting a frame into tiles, one for each thread block, and choosing how long they are held.
//!
//! A tile's outer cells are its *halo*, which goes stale by a cell a generation and is not stored.
//! Above and below it is as deep as the generations in the launch. At the sides it is half a quad,
//! so neighbours share a column of quads.

use parlife_model::Rect;

use crate::frame::QUAD;
use crate::ptx::{THREADS_PER_BLOCK, WARP};

/// The rows that a thread may hold, each in four registers. Tall tiles waste least on their halos,
/// and short ones spread a small grid over the card.
pub(crate) const ROWS_PER_THREAD: [u64; 2] = [28, 16];

/// What starting a launch costs. Costs count the time that a thread block takes to advance one row in each thread.
const LAUNCH_COST: u64 = 100;

/// What loading and storing a tile costs, as a number of generations.
const TRANSFER_GENERATIONS: u64 = 2;

/// The shape of the tiles in a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileShape {
    /// The rows in a thread: one of the [`ROWS_PER_THREAD`].
    pub(crate) rows: u64,
    /// The threads side by side in a tile: a power of two, up to a warp.
    pub(crate) lanes: u64,
    /// The generations in the launch.
    pub(crate) depth: u64,
}

impl TileShape {
    /// The rows in the lowest tile.
    pub(super) const LEAST_HEIGHT: u64 = THREADS_PER_BLOCK / WARP * ROWS_PER_THREAD[1];

    /// The first launch of those that advance `area` by `generations` in the least time.
    pub(crate) fn fastest(area: Rect, generations: u64, multiprocessors: u64) -> Self {
        let cost = |shape: &Self| {
            let turns = shape.count(area).div_ceil(multiprocessors);
            let launches = generations.div_ceil(shape.depth);
            let with_transfers = generations + launches * TRANSFER_GENERATIONS;
            launches * LAUNCH_COST + turns * shape.rows * with_transfers
        };
        let all = Self::deepest().flat_map(|deepest| {
            (1..=generations.min(deepest.depth)).map(move |depth| Self { depth, ..deepest })
        });
        all.min_by_key(cost)
            .expect("any tile can advance a generation")
    }

    /// Every shape of tile, with the most generations that leave it cells to store.
    pub(crate) fn deepest() -> impl Iterator<Item = Self> {
        let shapes = ROWS_PER_THREAD
            .into_iter()
            .flat_map(|rows| (1..=WARP.ilog2()).map(move |n| (rows, 1 << n)));
        shapes.map(|(rows, lanes)| Self {
            rows,
            lanes,
            depth: (THREADS_PER_BLOCK / lanes * rows / 2 - 1).min(QUAD / 2),
        })
    }

    /// The rows that a tile stores.
    pub(super) fn stored_rows(self) -> u64 {
        THREADS_PER_BLOCK / self.lanes * self.rows - 2 * self.depth
    }

    /// The tiles side by side. The first starts a quad before the frame, and the last ends one or more after it.
    pub(super) fn across(self, area: Rect) -> u64 {
        (area.width / QUAD + 1).div_ceil(self.lanes - 1)
    }

    /// The tiles that cover a frame.
    pub(super) fn count(self, area: Rect) -> u64 {
        self.across(area) * area.height.div_ceil(self.stored_rows())
    }
}
