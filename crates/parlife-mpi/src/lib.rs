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
mod error;
mod family;
mod launcher;
#[cfg(unix)]
mod pmi;
mod variables;
mod watchdog;
mod world;

pub use error::Error;
pub use launcher::{Launcher, disguises_output};
pub use variables::{HOW_TO_RUN_APART, LIBRARY_VARIABLE};
