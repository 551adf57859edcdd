//! A [`Communicator`] over MPI, with no MPI at build time.
//!
//! MPI standardises source code and not binaries, but two binary interfaces cover nearly every
//! installation: Open MPI's, and MPICH's, which Intel MPI, Cray MPICH and MVAPICH share. This crate
//! tells from the environment which launcher started the process, loads a library to match, and
//! uses nine of its functions. With no launcher, nothing is loaded.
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
//! [`Communicator`]: parlife_core::cluster::Communicator

mod abi;
mod launcher;
mod world;

pub use launcher::{Launcher, disguises_output};

/// The environment variable that names the library to load. The value `none` turns MPI off.
pub const LIBRARY_VARIABLE: &str = "PARLIFE_MPI_LIBRARY";

/// Why the ranks could not be connected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No library could be loaded.
    #[error(
        "started by {launcher}, but no MPI library can be loaded ({causes}): \
         put it on the library path, or name it in {LIBRARY_VARIABLE}"
    )]
    NoLibrary {
        /// The launcher's name.
        launcher: &'static str,
        /// What the loader said about each file.
        causes: String,
    },
    /// The library cannot do the job.
    #[error("cannot use {library}: {cause}")]
    Unusable {
        /// The library's file name.
        library: String,
        /// What it lacks.
        cause: String,
    },
    /// The library belongs to another launcher, and took each process for a job of its own.
    #[error(
        "{launcher} started {launched} ranks, but {library} ({family}) sees {seen}: \
         use that library's launcher, or name this launcher's library in {LIBRARY_VARIABLE}"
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
}
