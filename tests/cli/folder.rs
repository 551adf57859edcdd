//! A folder to run the command in, and the jobs that it holds.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use tempfile::TempDir;

/// Two cells that meet around the corner of a torus and die, and a blinker.
pub(crate) const COORDS: &str = "16\n12\n100\n0, 0\n15, 11\n3, 2\n3, 3\n3, 4\n";
pub(crate) const LISTING: &str = "3, 2\n3, 3\n3, 4\n\
    Simulated 100 cycles on a 16 x 12 grid\n\
    3 cells alive at end\n\
    Total cell deaths: 202\n\
    Total cell births: 200\n";

pub(crate) const MATRIX: &str = "5 1\n10001\n00100\n01110\n00100\n01010\n";
pub(crate) const ROWS: &str = "00000\n00100\n01010\n00000\n00100\n";

pub(crate) const GUN: &str = include_str!("../../examples/gosper-gun.rle");

/// A folder to run in, which holds `coords.txt`, `matrix.txt` and `gun.rle`.
pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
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

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn names(&self) -> Vec<PathBuf> {
        let mut names: Vec<_> = fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        names.sort();
        names
    }

    /// The command with these arguments, which are split at spaces.
    pub(crate) fn process(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_parlife"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
            .env_remove("OMP_NUM_THREADS")
            .env_remove("PARLIFE_ISA");
        command
    }

    /// A shell that runs one line, in which `$parlife` is the command.
    #[cfg(unix)]
    pub(crate) fn shell(&self, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.0);
        shell.env("parlife", env!("CARGO_BIN_EXE_parlife"));
        shell.timeout(std::time::Duration::from_secs(60));
        shell
    }

    pub(crate) fn parlife(&self, arguments: &str) -> Command {
        let mut command = Command::from_std(self.process(arguments));
        command.timeout(std::time::Duration::from_secs(60));
        command
    }

    /// The standard output of a command that succeeds with no message.
    pub(crate) fn output(&self, arguments: &str) -> Vec<u8> {
        succeed(&mut self.parlife(arguments))
    }

    pub(crate) fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.output(arguments)).unwrap()
    }

    /// The message of a command that fails, writes nothing and leaves no file.
    pub(crate) fn refusal(&self, arguments: &str) -> String {
        let before = self.names();
        let message = fail(&mut self.parlife(arguments));
        assert_eq!(self.names(), before, "{arguments}");
        message
    }
}

/// The standard output of a command that succeeds with no message.
pub(crate) fn succeed(command: &mut Command) -> Vec<u8> {
    let run = command.assert().success().stderr("");
    run.get_output().stdout.clone()
}

/// The message of a command that fails, and prints no result.
pub(crate) fn fail(command: &mut Command) -> String {
    let run = command.assert().code(2).stdout("");
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}
