//! The interface of engines, and the choice among them.

mod adaptive;

use parlife_cluster::{Cluster, Held, Share};
use parlife_cpu::one_piece::{Layout, OnePieceEngine};
use parlife_cpu::tiles::{THIN, TiledEngine};
pub use parlife_model::engine::*;
use parlife_model::{Grid, Rect, Result, Rule, refuse};

use self::adaptive::Adaptive;

/// The cells of a grid that may be worth keeping on one rank. A larger one can only be sparse.
const THIN_GRIDS: std::ops::Range<u128> = 1 << 20..1 << 40;

/// An empty engine for all of `grid`, in this process.
pub fn create(grid: Grid, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
    if settings.device.is_none() {
        if settings.engine == EngineChoice::OnePiece {
            let Some(layout) = Layout::of(grid, settings.isa) else {
                refuse!(Invalid, "only a bounded grid can be held in one piece");
            };
            return Ok(Box::new(OnePieceEngine::new(grid, layout, rule, settings)?));
        }
        if settings.engine == EngineChoice::Auto
            && let Some(layout) = Adaptive::layout(grid, settings)
        {
            return Ok(Box::new(Adaptive::new(grid, layout, rule, settings)?));
        }
    }
    Ok(create_block(grid, grid.area(), rule, settings)?)
}

/// An empty engine for `block`, a rectangle of `grid` with at least one cell.
fn create_block(
    grid: Grid,
    block: Rect,
    rule: Rule,
    settings: &Settings,
) -> Result<Box<dyn BlockEngine>> {
    match &settings.device {
        Some(device) => device.create(grid, block, rule, settings),
        None => Ok(Box::new(TiledEngine::new(grid, block, rule, settings)?)),
    }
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
        && settings.device.is_none()
        && settings.engine == EngineChoice::Auto;
    let uncut = cluster.ranks() == 1 || is_too_thin || settings.engine == EngineChoice::OnePiece;
    let create: parlife_cluster::CreateEngine = if uncut {
        |grid, _, rule, settings| create(grid, rule, settings).map(Held::Grid)
    } else {
        |grid, block, rule, settings| create_block(grid, block, rule, settings).map(Held::Block)
    };
    Share::new(cluster, grid, rule, settings, uncut, create)
}
