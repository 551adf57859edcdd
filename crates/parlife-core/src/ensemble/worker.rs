//! Making one run after another on a thread, and choosing how many such threads a rank has.

use std::num::NonZeroUsize;

use super::small::SmallGrid;
use super::{Conditions, Ensemble, Fate};
use crate::cluster::Stop;
use crate::{Edges, Grid, Result, Rule, Settings, Simulation, Soup};

/// How a rank's threads and memory are divided among runs.
pub(super) struct Staffing {
    /// The runs under way at once.
    pub(super) workers: usize,
    /// One worker's share.
    settings: Settings,
    edges: Edges,
    cap: u64,
}

impl Staffing {
    /// A worker for each thread, unless there are too few runs or too little memory. The threads
    /// left over then help within large runs. A device takes one run at a time, since it has only
    /// one memory. A grid that cannot fit is refused here.
    pub(super) fn new(ensemble: &Ensemble, runs: u64, whole: &Settings) -> Result<Self> {
        let Ensemble { ref sizes, edges, cap, .. } = *ensemble;
        let need = |&size| SmallGrid::memory(size).unwrap_or_else(|| ample_for_tiles(size));
        let uses_device = whole.device.is_some();
        let room = if uses_device { 1 } else { whole.max_memory / sizes.iter().map(need).max().unwrap_or(1) };
        let workers = (whole.threads.get() as u64).min(runs).min(room).max(1) as usize;
        let settings = Settings {
            threads: NonZeroUsize::new(whole.threads.get() / workers).unwrap_or(NonZeroUsize::MIN),
            max_memory: whole.max_memory / workers as u64,
            count_births: false,
            ..whole.clone()
        };
        let staffing = Self { workers, settings, edges, cap };
        for &size in sizes.iter().filter(|&&size| !staffing.is_small(size)) {
            staffing.simulation(size, Rule::LIFE)?.reserve_dense()?;
        }
        Ok(staffing)
    }

    pub(super) fn hire(&self) -> Worker<'_> {
        Worker { staffing: self, small: None }
    }

    fn is_small(&self, size: (u64, u64)) -> bool {
        self.settings.device.is_none()
            && SmallGrid::memory(size).is_some_and(|bytes| bytes <= self.settings.max_memory)
    }

    fn simulation(&self, (width, height): (u64, u64), rule: Rule) -> Result<Simulation> {
        Simulation::new(Grid::new(width, height, self.edges)?, rule, &self.settings)
    }
}

/// More bytes than a search takes: it needs under six bits a cell, but tiles overhang a thin grid.
fn ample_for_tiles((width, height): (u64, u64)) -> u64 {
    (width + 1024).saturating_mul(height + 1024)
}

pub(super) struct Worker<'a> {
    staffing: &'a Staffing,
    /// The last run's conditions and grid, if that was small.
    small: Option<(Conditions, SmallGrid)>,
}

impl Worker<'_> {
    pub(super) fn fate(&mut self, (conditions, seed): (Conditions, u64), stop: &Stop) -> Result<Fate> {
        let (Conditions { rule, size, density }, staffing) = (conditions, self.staffing);
        let soup = Soup::new(density, seed)?;
        self.small.take_if(|(last, _)| *last != conditions);
        if staffing.is_small(size) {
            let lay = || (conditions, SmallGrid::new(size, staffing.edges, rule, staffing.settings.isa));
            return self.small.get_or_insert_with(lay).1.fate(soup, staffing.cap, stop);
        }
        let mut simulation = staffing.simulation(size, rule)?;
        simulation.fill(soup)?;
        let cycle = simulation.find_cycle(staffing.cap, false, |_| stop.check())?;
        Ok(Fate { cycle, population: simulation.population() })
    }
}
