//! Ensembles that are stopped, and taken up again by the same command.

use std::fs;
use std::io::read_to_string;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use nix::sys::signal::Signal;

use crate::folder::Folder;
use crate::running::{Running, length, wait_until};

const SOUPS: &str = "ensemble --size 24 --soup 0.5 -g 400";
const COMMENT: &str = "# parlife ensemble --edges wrap -g 400\n";

#[test]
fn finished_rows_outlive_any_signal() {
    let folder = Folder::new();
    folder.write("rows", "old");
    let mut kept = Vec::new();
    for signal in [Signal::SIGTERM, Signal::SIGKILL, Signal::SIGHUP] {
        let mut command = folder.process(&format!("{SOUPS} --seeds 1..1e15 -o rows"));
        let mut run = Running::of(command.stderr(Stdio::piped()));
        wait_until(|| length(&folder, "rows.partial") > kept.len() as u64 + 1000);
        run.signal(signal);
        assert_eq!(run.0.wait().unwrap().signal(), Some(signal as i32));
        let said = read_to_string(run.0.stderr.take().unwrap()).unwrap();
        assert_eq!(said.contains("going on after"), !kept.is_empty(), "{said}");
        assert_eq!(
            said.contains("stopped"),
            signal != Signal::SIGKILL,
            "{said}"
        );

        let now = fs::read(folder.path("rows.partial")).unwrap();
        assert!(now.starts_with(&kept));
        kept = now;
        assert_eq!(folder.read("rows"), "old");
    }
    let last = kept.iter().filter(|&&byte| byte == b'\n').count() + 100;
    let job = format!("{SOUPS} --seeds 1..{last}");
    let whole = folder.parlife(&job).unwrap();
    let resumed = folder.parlife(&format!("{job} -o rows")).unwrap();
    assert!(folder.read("rows").as_bytes() == whole.stdout);
    assert!(resumed.stderr.ends_with(&whole.stderr));
    assert!(!folder.path("rows.partial").exists());
}

/// The partial files here are made by hand, because later releases have to go on from them.
#[test]
fn kept_rows_are_not_run_again_wherever_they_were_cut() {
    let folder = Folder::new();
    let job = format!("{SOUPS} --soup 0.3 --seeds 1..3");
    let whole = folder.parlife(&job).unwrap();
    let rows = String::from_utf8(whole.stdout).unwrap();
    assert!(rows.contains("true") && rows.contains("false"), "{rows}");
    let partial = format!("{COMMENT}{rows}");
    for cut in (0..partial.len()).step_by(13).chain([partial.len()]) {
        for lost in ["", "\0\0\0\n"] {
            folder.write("rows.partial", &format!("{}{lost}", &partial[..cut]));
            let resumed = folder.parlife(&format!("{job} -o rows")).unwrap();
            assert_eq!(folder.read("rows"), rows, "{cut}");
            assert!(resumed.stderr.ends_with(&whole.stderr), "{cut}");
        }
    }

    // No run would give this row.
    let first = "rule,width,height,density,seed,settled,transient,period,population\n\
        B3/S23,24,24,0.5,1,true,7,7,7\n";
    folder.write("rows.gz.partial", &format!("{COMMENT}{first}"));
    folder.parlife(&format!("{job} -o rows.gz")).unwrap();
    let packed = fs::File::open(folder.path("rows.gz")).unwrap();
    let unpacked = read_to_string(flate2::read::GzDecoder::new(packed)).unwrap();
    assert_eq!(
        unpacked,
        first.to_owned() + rows.splitn(3, '\n').last().unwrap()
    );
}

#[test]
fn another_ensembles_rows_are_refused_and_stay() {
    let folder = Folder::new();
    let rows = folder.parlife(&format!("{SOUPS} --seeds 1..5")).unwrap();
    let partial = COMMENT.to_owned() + str::from_utf8(&rows.stdout).unwrap();
    folder.write("rows.partial", &partial);
    for (arguments, cause) in [
        ("--size 24 --soup 0.5 -g 401 --seeds 1..9", "this cap"),
        ("--size 24 --soup 0.5 -g 40 --seeds 1..9", "this cap"),
        (
            "--size 24 --soup 0.5 -g 400 --seeds 1..9 --edges dead",
            "these edges",
        ),
        ("--size 25 --soup 0.5 -g 400 --seeds 1..9", "line 3 is not"),
        ("--size 24 --soup 0.55 -g 400 --seeds 1..9", "line 3 is not"),
        ("--size 24 --soup 0.5 -g 400 --seeds 2..9", "line 3 is not"),
        (
            "--size 24 --soup 0.5 -g 400 --seeds 1..9 --rule B36/S23",
            "line 3 is not",
        ),
        ("--size 24 --soup 0.5 -g 400 --seeds 1..4", "line 7 is not"),
    ] {
        let message = folder.refusal(&format!("ensemble {arguments} -o rows"));
        assert!(message.contains(cause), "{arguments}: {message}");
        assert_eq!(folder.read("rows.partial"), partial);
    }
}

#[test]
fn two_ensembles_cannot_write_one_file_at_once() {
    let folder = Folder::new();
    let job = format!("{SOUPS} --seeds 1..1e15 -o rows");
    let _first = Running::start(&folder, &job);
    wait_until(|| length(&folder, "rows.partial") > 0);
    assert!(folder.refusal(&job).contains("another process is writing"));
}

#[test]
fn the_longest_name_has_a_partial_file_too() {
    let folder = Folder::new();
    let name = "r".repeat(255);
    let before = folder.names().len();
    folder.parlife(&format!("{SOUPS} -o {name}")).unwrap();
    assert_eq!(folder.read(&name).lines().count(), 2);
    assert_eq!(folder.names().len(), before + 1);
}
