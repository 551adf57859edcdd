//! Following a job while it runs, and stopping it.

use crate::notice::Notice;
use crate::simulation::{Row, Simulation};

/// Follows a job while it runs. A closure that takes a [`Progress`] is one, and so is `()`.
///
/// On a cluster, each rank's observer is called at the same generations, and a request from any of
/// them holds for all.
pub trait Observer {
    /// The cells begin to advance. A job that searches for its cycle begins a second time, once it
    /// knows its end.
    fn start(&mut self, _progress: &Progress<'_>) {}

    /// The cells have advanced. This is called several times a second.
    fn advance(&mut self, _progress: &Progress<'_>) -> Action {
        Action::Continue
    }

    /// The cells advance no further and the last checkpoint is saved, or the run has failed.
    fn finish(&mut self) {}

    /// There is something that a person should be told.
    fn notice(&mut self, _notice: Notice) {}
}

/// How far a run is.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The cells as they are now. A search for the cycle goes back and forth.
    pub simulation: &'a Simulation,
    /// The generation at which the run ends, as far as is known.
    pub end: u64,
    /// The rows that the job's series has gained.
    pub rows: &'a [Row],
}

impl<'a> Progress<'a> {
    /// The progress of a simulation on its way to generation `end`, with no new rows.
    pub fn new(simulation: &'a Simulation, end: u64) -> Self {
        Self {
            simulation,
            end,
            rows: &[],
        }
    }
}

/// What an [`Observer`] wants of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Go on.
    Continue,
    /// Save a checkpoint if the job has a file for one, and go on.
    Save,
    /// Save likewise, and then fail with [`ErrorKind::Stopped`](crate::ErrorKind::Stopped).
    Stop,
}

impl Observer for () {}

impl<F: FnMut(&Progress<'_>) -> Action> Observer for F {
    fn advance(&mut self, progress: &Progress<'_>) -> Action {
        self(progress)
    }
}
