//! The `parlife` command, from the outside.

mod check;
#[cfg(unix)]
mod checkpoints;
mod ensemble;
mod errors;
#[cfg(unix)]
mod files;
mod formats;
#[cfg(target_os = "linux")]
mod gpu_driver;
mod jobs;
mod long_runs;
mod pictures;
#[cfg(unix)]
mod requeued;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod stopped_ensembles;
#[cfg(unix)]
mod terminal;

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use tempfile::TempDir;

/// Two cells that meet around the corner of a torus and die, and a blinker.
const COORDS: &str = "16\n12\n100\n0, 0\n15, 11\n3, 2\n3, 3\n3, 4\n";
const LISTING: &str = "3, 2\n3, 3\n3, 4\n\
    Simulated 100 cycles on a 16 x 12 grid\n\
    3 cells alive at end\n\
    Total cell deaths: 202\n\
    Total cell births: 200\n";

const MATRIX: &str = "5 1\n10001\n00100\n01110\n00100\n01010\n";
const ROWS: &str = "00000\n00100\n01010\n00000\n00100\n";

const GUN: &str = include_str!("../../examples/gosper-gun.rle");

/// A folder to run in, which holds `coords.txt`, `matrix.txt` and `gun.rle`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in [
            ("coords.txt", COORDS),
            ("matrix.txt", MATRIX),
            ("gun.rle", GUN),
        ] {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<PathBuf> {
        let mut names: Vec<_> = fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        names.sort();
        names
    }

    /// The command with these arguments, which are split at spaces.
    fn process(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_parlife"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
            .env_remove("OMP_NUM_THREADS")
            .env_remove("PARLIFE_ISA");
        command
    }

    /// A shell that runs one line, in which `$parlife` is the command.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0);
        shell.env("parlife", env!("CARGO_BIN_EXE_parlife"));
        shell.timeout(std::time::Duration::from_secs(60));
        shell
    }

    fn parlife(&self, arguments: &str) -> Command {
        let mut command = Command::from_std(self.process(arguments));
        command.timeout(std::time::Duration::from_secs(60));
        command
    }

    /// The standard output of a command that succeeds with no message.
    fn output(&self, arguments: &str) -> Vec<u8> {
        succeed(&mut self.parlife(arguments))
    }

    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments)).unwrap()
    }

    /// The message of a command that fails, writes nothing and leaves no file.
    fn refusal(&self, arguments: &str) -> String {
        let before = self.names();
        let message = fail(&mut self.parlife(arguments));
        assert_eq!(self.names(), before, "{arguments}");
        message
    }
}

fn succeed(command: &mut Command) -> Vec<u8> {
    command
        .assert()
        .success()
        .stderr("")
        .get_output()
        .stdout
        .clone()
}

fn fail(command: &mut Command) -> String {
    String::from_utf8(
        command
            .assert()
            .code(2)
            .stdout("")
            .get_output()
            .stderr
            .clone(),
    )
    .unwrap()
}
