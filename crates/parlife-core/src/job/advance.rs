//! Advancing a run to its end, while its rows, frames and checkpoints are written.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use parlife_cluster::Cluster;
use parlife_formats::Format;
use parlife_model::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

use super::checkpoint_file::CheckpointFile;
use super::observer::{Action, Observer, Progress};
use super::series_file::SeriesFile;
use crate::checkpoint::{self, JobRecord, Origin, Settling};
use crate::notice::Notice;
use crate::output::OpenOutput;
use crate::simulation::{Row, Simulation};

/// A job under way, and all that is written as it goes.
///
/// The simulation calls back several times a second, on all ranks at the same generation. There the
/// new rows are written, and the ranks come to one [`Decision`] about saving and stopping. They must
/// agree, because a launcher passes a signal to its ranks one by one, and only rank 0 has the files.
pub(super) struct Run<'a, 'b> {
    pub(super) cluster: &'b Cluster,
    pub(super) observer: &'b mut dyn Observer,
    pub(super) job: checkpoint::Job,
    pub(super) origin: Option<Origin>,
    /// The generations from one row or frame to the next.
    pub(super) every: NonZeroU64,
    pub(super) output: Option<OpenOutput<'a>>,
    pub(super) series: Option<SeriesFile<'a>>,
    pub(super) checkpoint: Option<CheckpointFile<'a>>,
    /// Whether nothing is left to do once the reader of the series has left.
    pub(super) ends_with_series: bool,
    /// The time spent on rows, frames and checkpoints.
    pub(super) writing: Duration,
}

/// What all ranks do now. Each does what any of them wants.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Decision {
    save: bool,
    stop: bool,
    drop_series: bool,
}

impl Decision {
    fn merge(self, other: Self) -> Self {
        Self {
            save: self.save || other.save,
            stop: self.stop || other.stop,
            drop_series: self.drop_series || other.drop_series,
        }
    }
}

/// Why a simulation stopped short of where it was asked to go.
enum Interruption {
    /// It could not go on.
    Simulation(Error),
    /// A row, a frame or a checkpoint could not be written.
    Writing(Error),
    /// The ranks decided to stop.
    Stop,
    /// The reader of the series has left, and the run is to go on without it.
    SeriesClosed,
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Simulation(error)
    }
}

impl Run<'_, '_> {
    /// Advances to the job's end and saves it there. Collective.
    pub(super) fn finish(&mut self, simulation: &mut Simulation) -> Result<()> {
        let outcome = match self.advance(simulation) {
            Ok(()) => self.save(simulation),
            Err(interruption) => {
                let error = self.give_up(simulation, interruption);
                match error.kind() {
                    // The plane ends somewhere inside a jump, which may have begun long before.
                    ErrorKind::Limit if !simulation.is_intact() => Err(error),
                    _ => Err(error.after_generation(simulation.generation())),
                }
            }
        };
        self.observer.finish();
        outcome
    }

    fn advance(&mut self, simulation: &mut Simulation) -> Result<(), Interruption> {
        if self.job.settling == Settling::Sought {
            self.search(simulation)?;
        }
        let end = self.job.end();
        self.observer.start(&Progress::new(simulation, end));
        self.add_frame(simulation)?;
        if simulation.generation() == end {
            // The series may still lack its last row.
            return self.advance_to(simulation, end);
        }
        while simulation.generation() < end {
            let stop = self.next_frame(simulation.generation()).min(end);
            self.advance_to(simulation, stop)?;
            self.add_frame(simulation)?;
        }
        Ok(())
    }

    /// Finds where the run ends.
    fn search(&mut self, simulation: &mut Simulation) -> Result<(), Interruption> {
        // Rows and frames must end at the transient, so they wait until it is known.
        let rewind = self.is_animated() || self.series.is_some();
        let cap = self.job.generations;
        self.observer.start(&Progress::new(simulation, cap));
        let cycle = simulation.find_cycle(cap, rewind, |now| self.observe(now, &[]).map(drop))?;
        self.job.settling = match cycle {
            Some(cycle) => Settling::Settled(cycle),
            None => Settling::Unsettled,
        };
        Ok(())
    }

    fn advance_to(&mut self, simulation: &mut Simulation, stop: u64) -> Result<(), Interruption> {
        let outcome = simulation.advance_observed(stop - simulation.generation(), |now, rows| {
            if self.observe(now, rows)?.drop_series {
                return Err(Interruption::SeriesClosed);
            }
            Ok(())
        });
        if let Err(Interruption::SeriesClosed) = outcome {
            // Without rows to count, the rest is faster and may skip whole periods.
            self.series = None;
            simulation.set_series(None)?;
            return self.advance_to(simulation, stop);
        }
        outcome
    }

    fn is_animated(&self) -> bool {
        self.job.format == Format::Gif
    }

