//! The statistics and the timings of a run.

use std::io::{self, Write};
use std::time::Duration;

use parlife_model::{Cycle, Edges, Result, Settings, U256, wide_integer};
use serde::{Deserialize, Serialize};

use crate::simulation::Simulation;

/// The statistics and the timings of a run. Its JSON is what `parlife run --report` writes.
///
/// ```
/// use parlife_core::{Input, Job, Settings};
///
/// let job = Job::new(Input::soup(0.5, (64, 48), 1)).generations(100);
/// let report = job.run(&Settings::default())?.report();
/// assert_eq!((report.width, report.generations), (Some(64), 100));
/// assert_eq!(report.ranks[0].population, report.population);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The grid's width, unless that is unbounded.
    pub width: Option<u64>,
    /// The grid's height, unless that is unbounded.
    pub height: Option<u64>,
    /// The grid's edges. The plane has none.
    pub edges: Option<Edges>,
    /// The rule, as parlife spells it.
    pub rule: String,
    /// The generations of the run, from its original start.
    pub generations: u64,
    /// The live cells at the end.
    pub population: u128,
    /// The births of the run, if they were counted. The first cells are not births.
    #[serde(with = "wide_integer::optional")]
    pub births: Option<U256>,
    /// The deaths of the run, if they were counted.
    #[serde(with = "wide_integer::optional")]
    pub deaths: Option<U256>,
    /// A fingerprint of the live cells, for comparing runs.
    pub hash: String,
    /// The first generation whose state recurs, if that was sought and found.
    pub transient: Option<u64>,
    /// The least distance at which it recurs.
    pub period: Option<u64>,
    /// What computed: `cpu` or `gpu`.
    pub device: &'static str,
    /// The engines that advanced the cells, in the order in which each first did.
    pub engines: Vec<&'static str>,
    /// The processor's instruction set.
    pub isa: &'static str,
    /// The most threads of this rank.
    pub threads: usize,
    /// The cells of a bounded grid times the generations a second. Skipped cells count too.
    pub cell_updates_per_second: Option<f64>,
    /// This rank's time by phase.
    pub seconds: Seconds,
    /// How often the cuts between the ranks' blocks moved.
    pub rebalances: u64,
    /// On rank 0, what each rank has done. On the others it is empty.
    pub ranks: Vec<RankReport>,
}

/// Wall-clock time by phase.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Opening the files and loading the cells.
    pub read: f64,
    /// Advancing, without the exchanges.
    pub compute: f64,
    /// Exchanging halos with other ranks.
    pub exchange: f64,
    /// Writing rows, frames, checkpoints and the result.
    pub write: f64,
    /// The whole job.
    pub total: f64,
}

/// What one rank holds and has done.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RankReport {
    /// The cells of its block, if the grid is bounded.
    pub cells: Option<u128>,
    /// The live ones among them.
    pub population: u128,
    /// The time that it spent advancing them.
    pub compute_seconds: f64,
    /// The time that it spent exchanging halos.
    pub exchange_seconds: f64,
    /// The most memory that its process has had resident. Only Linux tells.
    pub peak_memory_bytes: Option<u64>,
    /// The cell updates that it did not skip.
    pub computed_cell_updates: u128,
    /// The bytes of halos that it sent.
    pub halo_bytes: u64,
}

/// What this process has done of a run, and how long that took.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub(super) generations: u64,
    pub(super) read: Duration,
    /// Exchanges included.
    pub(super) advance: Duration,
    pub(super) write: Duration,
    pub(super) total: Duration,
}

impl Report {
    /// Collective.
    pub(super) fn new(
        simulation: &Simulation,
        settings: &Settings,
        timing: Timing,
        cycle: Option<Cycle>,
    ) -> Self {
        let grid = simulation.grid();
        let is_bounded = grid.size().is_some();
        let totals = simulation.totals();
        let workload = simulation.workload();
        let rank = RankReport {
            cells: is_bounded.then(|| workload.block.unwrap_or_default().cells()),
            population: workload.population,
            compute_seconds: workload.compute_time.as_secs_f64(),
            exchange_seconds: workload.exchange_time.as_secs_f64(),
            peak_memory_bytes: peak_memory(),
            computed_cell_updates: workload.work,
            halo_bytes: workload.halo_bytes,
        };
        let generations_per_second = match timing.generations {
            0 => 0.0,
            generations => generations as f64 / timing.advance.as_secs_f64(),
        };
        Self {
            width: grid.x.size(),
            height: grid.y.size(),
            edges: grid.edges(),
            rule: simulation.rule().to_string(),
            generations: simulation.generation(),
            population: simulation.population(),
            births: totals.map(|totals| totals.births),
            deaths: totals.map(|totals| totals.deaths),
            hash: simulation.hash().to_string(),
            transient: cycle.map(|cycle| cycle.transient),
            period: cycle.map(|cycle| cycle.period),
            device: if settings.device.is_some() {
                "gpu"
            } else {
                "cpu"
            },
            engines: simulation.engines(),
            isa: settings.isa.name(),
            threads: settings.threads.get(),
            cell_updates_per_second: is_bounded
                .then(|| grid.area().cells() as f64 * generations_per_second),
            seconds: Seconds {
                read: timing.read.as_secs_f64(),
                compute: timing.advance.as_secs_f64() - rank.exchange_seconds,
                exchange: rank.exchange_seconds,
                write: timing.write.as_secs_f64(),
                total: timing.total.as_secs_f64(),
            },
            rebalances: workload.moves,
            ranks: simulation.cluster().gather(rank).unwrap_or_default(),
        }
    }

    /// Writes it as one JSON object.
    pub fn write_json(&self, mut out: impl Write) -> Result<()> {
        serde_json::to_writer_pretty(&mut out, self).map_err(io::Error::from)?;
        Ok(writeln!(out)?)
    }
}

/// From `/proc`, because `getrusage` would count the memory of the parent that this process was
/// forked from.
#[cfg(target_os = "linux")]
fn peak_memory() -> Option<u64> {
    let status = procfs::process::Process::myself().ok()?.status().ok()?;
    Some(status.vmhwm? * 1024)
}

#[cfg(not(target_os = "linux"))]
fn peak_memory() -> Option<u64> {
    None
}
