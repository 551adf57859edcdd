//! What can go wrong before the ranks are connected.

use crate::variables::{HOW_TO_RUN_APART, LIBRARY_VARIABLE, TIMEOUT_VARIABLE};

/// Why the ranks could not be connected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No library could be loaded.
    #[error(
        "started by {launcher}, but no MPI library can be loaded ({causes}): \
         put it on the library path, or name it in {LIBRARY_VARIABLE}. {HOW_TO_RUN_APART}"
    )]
    NoLibrary {
        /// The launcher's name.
        launcher: &'static str,
        /// What the loader said about each file.
        causes: String,
    },
    /// The library cannot do the job.
    #[error("cannot use {library}: {cause}. {HOW_TO_RUN_APART}")]
    Unusable {
        /// The library's file name.
        library: String,
        /// What it lacks.
        cause: String,
    },
    /// The library belongs to another launcher, and took each process for a job of its own.
    #[error(
        "{launcher} started {launched} ranks, but {library} ({family}) sees {seen}: \
         use that library's launcher, or name this launcher's library in {LIBRARY_VARIABLE}. \
         {HOW_TO_RUN_APART}"
    )]
    Mismatch {
        /// The launcher's name.
        launcher: &'static str,
        /// The number of ranks that it started.
        launched: usize,
        /// The library's file name.
        library: String,
        /// The library's family.
        family: &'static str,
        /// The number of ranks that the library found.
        seen: usize,
    },
    /// The socket through which MPI talks to the launcher is gone.
    #[error(
        "started by {launcher}, but the connection to it is closed: this rank has used MPI \
         before, or the program that started this one did not pass on PMI_FD. {HOW_TO_RUN_APART}"
    )]
    Disconnected {
        /// The launcher's name.
        launcher: &'static str,
    },
    /// The time to wait for the other ranks is not a number of seconds.
    #[error("{TIMEOUT_VARIABLE} must be a whole number of seconds, from 1 up")]
    BadTimeout,
}
