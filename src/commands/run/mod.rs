//! `parlife run`: read, advance, write and report.

mod checkpoints;
mod plan;
mod series;

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::time::Instant;

use anyhow::{Context, Result};
use parlife_core::checkpoint::{Job, Settling};
use parlife_core::cluster::Cluster;
use parlife_core::files::Written;
use parlife_core::formats::Format;
use parlife_core::{Cycle, Row, Simulation};

use self::checkpoints::Checkpoints;
use self::plan::RunPlan;
use self::series::SeriesFile;
use crate::Exit;
use crate::flags::RunFlags;
use crate::output::Output;
use crate::plan::Plan;
use crate::progress::Progress;
use crate::report::{Report, Seconds};

pub(super) fn run(flags: &RunFlags, cluster: &Cluster) -> Result<()> {
    let start = Instant::now();
    let RunPlan {
        plan: Plan {
            settings,
            input,
            output,
        },
        job,
        every,
        report,
        series,
        checkpoints,
    } = RunPlan::new(flags, cluster)?;
    let mut simulation = input.resume_or_load(cluster, &settings)?;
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
        progress: None,
        writing: 0.0,
    };
    run.advance(&mut simulation)
        .with_context(|| format!("after generation {}", simulation.generation()))?;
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

/// A run under way, and all that is written as it goes.
struct Run<'a> {
    cluster: &'a Cluster,
    job: Job,
    /// The generations from one row or frame to the next.
    every: NonZeroU64,
    output: Output,
    series: Option<SeriesFile>,
    checkpoints: Option<Checkpoints>,
    progress: Option<Progress>,
    /// The seconds spent on rows, frames and checkpoints.
    writing: f64,
}

impl Run<'_> {
    fn advance(&mut self, simulation: &mut Simulation) -> Result<()> {
        let _held = self.checkpoints.as_ref().map(Checkpoints::hold_signals);
        let is_animated = self.output.format == Format::Gif;
        if self.job.settling == Settling::Sought {
            // Rows and frames must end at the transient, so they wait until it is known.
            let rewind = is_animated || self.series.is_some();
            self.start_progress(simulation);
            let cycle = simulation
                .find_cycle(self.job.generations, rewind, |now| self.observe(now, &[]))?;
            self.job.settling = cycle.map_or(Settling::Unsettled, Settling::Settled);
        }

        self.start_progress(simulation);
        timed(&mut self.writing, || self.output.observe(simulation))?;
        loop {
            let (now, end) = (simulation.generation(), self.job.end());
            let to_next_frame = if is_animated {
                self.every.get() - now % self.every
            } else {
                u64::MAX
            };
            simulation.advance_observed(to_next_frame.min(end - now), |now, rows| {
                self.observe(now, rows)
            })?;
            if now < end {
                timed(&mut self.writing, || self.output.observe(simulation))?;
            }
            if simulation.generation() == end {
                self.progress = None;
                return self.save(simulation);
            }
        }
    }

    fn start_progress(&mut self, simulation: &Simulation) {
        self.progress = self
            .cluster
            .is_root()
            .then(|| Progress::new(self.job.end(), simulation.grid()));
    }

    fn observe(&mut self, simulation: &Simulation, rows: &[Row]) -> Result<()> {
        self.progress
            .iter_mut()
            .for_each(|bar| bar.set(simulation.generation()));
        if let Some(series) = &mut self.series {
            timed(&mut self.writing, || series.append(rows))?;
        }
        let Some(checkpoints) = &self.checkpoints else {
            return Ok(());
        };
        let order = checkpoints.order(self.cluster);
        if order.save {
            self.save(simulation)?;
        }
        // The other ranks go on until they hear that rank 0 has stopped, so the file is whole by then.
        if let Some(signal) = order.stop.filter(|_| self.cluster.is_root()) {
            self.progress = None;
            let generation = simulation.generation().min(self.job.generations);
            tell(
                self.cluster,
                &format!("stopped and saved at generation {generation}"),
            );
            return Err(Exit(128 + signal).into());
        }
        Ok(())
    }

    fn save(&mut self, simulation: &Simulation) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else {
            return Ok(());
        };
        timed(&mut self.writing, || {
            // A checkpoint must never reach the disk before the rows that it counts on.
            self.series.iter().try_for_each(SeriesFile::sync)?;
            checkpoints.save(simulation, self.job)
        })
    }
}

/// A message that is no error.
fn tell(cluster: &Cluster, message: &str) {
    // There is nowhere to report a failure of this.
    let _ = cluster
        .is_root()
        .then(|| writeln!(io::stderr(), "parlife: {message}"));
}

/// Does some work, and adds the time that it takes to `seconds`.
fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *seconds += start.elapsed().as_secs_f64();
    outcome
}
