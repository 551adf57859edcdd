//! Doing the job, as it was set or as it may have been misunderstood.

use parlife_core::formats::answer::Statistic;
use parlife_core::{Grid, Result, Rule, Settings, Simulation};

use super::cell_set::CellSet;
use crate::progress::Progress;

pub(super) struct Job {
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    pub(super) generations: u64,
    /// The input's cells, kept because a pipe cannot be read twice.
    pub(super) start: CellSet,
    /// Whether they lie all over the grid.
    pub(super) dense: bool,
    /// The memory is for one simulation, and as much again for one [`Outcome`].
    pub(super) settings: Settings,
}

/// The state at the end of a run.
pub(super) struct Outcome {
    pub(super) cells: CellSet,
    /// The figures of the summary, or none if births are not counted.
    pub(super) statistics: Vec<(Statistic, i128)>,
}

impl Job {
    /// The input's cells on `grid`, advanced by `generations`.
    pub(super) fn simulate(&self, grid: Grid, generations: u64) -> Result<Simulation> {
        let mut simulation = Simulation::new(grid, self.rule, &self.settings)?;
        if self.dense {
            simulation.reserve_dense()?;
        }
        self.start.load_into(&mut simulation)?;
        let mut progress = Progress::new(generations, grid);
        simulation.advance_with_progress(generations, |done| progress.set(done))?;
        Ok(simulation)
    }

    pub(super) fn outcome(&self, simulation: &Simulation) -> Result<Outcome> {
        let (cells, grid) = (
            CellSet::of(simulation, self.settings.max_memory)?,
            simulation.grid(),
        );
        let statistics = simulation.totals().map_or(Vec::new(), |totals| {
            let figures = [
                (Statistic::Cycles, Some(simulation.generation().into())),
                (Statistic::Width, grid.x.size().map(i128::from)),
                (Statistic::Height, grid.y.size().map(i128::from)),
                (Statistic::Population, Some(cells.population().into())),
                (Statistic::Deaths, Some(totals.deaths.as_i128())),
                (Statistic::Births, Some(totals.births.as_i128())),
            ];
            figures
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
                .collect()
        });
        Ok(Outcome { cells, statistics })
    }
}

impl Outcome {
    pub(super) fn figure(&self, name: Statistic) -> Option<i128> {
        self.statistics
            .iter()
            .find(|(known, _)| *known == name)
            .map(|&(_, value)| value)
    }
}
