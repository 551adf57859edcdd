//! The interface of engines, and the choice among them.

mod adaptive;

use parlife_cluster::{Cluster, Share};
use parlife_cpu::tiles::{CpuEngine, THIN};
use parlife_cpu::whole::{Layout, WholeEngine};
pub use parlife_model::engine::*;
use parlife_model::{Grid, Rect, Result, Rule, refuse};

use self::adaptive::Adaptive;

/// The cells of a grid that may be worth keeping on one rank. A larger one can only be sparse.
const THIN_GRIDS: std::ops::Range<u128> = 1 << 20..1 << 40;

/// One of the processor's engines, whatever the grid and the cells. This is for tests and timings.
#[derive(Clone, Copy, Debug)]
pub enum Processor {
    /// Tiles, which sleep and are shared among threads and ranks.
    Tiled,
    /// A bounded grid in one piece, on one thread of one process.
    Whole,
}

impl Device for Processor {
    fn create(
        &self,
        grid: Grid,
        block: Rect,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Box<dyn Engine>> {
        Ok(
            match (
                self,
                Layout::of(grid, settings.isa).filter(|_| block == grid.area()),
            ) {
                (Self::Tiled, _) => Box::new(CpuEngine::new(grid, block, rule, settings)?),
                (Self::Whole, Some(layout)) => {
                    Box::new(WholeEngine::new(grid, layout, rule, settings)?)
                }
                (Self::Whole, None) => {
                    refuse!(
                        Invalid,
                        "only all of a bounded grid can be held in one piece"
                    )
                }
            },
        )
    }

    fn is_separate(&self) -> bool {
        false
    }
}

/// An empty engine for `block`, a rectangle of `grid` with at least one cell.
pub fn create(grid: Grid, block: Rect, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
    match Adaptive::layout(grid, settings)
        .filter(|_| block == grid.area() && settings.device.is_none())
    {
        Some(layout) => Ok(Box::new(Adaptive::new(grid, layout, rule, settings)?)),
        None => create_shared(grid, block, rule, settings),
    }
}

/// The same for one of several ranks, which need an engine of many parts to share work by.
pub fn create_shared(
    grid: Grid,
    block: Rect,
    rule: Rule,
    settings: &Settings,
) -> Result<Box<dyn Engine>> {
    settings
        .device
        .as_deref()
        .unwrap_or(&Processor::Tiled)
        .create(grid, block, rule, settings)
}

/// This rank's part of an empty grid.
pub(crate) fn share(
    cluster: &Cluster,
    grid: Grid,
    rule: Rule,
    settings: &Settings,
) -> Result<Share> {
    let area = grid.area();
    // One piece on one rank takes less time and memory than a rank's share of such mostly empty tiles.
    let is_too_thin = area.width.min(area.height) <= THIN / cluster.ranks() as u64
        && THIN_GRIDS.contains(&area.cells())
        && settings.device.is_none();
    let uncut = cluster.ranks() == 1 || is_too_thin;
    let create = if uncut { create } else { create_shared };
    Share::new(cluster, grid, rule, settings, uncut, create)
}
