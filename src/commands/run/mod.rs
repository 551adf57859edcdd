//! `parlife run`: read, advance, write and report.

use std::time::Instant;

use anyhow::{Context, Result};
use parlife_core::cluster::Cluster;

use crate::destination::Written;
use crate::flags::RunFlags;
use crate::plan::{self, Plan, RunPlan};
use crate::progress::Progress;
use crate::report::{Report, Seconds};

pub(super) fn run(flags: &RunFlags, cluster: &Cluster) -> Result<()> {
    let start = Instant::now();
    let RunPlan { plan: Plan { settings, input, mut output }, generations, interval, report } =
        plan::run(flags, cluster)?;
    let mut simulation = input.load(cluster, &settings)?;
    let mut seconds = Seconds { read: start.elapsed().as_secs_f64(), ..Seconds::default() };

    let mut progress = cluster.is_root().then(|| Progress::new(generations, simulation.grid()));
    timed(&mut seconds.write, || output.observe(&simulation))?;
    while simulation.generation() < generations {
        let before = simulation.generation();
        let step = interval.min(generations - before);
        timed(&mut seconds.compute, || {
            simulation.advance_with_progress(step, |done| {
                progress.iter_mut().for_each(|bar| bar.set(before + done))
            })
        })
        .with_context(|| format!("after generation {}", simulation.generation()))?;
        timed(&mut seconds.write, || output.observe(&simulation))?;
    }
    drop(progress);

    let result = timed(&mut seconds.write, || output.write(&simulation))?;
    seconds.total = start.elapsed().as_secs_f64();
    let report =
        report.map(|to| to.write(|out| Report::new(cluster, &simulation, &settings, seconds).write(out)));
    // Neither file replaces an old one until both are written.
    [result].into_iter().chain(report.transpose()?).try_for_each(Written::commit)
}

/// Does some work, and adds the time that it takes to `seconds`.
fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *seconds += start.elapsed().as_secs_f64();
    outcome
}
