//! Doing the job, as it was set or as it may have been misunderstood.

use std::collections::BTreeMap;

use parlife_core::formats::answer::Statistic;
use parlife_core::job::{Action, Observer, Progress};
use parlife_core::{Error, Grid, Result, Settings, Simulation};

use crate::cell_set::CellSet;
use crate::problem::Problem;

/// Runs a problem.
pub(crate) struct Solver<'a> {
    pub(crate) problem: &'a Problem,
    /// The memory is for one simulation, and as much again for one [`Solution`].
    pub(crate) settings: Settings,
    pub(crate) observer: &'a mut dyn Observer,
}

/// The state at the end of a run.
pub(crate) struct Solution {
    pub(crate) cells: CellSet,
    /// The figures of the summary, or none if births are not counted.
    pub(crate) statistics: BTreeMap<Statistic, i128>,
}

impl Solver<'_> {
    /// The input's cells on `grid`, advanced by `generations`.
    pub(crate) fn simulate(&mut self, grid: Grid, generations: u64) -> Result<Simulation> {
        let mut simulation = Simulation::new(grid, self.problem.rule, &self.settings)?;
        if self.problem.is_dense {
            simulation.reserve_dense()?;
        }
        self.problem.start.load_into(&mut simulation)?;

        self.observer
            .start(&Progress::new(&simulation, generations));
        let outcome = simulation.advance_observed(generations, |now, _| {
            match self.observer.advance(&Progress::new(now, generations)) {
                Action::Continue | Action::Save => Ok(()),
                Action::Stop => Err(Error::stopped()),
            }
        });
        self.observer.finish();
        outcome?;
        Ok(simulation)
    }

    pub(crate) fn solution(&self, simulation: &Simulation) -> Result<Solution> {
        let cells = CellSet::of(simulation, self.settings.max_memory)?;
        let mut statistics = BTreeMap::new();
        if let Some(totals) = simulation.totals() {
            let grid = simulation.grid();
            statistics.insert(Statistic::Cycles, simulation.generation().into());
            if let Some(width) = grid.x.size() {
                statistics.insert(Statistic::Width, width.into());
            }
            if let Some(height) = grid.y.size() {
                statistics.insert(Statistic::Height, height.into());
            }
            statistics.insert(Statistic::Population, cells.population().into());
            statistics.insert(Statistic::Deaths, totals.deaths.as_i128());
            statistics.insert(Statistic::Births, totals.births.as_i128());
        }
        Ok(Solution { cells, statistics })
    }
}

impl Solution {
    pub(crate) fn figure(&self, name: Statistic) -> Option<i128> {
        self.statistics.get(&name).copied()
    }
}
