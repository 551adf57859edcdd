//! Comparing a GPU with the CPU on one small grid, before it is trusted with a run.

use std::num::NonZeroUsize;
use std::sync::Arc;

use parlife_core::engine::{self, Engine, Tally};
use parlife_core::{CellHash, Edges, Error, Grid, Rect, Result, Rule, Settings, Soup, Span};

use crate::card::Card;
use crate::engine::GpuEngine;
use crate::kernels::depths;

/// What a run's kernels depend on, so that the checkup tries the very same ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Checkup {
    rule: Rule,
    dead_border: bool,
    count_births: bool,
}

impl Checkup {
    pub(crate) fn new(grid: Grid, rule: Rule, settings: &Settings) -> Self {
        Self { rule, dead_border: grid.edges() == Some(Edges::Dead), count_births: settings.count_births }
    }

    pub(crate) fn run(self, card: &Arc<Card>, settings: &Settings) -> Result<()> {
        let grid = Grid::new(333, 45, if self.dead_border { Edges::Dead } else { Edges::Wrap })?;
        let settings =
            Settings { device: None, threads: NonZeroUsize::MIN, max_memory: u64::MAX, ..settings.clone() };
        let mut cpu = engine::create(grid, grid.area(), self.rule, &settings)?;
        let mut gpu = GpuEngine::new(card, grid, grid.area(), self.rule, self.count_births)?;
        // One launch of each depth, and then the two that lead to a census.
        let generations = depths(self.rule, self.count_births).iter().sum::<u64>() + 2;
        if exercise(&mut gpu, grid, generations)? == exercise(cpu.as_mut(), grid, generations)? {
            return Ok(());
        }
        Err(Error::Device(format!(
            "the GPU and the CPU disagree about {grid} under {}, so the GPU cannot be trusted: run on the CPU, \
             and please report this with the output of nvidia-smi",
            self.rule
        )))
    }
}

#[derive(PartialEq)]
struct Findings {
    tally: Tally,
    cells: Vec<(u64, u64)>,
    survey: (u64, CellHash, Option<Rect>),
}

fn exercise(engine: &mut dyn Engine, grid: Grid, generations: u64) -> Result<Findings> {
    engine.fill(Soup::new(0.375, 0)?)?;
    engine.insert(Span { x: 100, y: 20, bits: &[u64::MAX] })?;
    let tally = engine.advance(generations, &[generations], None)?;
    let mut cells = Vec::new();
    engine.for_each_span(grid.area(), &mut |span| {
        cells.extend(span.columns().map(|x| (x, span.y)));
        Ok(())
    })?;
    Ok(Findings { tally, cells, survey: (engine.population(), engine.hash(), engine.bounds()) })
}
