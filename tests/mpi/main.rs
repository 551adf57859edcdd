//! The command under real MPI launchers, which are Debian's two. To try another, give its command
//! line in `TEST_MPIRUN` and its library in `TEST_MPI_LIBRARY`.
#![cfg(unix)]

mod inheritance;
mod libraries;
mod task_farms;

use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

const PARLIFE: &str = env!("CARGO_BIN_EXE_parlife");

/// A job of no size, for tests of how it starts.
const SMALL_RUN: &str = "$parlife run --soup 0.5 --size 99 -g 5";

/// The way out that every message about starting must name.
const MPI_OFF: &str = "PARLIFE_MPI_LIBRARY=none";

/// A folder to run in, a launcher, and that launcher's library.
struct Site {
    folder: TempDir,
    launcher: String,
    library: String,
}

fn under_each_launcher(test: impl Fn(&Site)) {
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

    fn open_mpi() -> Self {
        let launcher = "mpirun.openmpi --allow-run-as-root --oversubscribe";
        Self::new(launcher, "libmpi.so.40")
    }

    fn mpich() -> Self {
        Self::new("mpirun.mpich", "libmpich.so.12")
    }

    /// Runs a command line, in which `$parlife` is the program and `$mpirun` the launcher.
    fn shell(&self, line: &str) -> Output {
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

    fn succeed(&self, line: &str) -> Vec<u8> {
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

    fn text(&self, line: &str) -> String {
        String::from_utf8(self.succeed(line)).unwrap()
    }

    /// All that a line which fails writes to standard error.
    fn complaints(&self, line: &str) -> String {
        let output = self.shell(line);
        assert!(!output.status.success(), "{}: {line}", self.launcher);
        String::from_utf8(output.stderr).unwrap()
    }

    /// The one message of a job that fails with status 2, prints no result and changes no file.
    fn fail(&self, line: &str) -> String {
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
    fn compare(&self, ranks: usize, arguments: &str) -> Value {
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
    fn script(&self, text: &str) -> &'static str {
        fs::write(self.folder.path().join("script"), text).unwrap();
        "sh ./script"
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }
}

#[test]
#[ignore = "needs MPI"]
fn any_number_of_ranks_gives_the_bytes_of_one_process() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.4 --size 211x157 -g 77 --to coords -o torus");
        site.succeed(
            "$parlife convert --soup 0.4 --size 31x31 -g 29 --edges dead --to matrix -o box",
        );
        for ranks in (1..=9).chain([12, 16]) {
            site.compare(ranks, "torus");
            site.compare(ranks, "box");
        }
        site.compare(
            5,
            "--soup 0.5 --size 1x3 --rule B1357/S1357 -g 9 --to listing",
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn cuts_move_during_a_run() {
    under_each_launcher(|site| {
        // The first cuts share out a field of lone cells, which die at once. Then the soup is all the work.
        let soup =
            site.succeed("$parlife convert --soup 0.4 --size 1200x1200 --to life106 | grep -v '#'");
        let doomed = (0..40_000)
            .map(|index| format!("{} {}\n", 5000 + index % 200 * 50, 5000 + index / 200 * 50));
        let text = [
            b"#Life 1.06\n".to_vec(),
            soup,
            doomed.collect::<String>().into_bytes(),
        ]
        .concat();
        fs::write(site.folder.path().join("pattern"), text).unwrap();
        for (ranks, grid) in [
            (2, "--size 99991x70001"),
            (5, "--size 99991x70001 --edges dead"),
            (7, ""),
        ] {
            let report = site.compare(ranks, &format!("pattern {grid} -g 1000 --to listing"));
            assert!(report["rebalances"].as_u64() > Some(0), "{report:#}");
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn every_format_reaches_standard_output() {
    under_each_launcher(|site| {
        let formats = "coords summary matrix rows rle cells life105 life106 npy pbm png gif none";
        for format in formats.split(' ') {
            let run = format!("$parlife run --soup 0.3 --size 83x83 -g 14 --to {format}");
            assert!(
                site.succeed(&format!("$mpirun -n 3 {run}")) == site.succeed(&run),
                "{format}"
            );
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_compose_with_threads_and_account_for_the_grid() {
    under_each_launcher(|site| {
        let report = site.compare(3, "--soup 0.5 --size 3001x2003 -g 100 --threads 2 --to rle");
        let ranks = report["ranks"].as_array().unwrap();
        let sum = |field| {
            ranks
                .iter()
                .map(|rank| rank[field].as_u64().unwrap())
                .sum::<u64>()
        };
        assert_eq!(
            (sum("cells"), Some(sum("population"))),
            (3001 * 2003, report["population"].as_u64())
        );
        assert!(
            ranks
                .iter()
                .all(|rank| rank["halo_bytes"].as_u64() > Some(0)),
            "{report:#}"
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn pipes_in_and_out_and_a_jump_to_the_end() {
    under_each_launcher(|site| {
        site.succeed("printf '%s\\n' 16 12 0 0,0 15,11 3,2 3,3 3,4 >input");
        let job = |launcher| site.succeed(&format!("cat input | {launcher} $parlife run -g 1e18"));
        assert_eq!(job("$mpirun -n 4"), job(""));
    });
}

#[test]
#[ignore = "needs MPI"]
fn a_parse_error_on_the_last_line() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 1 --size 600x600 --to coords -o input; echo '7, seven' >>input; echo old >out");
        let message = site.fail("$mpirun -n 4 $parlife run input --size 5000x5000 -o out");
        assert!(message.starts_with("input: line 360004: "), "{message}");
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_short_of_memory() {
    under_each_launcher(|site| {
        let run = "$parlife run --soup 0.5 --size 8000x8000 -g 1e9 -o out.rle";
        let message = site.fail(&format!("$mpirun -n 2 {run} : -n 1 {run} --max-memory 1MB"));
        assert!(
            message.starts_with("rank 2: not enough memory"),
            "{message}"
        );
        let message = site.fail(&format!("$mpirun -n 3 {run} --max-memory 1MB"));
        assert!(
            message.starts_with("rank 0: not enough memory"),
            "{message}"
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn an_unwritable_output() {
    under_each_launcher(|site| {
        let run = "$mpirun -n 3 $parlife run --soup 0.5 --size 4000x4000 --to rle";
        assert!(
            site.fail(&format!("{run} -g 1e9 -o missing/out"))
                .starts_with("missing/out: cannot write")
        );
        if cfg!(target_os = "linux") {
            assert!(
                site.fail(&format!("{run} -g 1 -o /dev/full --report report"))
                    .starts_with("/dev/full: ")
            );
        }
    });
}

#[test]
#[ignore = "needs MPI"]
#[cfg(target_os = "linux")]
fn the_files_that_a_launcher_is_redirected_to_are_not_overwritten() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.5 --size 9 -g 9 --to coords -o job; echo old >x");
        for files in ["job --series x >>x", "--report job <job"] {
            let message = site.fail(&format!("$mpirun -n 2 $parlife run {files}"));
            assert!(message.ends_with("are the same file"), "{message}");
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn refusals_are_said_once() {
    under_each_launcher(|site| {
        assert!(
            site.fail("$mpirun -n 3 $parlife run --sope 0.5")
                .contains("--sope")
        );
        assert!(
            site.fail("$mpirun -n 3 $parlife run missing")
                .starts_with("missing: cannot read")
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn signals_reach_the_ranks_and_others_resume() {
    under_each_launcher(|site| {
        let soup = "--soup 0.5 --size 200 --rule B34/S34";
        let Output { stdout, stderr, .. } = site.shell(&format!(
            "until_there() {{ until [ -s $1 ] || ! kill -0 $job; do sleep 0.05; done; }}
            {} -n 3 $parlife run {soup} -g 1e6 --series series --every 50 --checkpoint saved & job=$!
            until_there series; kill -USR1 $job; until_there saved; rm saved; kill -TERM $job; wait $job",
            site.launcher
        ));
        let said = String::from_utf8([stdout, stderr].concat()).unwrap();
        let (_, rest) = said
            .split_once("stopped and saved at generation ")
            .expect(&said);
        let end = rest.lines().next().unwrap().parse::<u64>().unwrap() + 100;
        assert_eq!(
            site.succeed(&format!(
                "$mpirun -n 2 $parlife run saved -g {end} --series series"
            )),
            site.succeed(&format!(
                "$parlife run {soup} -g {end} --series whole --every 50"
            ))
        );
        assert!(site.read("series") == site.read("whole"));
        site.compare(
            3,
            "--soup 0.4 --size 90x70 -g 1e5 --until-settled --to listing",
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn a_requeued_job_goes_on_and_another_is_refused() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.4 --size 150x100 -o soup.rle");
        let run = "$parlife run soup.rle --every 10";
        let files = "--series series --checkpoint saved";
        site.succeed(&format!("$mpirun -n 3 {run} -g 200 {files}"));
        let message = site.fail(&format!("$mpirun -n 3 {run} -g 500 {files} --rule B36/S23"));
        assert!(
            message.starts_with("saved: it holds another job"),
            "{message}"
        );
        assert_eq!(
            site.succeed(&format!("$mpirun -n 2 {run} -g 500 {files} 2>said")),
            site.succeed(&format!("{run} -g 500 --series whole"))
        );
        assert_eq!(
            site.read("said"),
            b"parlife: going on from generation 200 in saved\n"
        );
        assert!(site.read("series") == site.read("whole"));
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_that_run_out_of_memory_save_first() {
    under_each_launcher(|site| {
        site.succeed("printf 'OO\\nO.\\n' >storm");
        let run = "$parlife run storm --rule B2/S -g 3000 --to summary --every 10";
        let files = "--series series --checkpoint saved";
        let stopped = site.shell(&format!("$mpirun -n 3 {run} {files} --max-memory 1MB"));
        let said = String::from_utf8(stopped.stderr).unwrap();
        assert_eq!(stopped.status.code(), Some(2), "{said}");
        assert!(said.contains("stopped and saved at generation"), "{said}");
        assert_eq!(said.matches("not enough memory").count(), 1, "{said}");
        assert_eq!(
            site.succeed(&format!("$mpirun -n 2 {run} {files}")),
            site.succeed(&format!("{run} --series whole"))
        );
        assert!(site.read("series") == site.read("whole"));
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_go_on_without_a_series_that_nobody_reads() {
    under_each_launcher(|site| {
        let run = "$parlife run --soup 0.4 --size 20 -g 1e18 --to listing";
        site.succeed(&format!(
            "mkfifo pipe; head pipe & $mpirun -n 3 {run} --series pipe -o out"
        ));
        assert_eq!(site.read("out"), site.succeed(run));
    });
}

#[test]
#[ignore = "needs MPI"]
fn an_ensemble_gives_the_rows_of_one_process() {
    under_each_launcher(|site| {
        let job = "$parlife ensemble --size 8,64 --soup 0.3,0.5 --seeds 1..5000 -g 2000";
        site.succeed(&format!("{job} -o alone"));
        site.succeed(&format!("$mpirun -n 3 {job} -t 2 -o together"));
        assert!(
            site.read("alone") == site.read("together"),
            "{}",
            site.launcher
        );
        site.succeed(&format!(
            "(echo '# parlife ensemble --edges wrap -g 2000'; head -c 500000 alone) >rest.partial
            $mpirun -n 3 {job} -o rest 2>said"
        ));
        assert!(site.read("said").starts_with(b"parlife: going on after 1"));
        assert!(site.read("alone") == site.read("rest"));
        assert!(
            site.fail(&format!("$mpirun -n 3 {job} --size 1e9 -o alone"))
                .contains("not enough memory")
        );
    });
}
