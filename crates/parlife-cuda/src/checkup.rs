//! Comparing a GPU with the CPU on small grids, before its kernels are trusted with a run.

use std::num::NonZeroUsize;
use std::sync::Arc;

use parlife_cpu::tiles::TiledEngine;
use parlife_model::engine::{Engine, Request, Tally};
use parlife_model::{CellHash, Edges, Error, ErrorKind, Grid, Rect, Result, Settings, Soup, Span};

use crate::card::Card;
use crate::driver::WARP;
use crate::engine::GpuEngine;
use crate::frame::{Frame, PAD};
use crate::kernels::{HEIGHTS, Job, Layout, Placement, Tiling, strips};

/// Tries the very kernels that a job uses on frames of this layout.
pub(crate) fn check(card: &Arc<Card>, job: Job, layout: Layout) -> Result<()> {
    let grid = Grid::new(
        333,
        45,
        if job.dead_border {
            Edges::Dead
        } else {
            Edges::Wrap
        },
    )?;
    let layouts = match layout {
        // The widest tiles are the lowest, so a few rows reach from warp to warp.
        Layout::Tiles => HEIGHTS
            .map(|rows| {
                Layout::Fixed(Tiling {
                    rows,
                    lanes: WARP,
                    depth: 7,
                })
            })
            .into(),
        _ => vec![layout],
    };
    // One launch of each depth of strip, and then the two that lead to a census.
    let generations = strips::depths(job).iter().sum::<u64>() + 2;
    let mut sound = moves_cells(card)?;
    for layout in layouts {
        sound &= agrees(card, job, layout, grid, generations)?;
    }
    sound.then_some(()).ok_or_else(|| {
        Error::new(ErrorKind::Device, format!(
            "the GPU and the CPU disagree about {grid} under {}, so the GPU cannot be trusted: run on the CPU, \
             and please report this with the output of nvidia-smi",
            job.rule
        ))
    })
}

/// Whether the GPU and the CPU make the same of a soup.
pub(crate) fn agrees(
    card: &Arc<Card>,
    job: Job,
    layout: Layout,
    grid: Grid,
    generations: u64,
) -> Result<bool> {
    let settings = Settings {
        count_births: job.counts_births,
        threads: NonZeroUsize::MIN,
        ..Settings::default()
    };
    let mut cpu = TiledEngine::new(grid, grid.area(), job.rule, &settings)?;
    let mut gpu = GpuEngine::new(card, grid, grid.area(), job, Arc::new(move |_| Ok(layout)))?;
    Ok(exercise(&mut gpu, grid, generations)? == exercise(&mut cpu, grid, generations)?)
}

#[derive(PartialEq)]
struct Findings {
    tally: Tally,
    cells: Vec<(u64, u64)>,
    survey: (u128, CellHash, Option<Rect>),
}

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
        survey: (engine.population(), engine.hash(), engine.bounds()),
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
    let (first, second, corner) = (
        Frame::new(card, part)?,
        Frame::new(card, part)?,
        (part.x, part.y),
    );
    first.fill(part, Soup::new(0.5, 0)?)?;
    let cells = first.patch(part)?.bits;
    second.copy(part, &first, corner)?;
    first.clear(part)?;
    let cleared = first.patch(part)?.bits.iter().all(|&word| word == 0);
    first.paste(&second.patch(part)?, &[Placement { part, corner }])?;
    Ok(cleared && first.patch(part)?.bits == cells)
}
