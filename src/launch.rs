//! Running as one process, or as one rank of an MPI job.

use std::{env, panic};

use anyhow::Result;
use parlife_core::Error;
use parlife_core::cluster::{Cluster, Communicator};
use parlife_mpi::Launcher;

use crate::exit::{Exit, FAILURE, SUCCESS};
use crate::messages;

/// Runs this process's part of a command, and gives its exit status.
///
/// When a command fails, one process reports that and exits with the failure. The others exit with
/// status 0, because a launcher kills every rank as soon as one has failed, even in mid-sentence.
pub(crate) fn launch(
    launcher: Option<Launcher>,
    command: impl FnOnce(&Cluster) -> Result<()>,
) -> u8 {
    let Some(launcher) = launcher else {
        return conclude(command(&Cluster::solo()));
    };
    match launcher.connect() {
        Ok(communicator) => conclude(run_rank(communicator, command)),
        Err(error) => {
            let mut status = SUCCESS;
            launcher.give_up(error, FAILURE, |error| status = conclude(Err(error.into())));
            status
        }
    }
}

/// Reports an error, and gives the exit status.
fn conclude(outcome: Result<()>) -> u8 {
    let Err(error) = outcome else {
        return SUCCESS;
    };
    if let Some(&Exit(status)) = error.downcast_ref() {
        return status;
    }
    messages::report(&error);
    FAILURE
}

/// Only rank 0 returns an error, whichever rank had it.
fn run_rank(
    communicator: Box<dyn Communicator>,
    command: impl FnOnce(&Cluster) -> Result<()>,
) -> Result<()> {
    if env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        // Rank 0 reports a panic once, however many ranks had it.
        panic::set_hook(Box::new(|_| ()));
    }
    let is_root = communicator.rank() == 0;
    match Cluster::run(communicator, command) {
        Err(_) if !is_root => Ok(()),
        // The amounts in this message are one rank's.
        Err(error) if error.downcast_ref().and_then(Error::shortfall).is_some() => {
            Err(error.context("rank 0"))
        }
        outcome => outcome,
    }
}
