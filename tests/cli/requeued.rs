//! Commands with `--checkpoint` that are run again, as a batch system does when it requeues a job.

use std::fs;

use nix::sys::signal::Signal;

use crate::folder::{Folder, GUN, fail, succeed};
use crate::running::{CHAOTIC_SOUP, Running, generation, length, wait_until};

impl Folder {
    /// The standard output of a command that goes on from `generation` in the checkpoint `c`.
    fn go_on(&self, line: &str, generation: u64) -> String {
        let run = self.shell(line).assert().success();
        let said = String::from_utf8_lossy(&run.get_output().stderr);
        let notice = format!("parlife: going on from generation {generation} in c\n");
        assert!(said.starts_with(&notice), "{line}: {said}");
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    }

    /// The message of a command that is refused, and changes no file.
    fn refusal_that_keeps_all(&self, arguments: &str) -> String {
        let contents = || -> Vec<_> { self.names().iter().flat_map(fs::read).collect() };
        let before = contents();
        let message = self.refusal(arguments);
        assert!(contents() == before, "{arguments}");
        message
    }
}

#[test]
fn the_same_command_goes_on_however_the_last_one_ended() {
    let folder = Folder::new();
    let files = "--series s --every 7 --checkpoint c --checkpoint-every 0";
    let mut reached = 0;
    for signal in [Signal::SIGTERM, Signal::SIGKILL, Signal::SIGHUP] {
        let mut run = Running::start(&folder, &format!("run {CHAOTIC_SOUP} -g 1e15 {files}"));
        wait_until(|| length(&folder, "c") > 0);
        wait_until(|| {
            let now = generation(&folder, "c");
            assert!(now >= reached, "the run began again");
            now > reached
        });
        run.signal(signal);
        run.0.wait().unwrap();
        reached = generation(&folder, "c");
    }
    let job = format!("run {CHAOTIC_SOUP} -g {}", reached + 100);
    let whole = folder.text(&format!("{job} --series whole --every 7"));
    // The second time, nothing is left to do but to write the result.
    for from in [reached, reached + 100] {
        assert_eq!(
            folder.go_on(&format!("$parlife {job} {files}"), from),
            whole
        );
        assert!(folder.read("s") == folder.read("whole"));
    }
}

#[test]
fn a_job_is_known_by_its_content_and_not_by_its_name() {
    let folder = Folder::new();
    folder.output("run gun.rle -g 10 --checkpoint c");
    folder.write("renamed", GUN);
    let lines = [
        "$parlife run renamed",
        "$parlife run renamed --from rle --rule B3/S23",
        "cat gun.rle | $parlife run",
        "gzip < gun.rle | $parlife run",
    ];
    for (line, from) in lines.into_iter().zip((10..).step_by(10)) {
        let end = format!("-g {} --to summary", from + 10);
        assert_eq!(
            folder.go_on(&format!("{line} {end} --checkpoint c"), from),
            folder.text(&format!("run gun.rle {end}"))
        );
    }
}

#[test]
fn another_jobs_checkpoint_and_series_stay() {
    let folder = Folder::new();
    folder.output("run --soup 0.5 --size 40 -g 50 --series s --checkpoint soup");
    folder.output("run gun.rle -g 50 --series t --checkpoint gun");
    // The last cell moves, far from the header.
    let long = format!("900 900 50\n{}", "1, 1\n".repeat(100_000));
    folder.write("long", &format!("{long}2, 1\n"));
    folder.output("run long --checkpoint listed");
    folder.write("long", &format!("{long}2, 2\n"));
    let soup = "-g 90 --series s --checkpoint soup --soup";
    for (arguments, difference) in [
        (format!("{soup} 0.5 --size 41"), "different grid"),
        (
            format!("{soup} 0.5 --size 40 --edges dead"),
            "different grid",
        ),
        (
            format!("{soup} 0.5 --size 40 --rule B36/S23"),
            "rule B3/S23",
        ),
        (format!("{soup} 0.5 --size 40 --seed 1"), "different input"),
        (format!("{soup} 0.51 --size 40"), "different input"),
        (format!("{soup} 0.5 --size 40 --until-settled"), "settles"),
        ("long --checkpoint listed".into(), "different input"),
        ("gun --series t --checkpoint soup".into(), "different grid"),
    ] {
        let message = folder.refusal_that_keeps_all(&format!("run {arguments}"));
        assert!(message.contains(": it holds another job"), "{message}");
        assert!(message.contains(difference), "{arguments}: {message}");
    }
}

