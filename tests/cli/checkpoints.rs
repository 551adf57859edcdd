//! Runs that are stopped, killed and resumed.

use std::fs;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::folder::{Folder, LISTING, succeed};
use crate::running::{CHAOTIC_SOUP, Running, generation, length, wait_until};

#[test]
fn a_series_is_not_dropped_by_oversight() {
    let folder = Folder::new();
    folder.text(&format!(
        "run {CHAOTIC_SOUP} -g 10 --series s --checkpoint c"
    ));
    assert!(
        folder
            .refusal("run c -g 20 --checkpoint c")
            .contains("give --series again")
    );
    assert_eq!(
        folder.text("run c -g 20"),
        folder.text(&format!("run {CHAOTIC_SOUP} -g 20"))
    );
}

#[test]
fn signals_save_and_the_run_goes_on_from_there() {
    for (warning, signal, status) in [
        (Signal::SIGUSR1, Signal::SIGTERM, 143),
        (Signal::SIGUSR1, Signal::SIGINT, 130),
        (Signal::SIGUSR2, Signal::SIGHUP, 129),
        (Signal::SIGUSR2, Signal::SIGXCPU, 152),
    ] {
        let folder = Folder::new();
        let mut run = Running::start(
            &folder,
            &format!("run {CHAOTIC_SOUP} -g 1e15 --series s --every 7 --checkpoint c"),
        );
        wait_until(|| length(&folder, "s") > 1000);
        run.signal(warning);
        wait_until(|| length(&folder, "c") > 0);
        let first = generation(&folder, "c");
        let rows = length(&folder, "s");
        wait_until(|| length(&folder, "s") > rows);
        run.signal(signal);
        assert_eq!(run.0.wait().unwrap().code(), Some(status));

        let stop = generation(&folder, "c");
        assert!(stop > first);
        let whole = folder.text(&format!(
            "run {CHAOTIC_SOUP} -g {} --series whole --every 7",
            stop + 100
        ));
        assert_eq!(
            folder.text(&format!("run c -g {} --series s", stop + 100)),
            whole
        );
        assert!(folder.read("s") == folder.read("whole"));
    }
}

#[test]
fn a_run_under_nohup_outlives_a_hangup() {
    let folder = Folder::new();
    let arguments = format!("run {CHAOTIC_SOUP} -g 1e15 --series s --checkpoint c");
    let mut nohup = Command::new("nohup");
    nohup
        .arg(env!("CARGO_BIN_EXE_parlife"))
        .args(arguments.split(' '));
    let mut run = Running::of(
        nohup
            .current_dir(&folder.0)
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    );
    wait_until(|| length(&folder, "s") > 1000);
    run.signal(Signal::SIGHUP);
    run.signal(Signal::SIGUSR1);
    wait_until(|| length(&folder, "c") > 0);
    let rows = length(&folder, "s");
    wait_until(|| length(&folder, "s") > rows);
    run.signal(Signal::SIGTERM);
    assert_eq!(run.0.wait().unwrap().code(), Some(143));
}

#[test]
fn a_run_is_saved_when_the_terminal_that_shows_its_series_closes() {
    let folder = Folder::new();
    let terminal = nix::pty::openpty(None, None).unwrap();
    // Unlike the original, a copy is not inherited, so dropping it closes the terminal.
    let mut screen = fs::File::from(terminal.master.try_clone().unwrap());
    drop(terminal.master);
    let mut command = folder.process(&format!(
        "run {CHAOTIC_SOUP} -g 1e15 --series - --checkpoint c"
    ));
    let mut run = Running::of(command.stdout(terminal.slave).stderr(Stdio::null()));
    screen.read_exact(&mut [0; 1000]).unwrap();
    drop(screen);
    wait_until(|| run.0.try_wait().unwrap().is_some());
    assert_eq!(run.0.wait().unwrap().code(), Some(2));
    assert!(generation(&folder, "c") > 0);
}

/// The runs save after every slice, so many die in the middle of a save.
#[test]
fn a_hundred_killed_runs_resume_to_the_same_result() {
    let folder = Folder::new();
    let jobs = [
        format!("{CHAOTIC_SOUP} -g 6000"),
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
    let unbroken_runs = jobs.clone().map(|job| {
        let output = finish(&format!("run {job} --to listing --series s --every 5"));
        (output.stdout, output.stderr, folder.read("s"))
    });
    let mut kills = 0;
    let mut random = 1u64;
    for ((job, whole), attempt) in jobs.iter().zip(&unbroken_runs).cycle().zip(0..) {
        assert!(attempt < 2000, "the runs end before they can be killed");
        let saving = "--series s --every 5 --checkpoint c --checkpoint-every 0";
        let mut run = Running::start(&folder, &format!("run {job} --to listing {saving}"));
        wait_until(|| length(&folder, "c") > 0);
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
        // Up to 65 ms, and more often short than long.
        let halvings = (random >> 40) & 3;
        sleep(Duration::from_micros((random >> 48) >> halvings));
        run.signal(Signal::SIGKILL);
        if run.0.wait().unwrap().signal().is_some() {
            kills += 1;
        }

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

    fs::remove_file(folder.path("c")).unwrap();
    folder.output("run coords.txt -g 31 --checkpoint c");
    let gzipped = Command::new("gzip")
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
fn version_1_is_read() {
    let folder = Folder::new();
    let job = "run coords.txt -g 99 --every 10 --series written";
    let listing = folder.text(job);
    fs::write(
        folder.path("c"),
        include_bytes!("frozen/origin-v1.checkpoint"),
    )
    .unwrap();
    let mut requeued = folder.parlife(&format!("{job} --checkpoint c"));
    let requeued = requeued.assert().success().stdout(listing);
    requeued.stderr("parlife: going on from generation 99 in c\n");

    let series = include_bytes!("frozen/series-v1.checkpoint");
    folder.output("run gun.rle -g 99 --every 10 --series s");
    let mut resumed = folder.parlife("run -g 300 --series s --to summary");
    assert_eq!(
        succeed(resumed.write_stdin(series)),
        folder.output("run gun.rle -g 300 --every 10 --series whole --to summary")
    );
    assert_eq!(
        folder.read("s").lines().last(),
        folder.read("whole").lines().last()
    );

    // The origin of a soup must stay what it is, or a requeued job would be refused.
    fs::write(
        folder.path("soup"),
        include_bytes!("frozen/soup-v1.checkpoint"),
    )
    .unwrap();
    let soup = "run --soup 0.3 --size 40x30 --seed 7 -g 100";
    let mut requeued = folder.parlife(&format!("{soup} --checkpoint soup"));
    let requeued = requeued.assert().success().stdout(folder.text(soup));
    requeued.stderr("parlife: going on from generation 50 in soup\n");

    // Stopped in the middle of a search. Its hashes are another function's, so it must start again.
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
