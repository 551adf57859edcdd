//! `--series` and `--until-settled`, and runs that jump.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::folder::{Folder, LISTING};

const HEADER: &str = "generation,population,births,deaths,activity\n";

#[test]
fn a_series_has_the_first_generation_every_nth_and_the_last() {
    let folder = Folder::new();
    let series =
        |arguments| folder.text(&format!("run coords.txt --to none --series - {arguments}"));
    assert_eq!(
        series("-g 3"),
        format!("{HEADER}0,5,0,0,0\n1,3,2,4,0\n2,3,2,2,2\n3,3,2,2,0\n")
    );
    assert_eq!(
        series("--every 45"),
        format!("{HEADER}0,5,0,0,0\n45,3,90,92,0\n90,3,90,90,0\n100,3,20,20,0\n")
    );
    assert_eq!(series("-g 0"), format!("{HEADER}0,5,0,0,0\n"));
}

/// Runs a command whose standard output is closed after a few rows, as `| head` would.
fn close_early(folder: &Folder, arguments: &str) {
    let mut run = folder.process(arguments);
    let mut run = run
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    run.stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 1000])
        .unwrap();
    let output = run.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn rows_come_as_the_run_goes_and_a_closed_pipe_ends_it() {
    for others in ["", " --to none", " --report -"] {
        close_early(
            &Folder::new(),
            &format!("run gun.rle -g 1e18 --series -{others}"),
        );
    }
}

#[test]
fn a_closed_pipe_does_not_cost_the_files_that_were_asked_for() {
    let folder = Folder::new();
    // Only a run that no longer counts rows gets this far.
    let job = "run coords.txt -g 1e18";
    close_early(&folder, &format!("{job} --series - -o out"));
    assert_eq!(folder.read("out"), folder.text(job));
    close_early(&folder, &format!("{job} --series - --report report"));
    assert!(folder.read("report").contains("1000000000000000000"));

    let job = "run coords.txt -g 50000";
    close_early(&folder, &format!("{job} --series - --checkpoint saved"));
    assert_eq!(
        folder.text("convert saved"),
        folder.text(&format!("{job} --to rle"))
    );

    let job = "run coords.txt -g 9000 --scale 1 --to gif";
    close_early(&folder, &format!("{job} --series - -o gif"));
    assert!(fs::read(folder.path("gif")).unwrap() == folder.output(job));
}

#[test]
fn a_settled_run_ends_at_its_transient_and_another_at_its_cap() {
    let folder = Folder::new();
    for (cap, end, message, cycle) in [
        (
            3,
            1,
            "settled at generation 1, with period 2",
            json!([1, 2]),
        ),
        (2, 2, "unsettled at generation 2", json!([null, null])),
    ] {
        for extra in ["", " --series series.csv", " --to gif"] {
            let plain = folder.output(&format!(
                "run coords.txt -g {end}{}",
                extra.replace("series.csv", "plain.csv")
            ));
            let mut run = folder.parlife(&format!(
                "run coords.txt -g {cap} --until-settled --report report{extra}"
            ));
            run.assert()
                .success()
                .stdout(plain)
                .stderr(format!("parlife: {message}\n"));
            let report: Value = serde_json::from_str(&folder.read("report")).unwrap();
            assert_eq!(json!([report["transient"], report["period"]]), cycle);
            assert_eq!(report["generations"], end);
        }
        assert_eq!(folder.read("series.csv"), folder.read("plain.csv"));
    }
}

/// A glider has two births and two deaths in each generation.
#[test]
fn a_glider_goes_round_a_torus_for_as_long_as_asked() {
    let folder = Folder::new();
    folder.write(
        "glider.txt",
        "1000 250 1000000000000000000\n1,0\n2,1\n0,2\n1,2\n2,2\n",
    );
    assert_eq!(
        folder.text("run glider.txt"),
        "1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n\
         Simulated 1000000000000000000 cycles on a 1000 x 250 grid\n\
         5 cells alive at end\n\
         Total cell deaths: 2000000000000000000\n\
         Total cell births: 2000000000000000000\n"
    );
}

#[test]
fn what_cannot_be_combined_is_refused() {
    let folder = Folder::new();
    folder.output("run coords.txt --checkpoint plain");
    folder
        .parlife("run coords.txt --until-settled --checkpoint settled")
        .assert()
        .success();
    for (arguments, cause) in [
        (
            "coords.txt --series x -o x",
            "the output and the series are the same file",
        ),
        (
            "coords.txt --series x --checkpoint x",
            "the series and the checkpoint are the same file",
        ),
        ("coords.txt --series x.csv.gz", "leave out .gz"),
        ("coords.txt --checkpoint x -o x.gif", "a gif's frames"),
        ("coords.txt --checkpoint -", "must be a regular file"),
        ("coords.txt --checkpoint missing/x", "cannot write"),
        (
            "coords.txt --checkpoint x --checkpoint-every soon",
            "such as 90s",
        ),
        ("coords.txt --checkpoint-every 1s", "--checkpoint <FILE>"),
        ("plain --rule B36/S23", "cannot be changed"),
        ("plain --edges dead", "cannot be changed"),
        ("plain -g 99", "at generation 100"),
        ("plain --until-settled", "needs the start of the run"),
        ("plain --series gun.rle", "no series to continue"),
        ("settled -g 200", "a cap of 100"),
    ] {
        let message = folder.refusal(&format!("run {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}

#[test]
fn a_report_and_a_checkpoint_named_gz_are_compressed() {
    let folder = Folder::new();
    assert_eq!(
        folder.text("run coords.txt --report report.json.gz --checkpoint saved.gz"),
        LISTING
    );
    let unpacked = |name| {
        let mut bytes = Vec::new();
        let file = fs::File::open(folder.path(name)).unwrap();
        std::io::copy(&mut flate2::read::GzDecoder::new(file), &mut bytes).unwrap();
        bytes
    };
    assert!(
        unpacked("report.json.gz").starts_with(b"{")
            && unpacked("saved.gz").starts_with(b"parlife")
    );
    assert_eq!(folder.text("run saved.gz"), LISTING);
}

#[test]
fn a_glider_that_leaves_the_range_of_coordinates_is_written_with_a_warning() {
    let folder = Folder::new();
    folder.write(
        "far.rle",
        &format!("#CXRLE Pos=0,{}\nbo$2bo$3o!", (1u64 << 60) - 3),
    );
    folder.output("run far.rle -g 4 -o edge.rle");
    let warning = "parlife: cells have moved past 2^60: the result is exact, but only a checkpoint can be read back\n";
    folder
        .parlife("run edge.rle -g 4 -o past.rle --checkpoint saved")
        .assert()
        .success()
        .stderr(warning);
    folder
        .parlife("run saved")
        .assert()
        .success()
        .stdout(folder.read("past.rle"));
}
