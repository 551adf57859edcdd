//! Comparing a GPU with the CPU on small grids, before its kernels are trusted with a run.

use std::num::NonZeroUsize;
use std::sync::Arc;

use parlife_cpu::tiles::TiledEngine;
use parlife_model::engine::{Engine, Request, Tally};
use parlife_model::{CellHash, Edges, Grid, Rect, Result, Settings, Soup, Span, refuse};

use crate::card::Card;
use crate::engine::GpuEngine;
use crate::frame::{Frame, PAD};
use crate::kernels::advance::{KernelChoice, ROWS_PER_THREAD, TileShape, Variant, strip_depths};
use crate::kernels::write::Placement;
use crate::ptx::WARP;

/// Tries the very kernels that a run will use.
pub(crate) fn check(card: &Arc<Card>, variant: Variant, kernel: KernelChoice) -> Result<()> {
    let edges = if variant.dead_border {
        Edges::Dead
    } else {
        Edges::Wrap
    };
    let grid = Grid::new(333, 45, edges)?;
    // The widest tiles are the lowest, so a few rows reach from warp to warp.
    let widest_tiles = |rows| {
        KernelChoice::Fixed(TileShape {
            rows,
            lanes: WARP,
            depth: 7,
        })
    };
    let kernels = match kernel {
        KernelChoice::Tiles => ROWS_PER_THREAD.map(widest_tiles).into(),
        _ => vec![kernel],
    };
    // One launch of each depth of strip, and then the two that lead to a sample.
    let generations = strip_depths(variant).iter().sum::<u64>() + 2;
    let mut is_sound = moves_cells(card)?;
    for kernel in kernels {
        is_sound &= agrees(card, variant, kernel, grid, generations)?;
    }
    if !is_sound {
        refuse!(
            Device,
            "the GPU and the CPU disagree about {grid} under {}, so the GPU cannot be trusted: \
             run on the CPU, and please report this with the output of nvidia-smi",
            variant.rule
        );
    }
    Ok(())
}

/// Whether the GPU and the CPU make the same of a soup.
pub(crate) fn agrees(
    card: &Arc<Card>,
    variant: Variant,
    kernel: KernelChoice,
    grid: Grid,
    generations: u64,
) -> Result<bool> {
    let settings = Settings {
        count_births: variant.counts_births,
        threads: NonZeroUsize::MIN,
        ..Settings::default()
    };
    let mut cpu = TiledEngine::new(grid, grid.area(), variant.rule, &settings)?;
    let mut gpu = GpuEngine::new(
        card,
        grid,
        grid.area(),
        variant,
        Arc::new(move |_| Ok(kernel)),
    )?;
    Ok(exercise(&mut gpu, grid, generations)? == exercise(&mut cpu, grid, generations)?)
}

#[derive(PartialEq)]
struct Findings {
    tally: Tally,
    cells: Vec<(u64, u64)>,
    population: u128,
    hash: CellHash,
    bounds: Option<Rect>,
}

/// Puts an engine through every kind of work.
fn exercise(engine: &mut dyn Engine, grid: Grid, generations: u64) -> Result<Findings> {
    engine.fill(Soup::new(0.375, 0)?)?;
    let line = Span {
        x: 100,
        y: 20,
        bits: &[u64::MAX],
    };
    engine.load(Box::new(|sink| sink(line)))?;
    let tally = engine.advance(Request {
        sample_at: &[generations],
        ..Request::new(generations)
    })?;
    let mut cells = Vec::new();
    engine.for_each_span(grid.area(), &mut |span| {
        cells.extend(span.columns().map(|x| (x, span.y)));
        Ok(())
    })?;
    Ok(Findings {
        tally,
        cells,
        population: engine.population(),
        hash: engine.hash(),
        bounds: engine.bounds(),
    })
}

/// Takes cells from frame to frame as growth does, and by way of the host as halos travel.
fn moves_cells(card: &Arc<Card>) -> Result<bool> {
    let part = Rect {
        x: PAD + 45,
        y: PAD,
        width: 200,
        height: 3,
    };
    let first = Frame::new(card, part)?;
    let second = Frame::new(card, part)?;
    let corner = (part.x, part.y);
    first.fill(part, Soup::new(0.5, 0)?)?;
    let cells = first.patch(part)?.bits;
    second.copy(part, &first, corner)?;
    first.clear(part)?;
    let cleared = first.patch(part)?.bits.iter().all(|&word| word == 0);
    first.paste(&second.patch(part)?, &[Placement { part, corner }])?;
    Ok(cleared && first.patch(part)?.bits == cells)
}