#[test]
fn a_file_that_is_no_sound_checkpoint_stays_unless_it_is_empty() {
    let folder = Folder::new();
    let job = "run gun.rle -g 50 --checkpoint";
    let message = folder.refusal_that_keeps_all(&format!("{job} coords.txt"));
    assert!(message.contains("not a checkpoint"), "{message}");

    folder.write("c", "");
    folder.output(&format!("{job} c"));
    let saved = fs::read(folder.path("c")).unwrap();
    for cut in [40, saved.len() - 1] {
        fs::write(folder.path("c"), &saved[..cut]).unwrap();
        let message = folder.refusal_that_keeps_all(&format!("{job} c"));
        assert!(
            message.contains("c: the checkpoint is damaged"),
            "{message}"
        );
    }
}

#[test]
fn going_on_gives_the_whole_series_or_is_refused() {
    let folder = Folder::new();
    folder.output("run gun.rle -g 50 --series s --every 10 --checkpoint c");
    folder.output("run gun.rle -g 50 --checkpoint plain");
    for (arguments, cause) in [
        ("-g 90 --checkpoint c", "give --series again"),
        ("-g 90 --checkpoint c --series s", "with --every 10"),
        ("-g 90 --checkpoint c --series new --every 10", "wrote rows"),
        ("-g 90 --checkpoint plain --series new", "wrote no series"),
        (
            "-g 40 --checkpoint plain",
            "plain: the checkpoint is at generation 50",
        ),
    ] {
        let message = folder.refusal_that_keeps_all(&format!("run gun.rle {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn a_search_goes_on_too() {
    let folder = Folder::new();
    let job = "run --soup 0.4 --size 150 -g 1e5 --until-settled --to listing";
    let whole = folder.parlife(&format!("{job} --series whole")).unwrap();
    let job = format!("{job} --series s --checkpoint c --checkpoint-every 0");
    for _ in 0..20 {
        let saved = fs::read(folder.path("c")).ok();
        let mut run = Running::start(&folder, &job);
        wait_until(|| {
            fs::read(folder.path("c")).ok() != saved || run.0.try_wait().unwrap().is_some()
        });
    }
    let last = folder.parlife(&job).unwrap();
    assert!(last.stdout == whole.stdout && last.stderr.ends_with(&whole.stderr));
    assert!(folder.read("s") == folder.read("whole"));
}

#[test]
fn of_two_checkpoints_of_one_job_the_further_is_resumed() {
    let folder = Folder::new();
    let whole = |generations| folder.text(&format!("run gun.rle -g {generations}"));
    folder.output("run gun.rle -g 10 --checkpoint b");
    folder.output("run b -g 20 --checkpoint c");
    assert_eq!(
        folder.go_on("$parlife run b -g 30 --checkpoint c", 20),
        whole(30)
    );
    assert_eq!(folder.text("run c -g 40 --checkpoint b"), whole(40));
    assert_eq!(
        folder.go_on("$parlife run gun.rle -g 50 --checkpoint c", 30),
        whole(50)
    );
}

#[test]
fn a_checkpoint_without_an_origin_goes_on_only_from_itself() {
    let folder = Folder::new();
    let old = include_bytes!("frozen/series-v1.checkpoint");
    fs::write(folder.path("old"), old).unwrap();
    let requeued = "run gun.rle -g 200 --every 10 --series s --checkpoint old";
    let message = folder.refusal_that_keeps_all(requeued);
    assert!(message.contains("resumes only as the input"), "{message}");

    let whole = |generations| folder.text(&format!("run gun.rle -g {generations}"));
    folder.output("run old -g 150 --series s --checkpoint c");
    let again = "$parlife run old -g 200 --series s --checkpoint c";
    assert_eq!(folder.go_on(again, 150), whole(200));

    let mut piped = folder.parlife("run -g 300 --series t --checkpoint old");
    assert_eq!(succeed(piped.write_stdin(old)), whole(300).as_bytes());
    let mut other = folder.parlife("run --checkpoint c");
    let message = fail(other.write_stdin(include_bytes!("frozen/search-v1.checkpoint")));
    assert!(message.contains("another job"), "{message}");
}

#[test]
fn a_run_that_ran_out_of_memory_goes_on_with_more() {
    // Under this rule three cells grow into a spreading storm.
    for options in ["", "--every 7", "--until-settled"] {
        let folder = Folder::new();
        folder.write("storm", "OO\nO.\n");
        let job = format!("$parlife run storm --rule B2/S -g 2500 --to summary {options}");
        let again = format!("{job} --series s --checkpoint c");
        let message = fail(&mut folder.shell(&format!("{again} --max-memory 2MB")));
        let reached = generation(&folder, "c");
        let saved = format!("parlife: stopped and saved at generation {reached}\n");
        assert!(reached > 100 && message.starts_with(&saved), "{message}");
        assert!(message.contains("not enough memory"), "{message}");

        let whole = folder.shell(&format!("{job} --series whole")).unwrap();
        assert_eq!(folder.go_on(&again, reached).as_bytes(), whole.stdout);
        assert!(folder.read("s") == folder.read("whole"), "{options}");
    }
}
