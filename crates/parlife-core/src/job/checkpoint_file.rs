//! The file that a job is saved in, which may hold an earlier run of it or of another.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use parlife_model::{Error, ErrorKind, Grid, Result, Rule, refuse};

use crate::checkpoint::{self, Header, JobRecord, Origin, OriginReader, Reader, Settling};
use crate::files::OpenDestination;
use crate::simulation::Simulation;

/// What makes two runs the same job, so that one can go on from the other's checkpoint. How far
/// they run and what they write do not matter.
#[derive(Clone, Copy)]
pub(super) struct JobIdentity {
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    /// What stands for the starting cells.
    pub(super) origin: Origin,
    /// The generation that they belong to.
    pub(super) first_generation: u64,
    pub(super) until_settled: bool,
}

impl JobIdentity {
    /// The first way in which a checkpoint's job differs, if it does.
    fn difference(self, saved: Header, origin: Origin) -> Option<String> {
        let until_settled = saved.job.settling != Settling::NotSought;
        let difference = if saved.grid != self.grid {
            "another job, on a different grid"
        } else if saved.rule != self.rule {
            &format!("another job, under rule {}", saved.rule)
        } else if origin != self.origin && saved.origin.is_none() {
            "a run that does not say what it began from, so it resumes only as the input"
        } else if origin != self.origin || saved.job.first_generation != self.first_generation {
            "another job, which began from a different input"
        } else if until_settled && !self.until_settled {
            "another job, which runs until it settles"
        } else if !until_settled && self.until_settled {
            "another job, which does not look for where it settles"
        } else {
            return None;
        };
        Some(difference.into())
    }
}

/// A regular file that each checkpoint of a job replaces.
pub(super) struct CheckpointFile<'a> {
    pub(super) destination: OpenDestination<'a>,
    interval: Duration,
    /// When the last save ended, so that slow saves cannot crowd out the run.
    last_save: Instant,
}

impl<'a> CheckpointFile<'a> {
    /// Refuses a stream.
    pub(super) fn new(destination: OpenDestination<'a>, interval: Duration) -> Result<Self> {
        if !destination.is_nowhere() && destination.path().is_none() {
            let cause = "a checkpoint must be a regular file, which each new one replaces";
            return Err(destination.blame(Error::new(ErrorKind::Invalid, cause)));
        }
        Ok(Self {
            destination,
            interval,
            last_save: Instant::now(),
        })
    }

    /// On rank 0, opens the checkpoint that the file holds. `job` is asked only if it holds anything,
    /// and then that must be a run of this job.
    pub(super) fn open(
        &self,
        job: impl FnOnce() -> Result<JobIdentity>,
    ) -> Result<Option<Box<Reader<'static>>>> {
        let Some(path) = self.destination.path() else {
            return Ok(None);
        };
        if !path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            return Ok(None);
        }
        match open_run_of(job()?, path) {
            Ok(reader) => Ok(Some(reader.into())),
            Err(error) if error.kind() == ErrorKind::Io => Err(self.destination.blame(error)),
            Err(error) => {
                let occupied = Error::new(ErrorKind::Occupied, error.cause())
                    .advise("give --checkpoint another name, or delete the file to start again");
                Err(self.destination.blame(occupied))
            }
        }
    }

    /// Whether it is time for a checkpoint. Only rank 0 keeps the time.
    pub(super) fn is_due(&self) -> bool {
        !self.destination.is_nowhere() && self.last_save.elapsed() >= self.interval
    }

    /// Replaces the file in a way that survives a power cut, or else leaves it as it was. Collective.
    pub(super) fn save(&mut self, simulation: &Simulation, job: JobRecord) -> Result<()> {
        let written = self
            .destination
            .write(|out| checkpoint::write(simulation, job, out))?;
        written.commit_durably()?;
        self.last_save = Instant::now();
        Ok(())
    }
}

fn open_run_of(job: JobIdentity, path: &Path) -> Result<Reader<'static>> {
    let Some(reader) = Reader::open_if_checkpoint(File::open(path)?)? else {
        refuse!(Occupied, "it is not a checkpoint");
    };
    let saved = reader.header();
    let origin = match saved.origin {
        Some(origin) => origin,
        // All that is known of its start is itself, as it is to a run that resumes it.
        None => OriginReader::new(File::open(path)?)?.origin(&[])?,
    };
    match job.difference(saved, origin) {
        Some(difference) => refuse!(Occupied, "it holds {difference}"),
        None => Ok(reader),
    }
}
