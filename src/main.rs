//! The `parlife` command: flags become a checked plan, which a command carries out.

mod commands;
mod destination;
mod flags;
mod input;
mod output;
mod plan;
mod progress;
mod report;
mod values;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// The exit status of any error.
const FAILURE: u8 = 2;

fn main() -> ExitCode {
    let lines = match flags::Flags::try_parse() {
        Ok(flags) => match commands::execute(&flags.command) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => vec![format!("parlife: {error:#}")],
        },
        Err(help) if !help.use_stderr() => help.exit(),
        Err(usage) => usage.to_string().replacen("error:", "parlife:", 1).lines().map(Into::into).collect(),
    };
    for line in lines {
        // There is nowhere left to report a failure of this.
        let _ = writeln!(io::stderr(), "{}", printable(&line));
    }
    ExitCode::from(FAILURE)
}

/// Messages quote file names and arguments, which must not be able to command the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}
