//! Running a command line.

use std::ffi::OsStr;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

/// Runs command lines, in which the word `parlife` stands for one particular binary.
pub(crate) struct Runner {
    parlife: PathBuf,
}

/// A process that has succeeded.
pub(crate) struct Finished {
    /// Its wall-clock time.
    pub(crate) seconds: f64,
    /// Its standard output.
    pub(crate) output: String,
}

/// The error for a program that is not on `PATH`, which leaves a gap in the table.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not installed")]
pub(crate) struct NotInstalled(String);

impl Runner {
    pub(crate) fn new(parlife: PathBuf) -> Self {
        Self { parlife }
    }

    /// Runs `PROGRAM ARGUMENT...`, which may end in `< FILE`. No shell is involved, since starting
    /// one takes as long as the shortest rows.
    pub(crate) fn run(&self, line: &str) -> Result<Finished> {
        self.run_to_status(line, 0)
    }

    /// Like [`Runner::run`], for a command that is meant to end with this exit status.
    pub(crate) fn run_to_status(&self, line: &str, status: i32) -> Result<Finished> {
        let (words, input) = match line.split_once(" < ") {
            Some((words, file)) => (words, File::open(file)?.into()),
            None => (line, Stdio::null()),
        };
        let mut words = words.split_whitespace().map(|word| match word {
            "parlife" => self.parlife.as_os_str(),
            _ => OsStr::new(word),
        });
        let program = words.next().context("the command line is empty")?;
        let mut command = Command::new(program);
        command.args(words).stdin(input);
        // Open MPI refuses root without these, and containers often have no other user.
        command.env("OMPI_ALLOW_RUN_AS_ROOT", "1");
        command.env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");

        let start = Instant::now();
        let ended = match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!(NotInstalled(program.display().to_string()))
            }
            ended => ended?,
        };
        let seconds = start.elapsed().as_secs_f64();

        let complaint = String::from_utf8_lossy(&ended.stderr);
        ensure!(
            ended.status.code() == Some(status),
            "`{line}`: {}",
            complaint.trim()
        );
        let output = String::from_utf8(ended.stdout)?;
        Ok(Finished { seconds, output })
    }
}
