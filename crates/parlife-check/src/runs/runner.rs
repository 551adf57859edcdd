//! Starting simulations of a problem, and advancing them under an observer.

use parlife_core::job::{Action, Observer, Progress};
use parlife_core::{Error, Grid, Result, Rule, Settings, Simulation};

use super::outcome::{Counts, Outcome};
use super::problem::Problem;
use crate::cells::area::{Area, Cell};
use crate::cells::set::CellSet;

/// Where statistics alone are judged, a result with more cells than this is not kept.
const MOST_CELLS_FOR_SUMMARY: u128 = 1 << 22;

/// All that one run needs.
pub(super) struct Runner<'a> {
    pub(super) problem: &'a Problem,
    /// The memory is for one simulation, and as much again for a copy of its cells.
    pub(super) settings: &'a Settings,
    pub(super) observer: &'a mut dyn Observer,
}

impl Runner<'_> {
    /// The input's cells on `grid`.
    pub(super) fn start(&mut self, grid: Grid, rule: Rule) -> Result<Simulation> {
        self.start_part(Area::EVERYWHERE, (0, 0), grid, rule)
    }

    /// The input's cells in `area` on `grid`, whose cell 0, 0 lies at `corner`.
    pub(super) fn start_part(
        &mut self,
        area: Area,
        corner: Cell,
        grid: Grid,
        rule: Rule,
    ) -> Result<Simulation> {
        let mut simulation = Simulation::new(grid, rule, self.settings)?;
        if self.problem.is_dense {
            simulation.reserve_dense()?;
        }
        let start = &self.problem.start;
        start.load_into(&mut simulation, area, corner)?;
        self.observer
            .start(&Progress::new(&simulation, self.problem.generations));
        Ok(simulation)
    }

    pub(super) fn advance(&mut self, simulation: &mut Simulation, generations: u64) -> Result<()> {
        simulation.advance_observed(generations, |now, _| self.observe(now))
    }

    pub(super) fn observe(&mut self, simulation: &Simulation) -> Result<()> {
        let progress = Progress::new(simulation, self.problem.generations);
        match self.observer.advance(&progress) {
            Action::Continue | Action::Save => Ok(()),
            Action::Stop => Err(Error::stopped()),
        }
    }

    /// A simulation's cells, with its cell 0, 0 at `corner`.
    pub(super) fn cells(&self, simulation: &Simulation, corner: Cell) -> Result<CellSet> {
        let max_memory = self.settings.max_memory;
        if self.problem.is_summary && simulation.population() > MOST_CELLS_FOR_SUMMARY {
            return Ok(CellSet::new(max_memory));
        }
        CellSet::of(simulation, corner, max_memory)
    }

    pub(super) fn outcome(&self, simulation: &Simulation, corner: Cell) -> Result<Outcome> {
        let cells = self.cells(simulation, corner)?;
        Ok(Outcome::new(&cells, Counts::of(simulation)))
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.observer.finish();
    }
}
