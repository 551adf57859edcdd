//! Runs that are stopped, killed and resumed.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::{Folder, LISTING, succeed};

/// A soup that never settles.
const BOILING: &str = "--soup 0.5 --size 200 --rule B34/S34";

/// A run that is killed when the test ends, however it does.
struct Running(Child);

impl Running {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self(
            folder
                .process(arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline);
        sleep(Duration::from_micros(200));
    }
}

fn length(folder: &Folder, name: &str) -> u64 {
    fs::metadata(folder.path(name)).map_or(0, |file| file.len())
}

fn generation(folder: &Folder, checkpoint: &str) -> u64 {
    let rle = folder.text(&format!("convert {checkpoint}"));
    let stated = rle
        .split_once("Gen=")
        .map(|(_, rest)| rest.split_whitespace().next().unwrap());
    stated.map_or(0, |generation| generation.parse().unwrap())
}

#[test]
fn a_series_is_not_dropped_by_oversight() {
    let folder = Folder::new();
    folder.text(&format!("run {BOILING} -g 10 --series s --checkpoint c"));
    assert!(
        folder
            .refusal("run c -g 20 --checkpoint c")
            .contains("give --series again")
    );
    assert_eq!(
        folder.text("run c -g 20"),
        folder.text(&format!("run {BOILING} -g 20"))
    );
}

#[test]
fn signals_save_and_the_run_goes_on_from_there() {
    for (signal, status) in [(Signal::SIGTERM, 143), (Signal::SIGINT, 130)] {
        let folder = Folder::new();
        let mut run = Running::start(
            &folder,
            &format!("run {BOILING} -g 1e15 --series s --every 7 --checkpoint c"),
        );
        wait_until(|| length(&folder, "s") > 1000);
        run.signal(Signal::SIGUSR1);
        wait_until(|| length(&folder, "c") > 0);
        let (first, rows) = (generation(&folder, "c"), length(&folder, "s"));
        wait_until(|| length(&folder, "s") > rows);
        run.signal(signal);
        assert_eq!(run.0.wait().unwrap().code(), Some(status));

        let stop = generation(&folder, "c");
        assert!(stop > first);
        let whole = folder.text(&format!(
            "run {BOILING} -g {} --series whole --every 7",
            stop + 100
        ));
        assert_eq!(
            folder.text(&format!("run c -g {} --series s", stop + 100)),
            whole
        );
        assert!(folder.read("s") == folder.read("whole"));
    }
}

/// The runs save after every slice, so many die in the middle of a save.
#[test]
fn a_hundred_killed_runs_resume_to_the_same_result() {
    let folder = Folder::new();
    let jobs = [
        format!("{BOILING} -g 6000"),
        "--soup 0.4 --size 150 -g 1e5 --until-settled".into(),
    ];
    let finish = |arguments: &str| {
        folder
            .parlife(arguments)
            .assert()
            .success()
            .get_output()
            .clone()
    };
    let wholes = jobs.clone().map(|job| {
        let output = finish(&format!("run {job} --to listing --series s --every 5"));
        (output.stdout, output.stderr, folder.read("s"))
    });
    let (mut kills, mut random) = (0, 1u64);
    for ((job, whole), attempt) in jobs.iter().zip(&wholes).cycle().zip(0..) {
        assert!(attempt < 2000, "the runs end before they can be killed");
        let saving = "--series s --every 5 --checkpoint c --checkpoint-every 0";
        let mut run = Running::start(&folder, &format!("run {job} --to listing {saving}"));
        wait_until(|| length(&folder, "c") > 0);
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
        sleep(Duration::from_micros(random >> 48 >> (random >> 40 & 3)));
        run.signal(Signal::SIGKILL);
        kills += u32::from(run.0.wait().unwrap().signal().is_some());

        let resumed = finish("run c --series s");
        assert!(
            (resumed.stdout, resumed.stderr, folder.read("s")) == *whole,
            "{job}"
        );
        fs::remove_file(folder.path("c")).unwrap();
        if kills == 100 {
            break;
        }
    }
}

#[test]
fn a_series_is_cut_back_to_its_checkpoint_or_begun_anew() {
    let folder = Folder::new();
    let whole = folder.text("run gun.rle -g 90 --every 10 --series - --to none");
    folder.output("run gun.rle -g 50 --every 10 --series s --checkpoint c");
    let half = folder.read("s");
    for ahead in ["", "60,1,1,1,1\n70,1"] {
        folder.write("s", &format!("{half}{ahead}"));
        folder.output("run c -g 90 --series s");
        assert_eq!(folder.read("s"), whole);
    }
    folder.output("run c -g 90 --series new");
    assert_eq!(
        half.clone() + folder.read("new").split_once('\n').unwrap().1,
        whole
    );

    let rest = folder.read("new");
    folder.write("new", rest.split_inclusive('\n').next().unwrap());
    folder.output("run c -g 90 --series new");
    assert_eq!(folder.read("new"), rest);

    folder.write("s", half.trim_end());
    assert!(
        folder
            .refusal("run c --series s")
            .contains("it lacks the line 50,")
    );
    assert_eq!(folder.read("s"), half.trim_end());
}

#[test]
fn a_resumed_run_keeps_its_format_and_its_count_of_generations() {
    let folder = Folder::new();
    folder.output("run gun.rle -g 7 -o later.rle");
    folder.output("run later.rle -g 20 --checkpoint c");
    assert_eq!(folder.text("run c -g 33"), folder.text("run gun.rle -g 40"));
    assert_eq!(folder.text("convert c"), folder.text("run gun.rle -g 27"));

    folder.output("run coords.txt -g 31 --checkpoint c");
    let gzipped = std::process::Command::new("gzip")
        .arg("-c")
        .arg(folder.path("c"))
        .output()
        .unwrap()
        .stdout;
    assert_eq!(
        succeed(folder.parlife("run -g 100").write_stdin(gzipped)),
        LISTING.as_bytes()
    );
}

/// These files must never change: every release has to open them.
#[test]
fn version_1_is_read_and_written() {
    let folder = Folder::new();
    let series = include_bytes!("frozen/series-v1.checkpoint");
    folder.output("run gun.rle -g 99 --every 10 --series s --checkpoint c");
    assert!(fs::read(folder.path("c")).unwrap() == series);
    let mut resumed = folder.parlife("run -g 300 --series s --to summary");
    assert_eq!(
        succeed(resumed.write_stdin(series)),
        folder.output("run gun.rle -g 300 --every 10 --series whole --to summary")
    );
    assert_eq!(
        folder.read("s").lines().last(),
        folder.read("whole").lines().last()
    );

    // Stopped in the middle of a search. Its period shows only against the hashes in the file.
    folder.write("glider.txt", "40 30 1\n1,0\n2,1\n0,2\n1,2\n2,2\n30,5\n");
    let mut resumed = folder.parlife("run");
    let resumed = resumed
        .write_stdin(include_bytes!("frozen/search-v1.checkpoint"))
        .assert()
        .success();
    resumed
        .stdout(folder.text("run glider.txt"))
        .stderr("parlife: settled at generation 1, with period 480\n");
}
