//! Making one run after another on a thread, and choosing how many such threads a rank has.

use std::num::NonZeroUsize;

use parlife_cluster::Stop;
use parlife_cpu::one_piece::{Layout, Orbits, fill};
use parlife_model::{Bitmap, Edges, Grid, Result, Rule, Settings, Soup, machine};

use super::{Conditions, Ensemble, Fate};
use crate::Simulation;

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
        let Ensemble {
            ref sizes,
            edges,
            cap,
            ..
        } = *ensemble;
        let grids = sizes
            .iter()
            .map(|&(width, height)| Grid::new(width, height, edges));
        let grids = grids.collect::<Result<Vec<_>>>()?;
        let need = |&grid| {
            Layout::of(grid, whole.isa)
                .and_then(Orbits::memory)
                .unwrap_or_else(|| ample_for_tiles(grid))
        };
        let uses_device = whole.device.is_some();
        let room = if uses_device {
            1
        } else {
            whole.max_memory / grids.iter().map(need).max().unwrap_or(1)
        };
        let threads = machine::usable_threads(whole.threads);
        let workers = (threads as u64).min(runs).min(room).max(1) as usize;
        let settings = Settings {
            threads: NonZeroUsize::new(threads / workers).unwrap_or(NonZeroUsize::MIN),
            max_memory: whole.max_memory / workers as u64,
            count_births: false,
            ..whole.clone()
        };
        for grid in grids
            .into_iter()
            .filter(|&grid| Orbits::layout(grid, &settings).is_none())
        {
            Simulation::new(grid, Rule::LIFE, &settings)?.reserve_dense()?;
        }
        Ok(Self {
            workers,
            settings,
            edges,
            cap,
        })
    }

    pub(super) fn hire(&self) -> Worker<'_> {
        Worker {
            staffing: self,
            last: None,
        }
    }
}

/// More bytes than a search takes: it needs under six bits a cell, but tiles overhang a thin grid.
fn ample_for_tiles(grid: Grid) -> u64 {
    (grid.area().width + 1024).saturating_mul(grid.area().height + 1024)
}

pub(super) struct Worker<'a> {
    staffing: &'a Staffing,
    /// The last run's conditions and, if its grid was small, what followed it.
    last: Option<(Conditions, Option<Orbits>)>,
}

impl Worker<'_> {
    pub(super) fn fate(
        &mut self,
        (conditions, seed): (Conditions, u64),
        stop: &Stop,
    ) -> Result<Fate> {
        let Conditions {
            rule,
            size: (width, height),
            density,
        } = conditions;
        let Staffing {
            ref settings,
            edges,
            cap,
            ..
        } = *self.staffing;
        let (grid, soup) = (Grid::new(width, height, edges)?, Soup::new(density, seed)?);
        self.last.take_if(|(last, _)| *last != conditions);
        let prepare = || {
            (
                conditions,
                Orbits::layout(grid, settings).map(|layout| Orbits::new(layout, rule, false)),
            )
        };
        if let (_, Some(orbits)) = self.last.get_or_insert_with(prepare) {
            let mut cells = Bitmap::new(grid.area());
            fill(&mut cells, soup, settings.isa);
            let (cycle, end) = orbits.follow(&cells, cap, || stop.check())?;
            return Ok(Fate {
                cycle,
                population: orbits.population(&end),
            });
        }
        let mut simulation = Simulation::new(grid, rule, settings)?;
        simulation.fill(soup)?;
        let cycle = simulation.find_cycle(cap, false, |_| stop.check())?;
        Ok(Fate {
            cycle,
            population: simulation.population() as u64,
        })
    }
}
