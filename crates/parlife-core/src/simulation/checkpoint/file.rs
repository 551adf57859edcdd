//! The file that a job is saved in, which may hold an earlier run of it or of another.

use std::fs::File;
use std::io::{ErrorKind, Read};

use parlife_formats::Input;
use parlife_model::{Error, Grid, Result, Rule};

use super::{Header, Job, Origin, OriginReader, Reader, Settling, is_checkpoint};
use crate::Simulation;
use crate::files::Destination;

/// What makes two runs the same job, so that one can go on from the other's checkpoint. How far
/// they run and what they write do not matter.
#[derive(Clone, Copy, Debug)]
pub struct JobIdentity {
    /// The grid.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
    /// What stands for the starting cells.
    pub origin: Origin,
    /// The generation that they belong to.
    pub first_generation: u64,
    /// Whether the run ends when it settles.
    pub until_settled: bool,
}

impl JobIdentity {
    /// The first way in which a checkpoint's job differs, if it does.
    fn difference(self, saved: Header, origin: Origin) -> Option<String> {
        let until_settled = saved.job.settling != Settling::NotSought;
        if saved.grid != self.grid {
            Some("another job, on a different grid".into())
        } else if saved.rule != self.rule {
            Some(format!("another job, under rule {}", saved.rule))
        } else if origin != self.origin && saved.origin.is_none() {
            Some(
                "a run that does not say what it began from, so it resumes only as the input"
                    .into(),
            )
        } else if origin != self.origin || saved.job.first_generation != self.first_generation {
            Some("another job, which began from a different input".into())
        } else if until_settled && !self.until_settled {
            Some("another job, which runs until it settles".into())
        } else if !until_settled && self.until_settled {
            Some("another job, which does not look for where it settles".into())
        } else {
            None
        }
    }
}

/// A regular file that each checkpoint of a job replaces.
pub struct CheckpointFile(Destination);

impl CheckpointFile {
    /// Refuses a stream.
    pub fn new(destination: Destination) -> Result<Self> {
        if !destination.is_nowhere() && destination.path().is_none() {
            let name = destination.name();
            let cause = "a checkpoint must be a regular file, which each new one replaces";
            return Err(Error::new(parlife_model::ErrorKind::Invalid, cause).in_file(name));
        }
        Ok(Self(destination))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether there is something in it that a save would destroy. Only rank 0 can tell.
    pub fn is_occupied(&self) -> bool {
        let metadata = self.0.path().and_then(|path| path.metadata().ok());
        metadata.is_some_and(|metadata| metadata.len() > 0)
    }

    /// Opens the checkpoint in a file that [is occupied](CheckpointFile::is_occupied). Fails with
    /// [`ErrorKind::Occupied`](parlife_model::ErrorKind::Occupied) if the file holds anything but a run of `job`.
    pub fn open(&self, job: JobIdentity) -> Result<Box<Reader<'static>>> {
        self.open_checked(job)
            .map_err(|error| match error.io_error() {
                Some(_) => error.in_file(self.name()),
                None => self.occupied(error.cause().into()),
            })
    }

    fn open_checked(&self, job: JobIdentity) -> Result<Box<Reader<'static>>> {
        let mut input = Input::new(self.bytes()?)?;
        if !is_checkpoint(&mut input)? {
            return Err(self.occupied("it is not a checkpoint".into()));
        }
        let reader = Reader::open(input)?;
        let saved = reader.header();
        let origin = match saved.origin {
            Some(origin) => origin,
            // All that is known of its start is itself, as it is to a run that resumes it.
            None => OriginReader::new(self.bytes()?)?.origin(&[])?,
        };
        match job.difference(saved, origin) {
            Some(difference) => Err(self.occupied(format!("it holds {difference}"))),
            None => Ok(reader.into()),
        }
    }

    fn bytes(&self) -> Result<impl Read + 'static> {
        let path = self
            .0
            .path()
            .ok_or(std::io::Error::from(ErrorKind::NotFound))?;
        Ok(File::open(path)?)
    }

    fn occupied(&self, cause: String) -> Error {
        Error::new(parlife_model::ErrorKind::Occupied, cause).in_file(self.name())
    }

    /// Replaces the file in a way that survives a power cut, or else leaves it as it was. Collective.
    pub fn save(&self, simulation: &Simulation, job: Job) -> Result<()> {
        self.0
            .write(|out| simulation.save(job, out))?
            .commit_durably()
    }
}
