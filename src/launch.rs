//! Running as one process, or as one rank of an MPI job.

use std::process::ExitCode;
use std::{env, panic};

use anyhow::Result;
use parlife_core::Error;
use parlife_core::cluster::{Cluster, Communicator};
use parlife_mpi::Launcher;

use crate::{Exit, FAILURE};

/// Runs this process's part of `job`.
///
/// When a job fails, one process calls `report` and exits with the failure. The others exit with
/// status 0, because a launcher kills every rank as soon as one has failed, even in mid-sentence.
pub(crate) fn launch(
    launcher: Option<Launcher>,
    job: impl FnOnce(&Cluster) -> Result<()>,
    report: fn(anyhow::Error),
) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    let mut fail = |error: anyhow::Error| {
        status = error
            .downcast()
            .map_err(report)
            .map_or(FAILURE, |Exit(status)| status)
            .into();
    };
    match launcher {
        None => job(&Cluster::solo()).unwrap_or_else(fail),
        Some(launcher) => match launcher.connect() {
            Ok(communicator) => run_rank(communicator, job).unwrap_or_else(fail),
            Err(error) => launcher.give_up(error, FAILURE, |error| fail(error.into())),
        },
    }
    status
}

/// Only rank 0 returns an error, whichever rank had it.
fn run_rank(
    communicator: Box<dyn Communicator>,
    job: impl FnOnce(&Cluster) -> Result<()>,
) -> Result<()> {
    if env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        // Rank 0 reports a panic once, however many ranks had it.
        panic::set_hook(Box::new(|_| ()));
    }
    let is_root = communicator.rank() == 0;
    match Cluster::run(communicator, job) {
        Err(_) if !is_root => Ok(()),
        // The amounts in this message are one rank's.
        Err(error) if error.downcast_ref().and_then(Error::shortfall).is_some() => {
            Err(error.context("rank 0"))
        }
        outcome => outcome,
    }
}
