//! Advancing a run to its end, while its rows, frames and checkpoints are written.

use std::num::NonZeroU64;

use anyhow::Result;
use parlife_core::checkpoint::{Job, Settling};
use parlife_core::cluster::Cluster;
use parlife_core::files::SeriesFile;
use parlife_core::formats::Format;
use parlife_core::{Error, Row, Simulation};

use super::checkpoints::Checkpoints;
use super::{tell, timed};
use crate::Exit;
use crate::output::Output;
use crate::progress::Progress;

/// A run under way, and all that is written as it goes.
pub(super) struct Run<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) job: Job,
    /// The generations from one row or frame to the next.
    pub(super) every: NonZeroU64,
    pub(super) output: Output,
    pub(super) series: Option<SeriesFile>,
    pub(super) checkpoints: Option<Checkpoints>,
    /// Whether nothing is left to do once the reader of the series has left.
    pub(super) ends_with_series: bool,
    pub(super) progress: Option<Progress>,
    /// The seconds spent on rows, frames and checkpoints.
    pub(super) writing: f64,
}

/// Why a simulation stopped short of where it was asked to go.
enum Interruption {
    /// It could not go on.
    Simulation(Error),
    /// What observes it stopped it, because of a file or a signal.
    Command(anyhow::Error),
}

/// Stops all ranks, so that they can go on without the series.
#[derive(Debug, thiserror::Error)]
#[error("the reader of the series has left")]
struct SeriesClosed;

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Simulation(error)
    }
}

impl Run<'_> {
    pub(super) fn finish(&mut self, simulation: &mut Simulation) -> Result<()> {
        let _held = self.checkpoints.as_ref().map(Checkpoints::hold_signals);
        let outcome = self.advance(simulation);
        self.progress = None;
        let error = match outcome {
            Ok(()) => return self.save(simulation),
            Err(Interruption::Simulation(error))
                if error.kind() == parlife_core::ErrorKind::Memory =>
            {
                self.save_out_of_memory(simulation);
                error.into()
            }
            Err(Interruption::Simulation(error)) => error.into(),
            Err(Interruption::Command(error)) => error,
        };
        let generation = simulation.generation();
        Err(error.context(format!("after generation {generation}")))
    }

    fn advance(&mut self, simulation: &mut Simulation) -> Result<(), Interruption> {
        let is_animated = self.output.format == Format::Gif;
        if self.job.settling == Settling::Sought {
            // Rows and frames must end at the transient, so they wait until it is known.
            let rewind = is_animated || self.series.is_some();
            self.start_progress(simulation);
            let cycle = simulation.find_cycle(self.job.generations, rewind, |now| {
                self.observe(now, &[]).map_err(Interruption::Command)
            })?;
            self.job.settling = cycle.map_or(Settling::Unsettled, Settling::Settled);
        }

        self.start_progress(simulation);
        self.add_frame(simulation)?;
        loop {
            let (now, end) = (simulation.generation(), self.job.end());
            let to_next_frame = if is_animated {
                self.every.get() - now % self.every
            } else {
                u64::MAX
            };
            self.advance_to(simulation, now + to_next_frame.min(end - now))?;
            if now < end {
                self.add_frame(simulation)?;
            }
            if simulation.generation() == end {
                return Ok(());
            }
        }
    }

    fn advance_to(&mut self, simulation: &mut Simulation, stop: u64) -> Result<(), Interruption> {
        let outcome = simulation.advance_observed(stop - simulation.generation(), |now, rows| {
            self.observe(now, rows).map_err(Interruption::Command)?;
            self.check_series_is_read().map_err(Interruption::Command)
        });
        if matches!(&outcome, Err(Interruption::Command(error)) if error.is::<SeriesClosed>()) {
            // Without rows to count, the rest is faster and may skip whole periods.
            self.series = None;
            simulation.set_series(None)?;
            return self.advance_to(simulation, stop);
        }
        outcome
    }

    /// Collective.
    fn check_series_is_read(&self) -> Result<()> {
        // Checkpoints keep their series, so that the same command can go on from them.
        let (Some(series), None) = (&self.series, &self.checkpoints) else {
            return Ok(());
        };
        if series.is_closed() && self.ends_with_series {
            return Err(Exit(0).into());
        }
        if self.cluster.broadcast(Some(series.is_closed())) {
            return Err(SeriesClosed.into());
        }
        Ok(())
    }

    fn add_frame(&mut self, simulation: &Simulation) -> Result<(), Interruption> {
        timed(&mut self.writing, || self.output.observe(simulation))
            .map_err(|error| Interruption::Command(error.into()))
    }

    fn start_progress(&mut self, simulation: &Simulation) {
        self.progress = self
            .cluster
            .is_root()
            .then(|| Progress::new(self.job.end(), simulation.grid()));
    }

    fn observe(&mut self, simulation: &Simulation, rows: &[Row]) -> Result<()> {
        if let Some(bar) = &mut self.progress {
            bar.set(simulation.generation());
        }
        let mut appended = Ok(());
        if let Some(series) = &mut self.series {
            appended = timed(&mut self.writing, || series.append(rows));
            // A terminal that closes takes no more rows, perhaps before its SIGHUP comes. The run can
            // still be saved then, but not if a file lacks the rows that the checkpoint counts on.
            if appended.is_err() && !series.is_stream() {
                return Ok(appended?);
            }
        }
        let Some(checkpoints) = &self.checkpoints else {
            return Ok(appended?);
        };
        let order = checkpoints.order(self.cluster, appended.is_err());
        if order.save {
            self.save(simulation)?;
        }
        // The other ranks go on until they hear that rank 0 has stopped, so the file is whole by then.
        if let Some(signal) = order.stop.filter(|_| self.cluster.is_root()) {
            self.progress = None;
            self.tell_saved(simulation);
            return Err(Exit(128 + signal).into());
        }
        Ok(appended?)
    }

    /// Saves the generation that was reached, if it is whole. Running out stays the error to report.
    fn save_out_of_memory(&mut self, simulation: &Simulation) {
        if self.checkpoints.is_none() || !simulation.is_intact() {
            return;
        }
        if let Err(error) = self.save(simulation) {
            tell(self.cluster, &format!("not saved: {error:#}"));
            return;
        }
        self.tell_saved(simulation);
        // A rank that reported its error now would stop rank 0 in mid-save. So the others wait for a
        // value that never comes, until they hear that rank 0 has stopped.
        if !self.cluster.is_root() {
            self.cluster.broadcast::<()>(None);
        }
    }

    fn tell_saved(&self, simulation: &Simulation) {
        let generation = simulation.generation().min(self.job.generations);
        let message = format!("stopped and saved at generation {generation}");
        tell(self.cluster, &message);
    }

    fn save(&mut self, simulation: &Simulation) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else {
            return Ok(());
        };
        timed(&mut self.writing, || {
            // A checkpoint must never reach the disk before the rows that it counts on.
            if let Some(series) = &self.series {
                series.sync()?;
            }
            checkpoints.save(simulation, self.job)
        })
    }
}
