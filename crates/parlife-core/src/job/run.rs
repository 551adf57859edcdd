//! A job from its start to its end: plan, load, advance and write.

use std::time::{Duration, Instant};

use parlife_cluster::Cluster;
use parlife_model::{Cycle, Result, Settings};

use super::advance::{Run, timed};
use super::observer::Observer;
use super::options::Job;
use super::plan::Plan;
use super::report::{Report, Timing};
use super::series_file::SeriesPlan;
use crate::checkpoint::Settling;
use crate::simulation::Simulation;

/// A job that has reached its end and written its files.
pub struct FinishedJob {
    simulation: Simulation,
    settling: Settling,
    settings: Settings,
    timing: Timing,
}

impl Job<'_> {
    /// Runs the job in this process alone.
    ///
    /// Births are counted if `settings` asks for that, or if one of the job's files needs them.
    pub fn run(self, settings: &Settings) -> Result<FinishedJob> {
        self.run_on(&Cluster::solo(), settings, &mut ())
    }

    /// Runs the job on a cluster, while `observer` follows it. Collective.
    ///
    /// All ranks get [`ErrorKind::Stopped`](crate::ErrorKind::Stopped) if an observer asks to stop.
    /// So they do if the series and the result go to one pipe, and its reader leaves.
    pub fn run_on(
        self,
        cluster: &Cluster,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<FinishedJob> {
        let start = Instant::now();
        let plan = Plan::new(self, cluster, settings)?;
        let mut simulation = match plan.earlier {
            Some(earlier) => {
                if let Some(notice) = earlier.notice() {
                    observer.notice(notice);
                }
                earlier.resume(cluster, &plan.settings)?
            }
            None => plan.input.load(&plan.settings)?,
        };
        let origin = plan.origin.finish()?;
        simulation.set_series(plan.series.is_some().then_some(plan.every))?;
        let series = plan.series.map(SeriesPlan::open).transpose()?;
        let read = start.elapsed();
        let first_generation = simulation.generation();

        let mut run = Run {
            cluster,
            observer,
            job: plan.job,
            origin,
            every: plan.every,
            output: plan.output,
            series,
            checkpoint: plan.checkpoint,
            ends_with_series: plan.ends_with_series,
            writing: Duration::ZERO,
        };
        run.finish(&mut simulation)?;
        let advance = start.elapsed() - read - run.writing;

        let mut files = Vec::new();
        if let Some(output) = run.output {
            let (written, notices) = timed(&mut run.writing, || output.write(&simulation))?;
            files.push(written);
            for notice in notices {
                run.observer.notice(notice);
            }
        }
        let finished = FinishedJob {
            timing: Timing {
                generations: simulation.generation().saturating_sub(first_generation),
                read,
                advance,
                write: run.writing,
                total: start.elapsed(),
            },
            simulation,
            settling: run.job.settling,
            settings: plan.settings,
        };
        if let Some(mut destination) = plan.report {
            files.push(destination.write(|out| finished.report().write_json(out))?);
        }
        // Neither file replaces an old one until both are written.
        for written in files {
            written.commit()?;
        }
        Ok(finished)
    }
}

impl FinishedJob {
    /// The cells at the end.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The cells at the end, to go on with.
    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }

    /// Whether the job looked for its cycle, and what it found.
    pub fn settling(&self) -> Settling {
        self.settling
    }

    /// The cycle, if the job ran until it settled, and did so.
    pub fn cycle(&self) -> Option<Cycle> {
        self.settling.cycle()
    }

    /// The statistics and the timings. It takes a look at every cell. Collective.
    pub fn report(&self) -> Report {
        Report::new(&self.simulation, &self.settings, self.timing, self.cycle())
    }
}