    /// The first generation after `now` that has a frame.
    fn next_frame(&self, now: u64) -> u64 {
        if self.is_animated() {
            now.saturating_add(self.every.get() - now % self.every)
        } else {
            u64::MAX
        }
    }

    fn add_frame(&mut self, simulation: &Simulation) -> Result<(), Interruption> {
        let Some(output) = &mut self.output else {
            return Ok(());
        };
        timed(&mut self.writing, || output.add_frame(simulation)).map_err(Interruption::Writing)
    }

    /// Writes the new rows, and saves or stops if any rank wants that. Collective.
    fn observe(&mut self, simulation: &Simulation, rows: &[Row]) -> Result<Decision, Interruption> {
        let stream_failure = self.append(rows).map_err(Interruption::Writing)?;
        let progress = Progress {
            simulation,
            end: self.job.end(),
            rows,
        };
        let action = self.observer.advance(&progress);
        let wish = self.wish(action, stream_failure.is_some());
        let decision = self.cluster.all_reduce(wish, Decision::merge);

        if decision.save {
            self.save(simulation).map_err(Interruption::Writing)?;
        }
        if decision.stop {
            return Err(Interruption::Stop);
        }
        match stream_failure {
            Some(error) => Err(Interruption::Writing(error)),
            None => Ok(decision),
        }
    }

    /// Writes rows. The failure of a stream is given back, to be reported once the run is saved: a
    /// terminal that closes takes no more rows, perhaps before its SIGHUP comes. The failure of a
    /// file is an error at once, since a checkpoint would count on the rows that it lacks.
    fn append(&mut self, rows: &[Row]) -> Result<Option<Error>> {
        let Some(series) = &mut self.series else {
            return Ok(None);
        };
        match timed(&mut self.writing, || series.append(rows)) {
            Ok(()) => Ok(None),
            Err(error) if series.is_stream() => Ok(Some(error)),
            Err(error) => Err(error),
        }
    }

    /// What this rank wants.
    fn wish(&self, action: Action, is_failing: bool) -> Decision {
        let is_due = self.checkpoint.as_ref().is_some_and(CheckpointFile::is_due);
        let is_closed = self.series.as_ref().is_some_and(SeriesFile::is_closed);
        // Checkpoints keep their series, so that the same job can go on from them.
        let drop_series = is_closed && self.checkpoint.is_none();
        Decision {
            save: action != Action::Continue || is_due || is_failing,
            stop: action == Action::Stop || (drop_series && self.ends_with_series),
            drop_series,
        }
    }

    /// Leaves as much of the run as can be kept, and gives the error to report.
    fn give_up(&mut self, simulation: &Simulation, interruption: Interruption) -> Error {
        match interruption {
            Interruption::Simulation(error) if error.kind() == ErrorKind::Memory => {
                self.save_out_of_memory(simulation);
                error
            }
            Interruption::Simulation(error) | Interruption::Writing(error) => error,
            Interruption::Stop | Interruption::SeriesClosed => {
                if self.checkpoint.is_some() {
                    self.tell_saved(simulation);
                }
                // A rank that reported its error now would stop rank 0 in mid-save.
                self.cluster.broadcast(Some(()));
                Error::stopped()
            }
        }
    }

    /// Saves the generation that was reached, if it is whole.
    fn save_out_of_memory(&mut self, simulation: &Simulation) {
        if self.checkpoint.is_none() || !simulation.is_intact() {
            return;
        }
        if let Err(error) = self.save(simulation) {
            self.tell(Notice::NotSaved(error));
            return;
        }
        self.tell_saved(simulation);
        // The error to report is rank 0's. So the others wait for a value that never comes, until
        // they hear that rank 0 has failed.
        if !self.cluster.is_root() {
            self.cluster.broadcast::<()>(None);
        }
    }

    fn tell_saved(&mut self, simulation: &Simulation) {
        // A search that has looked past its cap is saved at the cap.
        let generation = simulation.generation().min(self.job.generations);
        self.tell(Notice::StoppedAndSaved(generation));
    }

    fn tell(&mut self, notice: Notice) {
        if self.cluster.is_root() {
            self.observer.notice(notice);
        }
    }

    /// Collective.
    fn save(&mut self, simulation: &Simulation) -> Result<()> {
        let Some(checkpoint) = &mut self.checkpoint else {
            return Ok(());
        };
        let record = JobRecord {
            job: self.job,
            origin: self.origin,
            format_may_change: match &self.output {
                Some(output) => output.format_may_change,
                None => self.job.format.spells_out_live_cells(),
            },
        };
        timed(&mut self.writing, || {
            // A checkpoint must never reach the disk before the rows that it counts on.
            if let Some(series) = &self.series {
                series.sync()?;
            }
            checkpoint.save(simulation, record)
        })
    }
}

/// Does some work, and adds the time that it takes to `total`.
pub(super) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    *total += start.elapsed();
    outcome
}
