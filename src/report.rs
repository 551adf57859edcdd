//! The JSON report of a run.

use std::io::{self, Write};

use parlife_core::cluster::Cluster;
use parlife_core::{Cycle, Edges, Result, Settings, Simulation, U256, wide_integer};
use serde::{Deserialize, Serialize};

/// Wall-clock time by phase.
#[derive(Serialize)]
pub(crate) struct Seconds {
    pub(crate) read: f64,
    pub(crate) compute: f64,
    pub(crate) exchange: f64,
    pub(crate) write: f64,
    pub(crate) total: f64,
}

#[derive(Serialize)]
pub(crate) struct Report {
    width: Option<u64>,
    height: Option<u64>,
    edges: Option<&'static str>,
    rule: String,
    generations: u64,
    population: u128,
    #[serde(with = "wide_integer::optional")]
    births: Option<U256>,
    #[serde(with = "wide_integer::optional")]
    deaths: Option<U256>,
    hash: String,
    transient: Option<u64>,
    period: Option<u64>,
    device: &'static str,
    isa: &'static str,
    threads: usize,
    cell_updates_per_second: Option<f64>,
    seconds: Seconds,
    rebalances: u64,
    ranks: Vec<Rank>,
}

#[derive(Serialize, Deserialize)]
struct Rank {
    cells: Option<u128>,
    population: u128,
    compute_seconds: f64,
    exchange_seconds: f64,
    peak_memory_bytes: Option<u64>,
    computed_cell_updates: u128,
    halo_bytes: u64,
}

impl Report {
    /// Every rank takes part, and rank 0's report is whole. `seconds.compute` is all the time spent
    /// advancing, of which the exchanges' part is taken out here. `first` is the generation at which
    /// this process took the run up.
    pub(crate) fn new(
        cluster: &Cluster,
        simulation: &Simulation,
        settings: &Settings,
        seconds: Seconds,
        first: u64,
        cycle: Option<Cycle>,
    ) -> Self {
        let (grid, generations) = (simulation.grid(), simulation.generation());
        let (population, totals) = (simulation.population(), simulation.totals());
        let cells = grid.size().map(|_| grid.area().cells());
        let rate = if generations <= first {
            0.0
        } else {
            (generations - first) as f64 / seconds.compute
        };
        let workload = simulation.workload();
        let exchange = workload.exchange_time.as_secs_f64();
        let rank = Rank {
            cells: cells.map(|_| workload.block.unwrap_or_default().cells()),
            population: workload.population,
            compute_seconds: workload.compute_time.as_secs_f64(),
            exchange_seconds: exchange,
            peak_memory_bytes: peak_memory(),
            computed_cell_updates: workload.work,
            halo_bytes: workload.halo_bytes,
        };
        Self {
            width: grid.x.size(),
            height: grid.y.size(),
            edges: grid.edges().map(|edges| match edges {
                Edges::Wrap => "wrap",
                Edges::Dead => "dead",
            }),
            rule: simulation.rule().to_string(),
            generations,
            population,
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
            isa: settings.isa.name(),
            threads: settings.threads.get(),
            cell_updates_per_second: cells.map(|cells| cells as f64 * rate),
            seconds: Seconds {
                compute: seconds.compute - exchange,
                exchange,
                ..seconds
            },
            rebalances: workload.moves,
            ranks: cluster.gather(rank).unwrap_or_default(),
        }
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> Result<()> {
        serde_json::to_writer_pretty(&mut *out, self).map_err(io::Error::from)?;
        Ok(writeln!(out)?)
    }
}

/// The most memory that this process has had resident, on Linux. `getrusage` would count the
/// memory of the parent that it was forked from.
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}
