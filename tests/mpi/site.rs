//! Running command lines under a launcher.

use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

const PARLIFE: &str = env!("CARGO_BIN_EXE_parlife");

/// A job of no size, for tests of how it starts.
pub(crate) const SMALL_RUN: &str = "$parlife run --soup 0.5 --size 99 -g 5";

/// The way out that every message about starting must name.
pub(crate) const MPI_OFF: &str = "PARLIFE_MPI_LIBRARY=none";

/// A folder to run in, a launcher, and that launcher's library.
pub(crate) struct Site {
    pub(crate) folder: TempDir,
    pub(crate) launcher: String,
    pub(crate) library: String,
}

pub(crate) fn under_each_launcher(test: impl Fn(&Site)) {
    match env::var("TEST_MPIRUN") {
        Ok(launcher) => test(&Site::new(
            &launcher,
            &env::var("TEST_MPI_LIBRARY").unwrap(),
        )),
        Err(_) => {
            test(&Site::open_mpi());
            test(&Site::mpich());
        }
    }
}

impl Site {
    fn new(launcher: &str, library: &str) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            launcher: launcher.into(),
            library: library.into(),
        }
    }

    pub(crate) fn open_mpi() -> Self {
        let launcher = "mpirun.openmpi --allow-run-as-root --oversubscribe";
        Self::new(launcher, "libmpi.so.40")
    }

    pub(crate) fn mpich() -> Self {
        Self::new("mpirun.mpich", "libmpich.so.12")
    }

    /// Runs a command line, in which `$parlife` is the program and `$mpirun` the launcher.
    pub(crate) fn shell(&self, line: &str) -> Output {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .current_dir(&self.folder)
            .env_remove("RUST_BACKTRACE");
        shell
            .env("parlife", PARLIFE)
            .env("mpirun", format!("timeout 120 {}", self.launcher))
            .output()
            .unwrap()
    }

    pub(crate) fn succeed(&self, line: &str) -> Vec<u8> {
        let Output {
            status,
            stdout,
            stderr,
        } = self.shell(line);
        assert!(
            status.success(),
            "{}: {line}: {}",
            self.launcher,
            String::from_utf8_lossy(&stderr)
        );
        stdout
    }

    pub(crate) fn text(&self, line: &str) -> String {
        String::from_utf8(self.succeed(line)).unwrap()
    }

    /// All that a line which fails writes to standard error.
    pub(crate) fn complaints(&self, line: &str) -> String {
        let output = self.shell(line);
        assert!(!output.status.success(), "{}: {line}", self.launcher);
        String::from_utf8(output.stderr).unwrap()
    }

    /// The one message of a job that fails with status 2, prints no result and changes no file.
    pub(crate) fn fail(&self, line: &str) -> String {
        let files = || self.succeed("find . -type f -exec cksum {} + | sort");
        let before = files();
        let Output {
            status,
            stdout,
            stderr,
        } = self.shell(line);
        let stderr = String::from_utf8(stderr).unwrap();
        let messages: Vec<_> = stderr
            .lines()
            .filter_map(|line| line.strip_prefix("parlife: "))
            .collect();
        assert_eq!(
            (status.code(), messages.len()),
            (Some(2), 1),
            "{}: {line}: {stderr}",
            self.launcher
        );
        assert_eq!(
            (stdout, files()),
            (Vec::new(), before),
            "{}: {line}",
            self.launcher
        );
        messages[0].to_owned()
    }

    /// Checks that `ranks` ranks write the bytes that one process does, and returns their report.
    pub(crate) fn compare(&self, ranks: usize, arguments: &str) -> Value {
        self.succeed(&format!("$parlife run {arguments} -o alone"));
        self.succeed(&format!(
            "$mpirun -n {ranks} $parlife run {arguments} -o together --report report"
        ));
        assert!(
            self.read("alone") == self.read("together"),
            "{} -n {ranks}: {arguments}",
            self.launcher
        );
        let report: Value = serde_json::from_slice(&self.read("report")).unwrap();
        assert_eq!(report["ranks"].as_array().unwrap().len(), ranks);
        report
    }

    /// Writes a shell script, and returns the command that runs it.
    pub(crate) fn script(&self, text: &str) -> &'static str {
        fs::write(self.folder.path().join("script"), text).unwrap();
        "sh ./script"
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }
}
