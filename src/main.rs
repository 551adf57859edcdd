//! The `parlife` command: flags become a checked plan, which a command carries out.

mod commands;
mod flags;
mod input;
mod launch;
mod output;
mod plan;
mod progress;
mod report;
mod signals;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use parlife_core::cluster::Cluster;

/// The exit status of any error.
const FAILURE: u8 = 2;

/// Ends a command that has said all it has to say, with a status other than 0.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
struct Exit(u8);

fn main() -> ExitCode {
    launch::launch(execute, report)
}

fn execute(cluster: &Cluster) -> anyhow::Result<()> {
    match flags::Flags::try_parse() {
        Ok(flags) => commands::execute(&flags.command, cluster),
        Err(usage) if usage.use_stderr() => Err(usage.into()),
        Err(help) => {
            // A reader that closes the pipe has seen enough.
            let _ = cluster.is_root().then(|| help.print());
            Ok(())
        }
    }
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
