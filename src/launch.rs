//! Running as one process, or as one rank of an MPI job.

use std::{env, panic};

use anyhow::Result;
use parlife_core::Error;
use parlife_core::cluster::Cluster;
use parlife_mpi::Launcher;

/// Runs this process's part of `job`.
///
/// When a job fails, only the process that should say so gets the error. The others exit with
/// status 0, because a launcher kills every rank as soon as one has failed, even in mid-sentence.
pub(crate) fn launch(job: impl FnOnce(&Cluster) -> Result<()>) -> Result<()> {
    let Some(launcher) = Launcher::detect() else { return job(&Cluster::solo()) };
    let communicator = match launcher.connect() {
        Ok(communicator) => communicator,
        Err(error) if launcher.is_first_on_node() => return Err(error.into()),
        Err(_) => return Ok(()),
    };
    if env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        // Rank 0 reports a panic once, however many ranks had it.
        panic::set_hook(Box::new(|_| ()));
    }
    let is_root = communicator.rank() == 0;
    match Cluster::run(communicator, job) {
        Err(_) if !is_root => Ok(()),
        // The amounts in this message are one rank's.
        Err(error) if matches!(error.downcast_ref(), Some(Error::Memory { .. })) => {
            Err(error.context("rank 0"))
        }
        outcome => outcome,
    }
}
