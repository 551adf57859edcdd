//! `parlife run`: read, advance, write and report.

mod advance;
mod checkpoints;
mod earlier;
mod plan;

use std::time::Instant;

use anyhow::Result;
use parlife_core::Cycle;
use parlife_core::checkpoint::Settling;
use parlife_core::cluster::Cluster;
use parlife_core::files::Written;

use self::advance::Run;
use self::plan::RunPlan;
use crate::flags::RunFlags;
use crate::plan::Plan;
use crate::report::{Report, Seconds};

pub(super) fn run(flags: &RunFlags, cluster: &Cluster) -> Result<()> {
    let start = Instant::now();
    let RunPlan {
        plan: Plan {
            settings,
            input,
            output,
        },
        origin,
        earlier,
        job,
        every,
        report,
        series,
        checkpoints,
        ends_with_series,
    } = RunPlan::new(flags, cluster)?;
    let mut simulation = match earlier {
        Some(earlier) => {
            if earlier.is_ahead {
                let (name, generation) = (&earlier.name, earlier.header.generation);
                tell(
                    cluster,
                    &format!("going on from generation {generation} in {name}"),
                );
            }
            earlier.resume(cluster, &settings)?
        }
        None => input.resume_or_load(cluster, &settings)?,
    };
    simulation.set_origin(origin.finish()?);
    simulation.set_series(series.is_some().then_some(every))?;
    let series = series.map(|series| series.open()).transpose()?;
    let (read, first) = (start.elapsed().as_secs_f64(), simulation.generation());

    let mut run = Run {
        cluster,
        job,
        every,
        output,
        series,
        checkpoints,
        ends_with_series,
        progress: None,
        writing: 0.0,
    };
    run.finish(&mut simulation)?;
    let Run {
        job,
        mut output,
        writing: mut write,
        ..
    } = run;
    let compute = start.elapsed().as_secs_f64() - read - write;

    output.cycles = simulation.generation();
    let result = timed(&mut write, || output.write(&simulation))?;
    let seconds = Seconds {
        read,
        compute,
        exchange: 0.0,
        write,
        total: start.elapsed().as_secs_f64(),
    };
    let report = report.map(|to| {
        to.write(|out| {
            Report::new(cluster, &simulation, &settings, seconds, first, job.cycle()).write(out)
        })
    });
    // Neither file replaces an old one until both are written.
    [result]
        .into_iter()
        .chain(report.transpose()?)
        .try_for_each(Written::commit)?;
    match job.settling {
        Settling::Settled(Cycle { transient, period }) => tell(
            cluster,
            &format!("settled at generation {transient}, with period {period}"),
        ),
        Settling::Unsettled => tell(
            cluster,
            &format!("unsettled at generation {}", job.generations),
        ),
        Settling::NotSought | Settling::Sought => (),
    }
    Ok(())
}

/// A message that is no error.
fn tell(cluster: &Cluster, message: &str) {
    if cluster.is_root() {
        crate::say(&format!("parlife: {message}"));
    }
}

/// Does some work, and adds the time that it takes to `seconds`.
fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *seconds += start.elapsed().as_secs_f64();
    outcome
}
