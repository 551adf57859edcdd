//! The `parlife` command: flags become a checked plan, which a command carries out.

mod commands;
mod flags;
mod input;
mod invocation;
mod launch;
mod output;
mod plan;
mod progress;
mod report;
mod signals;
mod values;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use parlife_core::cluster::Cluster;
use parlife_mpi::{HOW_TO_RUN_APART, Launcher};

use crate::flags::Flags;

/// The exit status of any error.
const FAILURE: u8 = 2;

/// Ends a command that has said all it has to say, with a status other than 0.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
struct Exit(u8);

/// The commands that share no work among ranks.
const SOLO_COMMANDS: [&str; 3] = ["check", "completions", "watch"];

fn main() -> ExitCode {
    let parsed = match Flags::command().try_get_matches() {
        Err(help) if !help.use_stderr() => {
            // A reader that closes the pipe has seen enough.
            let _ = help.print();
            return ExitCode::SUCCESS;
        }
        parsed => parsed,
    };
    // A rank can start MPI only once, so a script's later command must find it unused. Ranks with a
    // mistyped option do join, so that it is reported once and no rank is left waiting.
    let shares_work = env::args_os()
        .nth(1)
        .is_some_and(|name| !SOLO_COMMANDS.iter().any(|solo| name == *solo));
    let launcher = shares_work.then(Launcher::detect).flatten();
    launch::launch(launcher, |cluster| execute(&parsed?, cluster), report)
}

fn execute(matches: &ArgMatches, cluster: &Cluster) -> anyhow::Result<()> {
    if cluster.ranks() > 1 {
        cluster
            .check_same_job(invocation::describe(matches))
            .map_err(|error| anyhow!("{error}. {HOW_TO_RUN_APART}"))?;
    }
    commands::execute(&Flags::from_arg_matches(matches)?.command, cluster)
}

fn report(error: anyhow::Error) {
    let lines = match error.downcast::<clap::Error>() {
        Ok(usage) => usage
            .to_string()
            .replacen("error:", "parlife:", 1)
            .lines()
            .map(Into::into)
            .collect(),
        Err(error) => vec![format!("parlife: {error:#}")],
    };
    lines.iter().for_each(|line| say(line));
}

/// Writes a line to standard error.
fn say(line: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Messages quote file names and arguments, which must not be able to command the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}
