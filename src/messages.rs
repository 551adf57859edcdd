//! Writing to standard error.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes a message after the program's name.
pub(crate) fn say(message: impl Display) {
    write_line(&format!("parlife: {message}"));
}

/// Writes why the command has failed.
pub(crate) fn report(error: &anyhow::Error) {
    match error.downcast_ref::<clap::Error>() {
        Some(usage) => write_lines(&usage.to_string().replacen("error:", "parlife:", 1)),
        None => say(format!("{error:#}")),
    }
}

/// Writes several lines as they are.
pub(crate) fn write_lines(text: &str) {
    for line in text.lines() {
        write_line(line);
    }
}

fn write_line(line: &str) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Messages quote file names and arguments, which must not be able to command the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::new();
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default());
        } else {
            printable.push(character);
        }
    }
    printable
}
