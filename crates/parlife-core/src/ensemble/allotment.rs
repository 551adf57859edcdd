//! Dividing a rank's threads and memory among the workers that make runs.

use std::num::NonZeroUsize;

use parlife_model::{Grid, Result, Rule, Settings, machine};

use crate::engine::policy::{self, CycleMethod, CycleSubject};
use crate::simulation::Simulation;

/// How a rank's threads and memory are divided among runs.
pub(super) struct Allotment {
    /// The runs under way at once.
    pub(super) workers: usize,
    /// One worker's share.
    pub(super) settings: Settings,
}

impl Allotment {
    /// A worker for each thread, unless there are too few runs or too little memory. The threads
    /// left over then help within large runs. A grid that cannot fit is refused here.
    pub(super) fn new(grids: &[Grid], runs: u64, whole: &Settings) -> Result<Self> {
        let threads = machine::usable_threads(whole.threads);
        let mut workers = runs.min(threads as u64);
        for &grid in grids {
            workers = workers.min(policy::room_for_searches(grid, whole));
        }
        let workers = workers.max(1) as usize;
        let settings = Settings {
            threads: NonZeroUsize::new(threads / workers).unwrap_or(NonZeroUsize::MIN),
            max_memory: whole.max_memory / workers as u64,
            count_births: false,
            ..whole.clone()
        };
        for &grid in grids {
            if let CycleMethod::Hashes = policy::cycle_method(grid, &settings, CycleSubject::Soup) {
                Simulation::new(grid, Rule::LIFE, &settings)?.reserve_dense()?;
            }
        }
        Ok(Self { workers, settings })
    }
}
