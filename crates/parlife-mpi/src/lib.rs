//! A [`Communicator`] over MPI, with no MPI at build time.
//!
//! MPI standardises source code and not binaries, but two binary interfaces cover nearly every
//! installation: Open MPI's, and MPICH's, which Intel MPI, Cray MPICH and MVAPICH share. This crate
//! tells from the environment which launcher started the process, loads a library to match, and
//! uses nine of its functions. With no launcher, nothing is loaded.
//!
//! A launcher's variables pass to every process that a rank starts, but only one of those can take
//! the rank's place in MPI, and as a rule only once. So a program should connect only when it has
//! work to share.
//!
//! ```no_run
//! use parlife_core::cluster::Cluster;
//!
//! let job = |cluster: &Cluster| Ok::<_, parlife_core::Error>(println!("I am rank {}", cluster.rank()));
//! match parlife_mpi::Launcher::detect() {
//!     Some(launcher) => Cluster::run(launcher.connect()?, job)?,
//!     None => job(&Cluster::solo())?,
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Communicator`]: parlife_cluster::Communicator

mod abi;
mod ancestors;
mod kind;
mod launcher;
#[cfg(unix)]
mod pmi;
mod watchdog;
mod world;

pub use launcher::{Launcher, disguises_output};

/// The environment variable that names the library to load. The value `none` turns MPI off.
pub const LIBRARY_VARIABLE: &str = "PARLIFE_MPI_LIBRARY";

/// The environment variable that says how many seconds a rank waits for the others to start MPI.
const TIMEOUT_VARIABLE: &str = "PARLIFE_MPI_TIMEOUT";

/// The way out of any trouble with MPI, with which each message about it ends.
pub const HOW_TO_RUN_APART: &str = "To run each process on its own, set PARLIFE_MPI_LIBRARY=none";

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
        /// The library's kind.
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
