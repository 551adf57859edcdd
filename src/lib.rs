//! The `parlife` command, which parses its arguments, calls `parlife-core` and prints.
//!
//! It is a library only so that another program can hold the same command. To simulate from Rust,
//! use `parlife-core`.

mod commands;
mod exit;
mod flags;
mod invocation;
mod launch;
mod messages;
mod options;
mod progress;
mod signals;

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches};
use parlife_core::cluster::Cluster;
use parlife_mpi::{HOW_TO_RUN_APART, Launcher};

use crate::exit::SUCCESS;
use crate::flags::Flags;

/// The commands that share no work among ranks.
const SOLO_COMMANDS: [&str; 4] = ["check", "completions", "identify", "watch"];

/// Runs the command, and gives its exit status. The first argument is the program's name.
///
/// It takes the process over: it uses the standard streams, may catch signals, and joins an MPI job
/// if a launcher has started one. So call it once, and then exit.
pub fn main(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let parsed = Flags::command().try_get_matches_from(&arguments);
    if let Err(help) = &parsed
        && !help.use_stderr()
    {
        // A reader that closes the pipe has seen enough.
        let _ = help.print();
        return SUCCESS;
    }
    // A rank can start MPI only once, so a script's later command must find it unused. Ranks with a
    // mistyped option do join, so that it is reported once and no rank is left waiting.
    let launcher = match arguments.get(1) {
        Some(name) if !SOLO_COMMANDS.iter().any(|solo| name == *solo) => Launcher::detect(),
        _ => None,
    };
    launch::launch(launcher, |cluster| execute(&parsed?, cluster))
}

fn execute(matches: &ArgMatches, cluster: &Cluster) -> anyhow::Result<()> {
    if cluster.ranks() > 1
        && let Err(error) = cluster.check_same_job(invocation::describe(matches))
    {
        anyhow::bail!("{error}. {HOW_TO_RUN_APART}");
    }
    commands::execute(&Flags::from_arg_matches(matches)?.command, cluster)
}
