//! `parlife ensemble`.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::Value;

use crate::folder::Folder;

const HEADER: &str = "rule,width,height,density,seed,settled,transient,period,population";

impl Folder {
    /// The rows and the table of means.
    fn ensemble(&self, arguments: &str) -> [String; 2] {
        let run = self
            .parlife(&format!("ensemble {arguments}"))
            .assert()
            .success();
        let output = run.get_output();
        let text = |bytes| str::from_utf8(bytes).unwrap().to_owned();
        [text(&output.stdout), text(&output.stderr)]
    }
}

#[test]
fn each_row_is_what_run_gives() {
    let folder = Folder::new();
    for edges in ["wrap", "dead"] {
        let shared = format!("--edges {edges} -g 200");
        let [rows, _] = folder.ensemble(&format!(
            "--size 20x21 --soup 0.3 --rule B3/S23,B36/S23 --seeds 1..4 {shared}"
        ));
        let mut expected = format!("{HEADER}\n");
        for (rule, seed) in ["B3/S23", "B36/S23"]
            .iter()
            .flat_map(|rule| (1..=4).map(move |seed| (rule, seed)))
        {
            let soup = format!("--size 20x21 --soup 0.3 --rule {rule} --seed {seed} {shared}");
            let run = folder
                .parlife(&format!("run {soup} --until-settled --to none --report -"))
                .unwrap();
            let report: Value = serde_json::from_slice(&run.stdout).unwrap();
            let [transient, period, population] = ["transient", "period", "population"]
                .map(|field| report[field].to_string().replace("null", ""));
            let settled = !period.is_empty();
            expected +=
                &format!("{rule},20,21,0.3,{seed},{settled},{transient},{period},{population}\n");
        }
        assert_eq!(rows, expected);
        assert!(rows.contains("true") && rows.contains("false"), "{rows}");
    }
}

#[test]
fn the_means_are_those_of_the_settled_rows() {
    let [rows, means] =
        Folder::new().ensemble("--size 20 --soup 0.4 --soup 0 --seeds 1..100 -g 300");
    let settled = rows
        .lines()
        .filter(|row| row.contains(",0.4,") && row.contains("true"));
    let densities: Vec<_> = settled
        .map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap() / 400.0)
        .collect();
    let count = densities.len() as f64;
    let mean = densities.iter().sum::<f64>() / count;
    let variance = densities
        .iter()
        .map(|density| (density - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0);
    let error = (variance / count).sqrt();

    let lines: Vec<_> = means
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(
        lines[0],
        "rule size soup runs unsettled final density transient"
    );
    let expected = format!(
        "B3/S23 20x20 0.4 100 {} {mean:.4} ± {error:.4} ",
        100.0 - count
    );
    assert!(
        count < 100.0 && lines[1].starts_with(&expected),
        "{expected}\n{means}"
    );
    assert_eq!(lines[2..], ["B3/S23 20x20 0 100 0 0 ± 0 0 ± 0"]);
}

#[test]
fn a_file_has_the_same_bytes_on_any_threads() {
    let folder = Folder::new();
    let job = "--size 9,12 --soup 0.5 --seeds 1..1e4 -g 1e6";
    let [rows, means] = folder.ensemble(job);
    assert_eq!(
        folder.ensemble(&format!("{job} -t 3 -o rows.csv")),
        [String::new(), means]
    );
    assert_eq!(folder.read("rows.csv"), rows);

    let [one, five] = [1, 5].map(|threads| {
        folder.ensemble(&format!("{job} -t {threads} -o rows.csv.gz"));
        std::fs::read(folder.path("rows.csv.gz")).unwrap()
    });
    assert!(one == five);
    assert!(std::io::read_to_string(flate2::read::GzDecoder::new(&one[..])).unwrap() == rows);
}

#[test]
fn rows_stream_and_a_closed_pipe_ends_the_ensemble_quietly() {
    let folder = Folder::new();
    let mut command = folder.process("ensemble --size 64 --soup 0.5 --seeds 1..1e18 -g 1e6");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let second = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .nth(1)
        .unwrap()
        .unwrap();
    assert!(second.starts_with("B3/S23,64,64,0.5,1,true,"), "{second}");
    let mut message = String::new();
    child
        .stderr
        .take()
        .unwrap()
        .read_to_string(&mut message)
        .unwrap();
    assert_eq!((child.wait().unwrap().code(), &*message), (Some(0), ""));
}

#[test]
fn a_bad_request_is_refused_before_any_row() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("--size 8 --soup 0.5", "--generations"),
        (
            "--size 8 --soup 0.5,1.5 -g 9",
            "the density must be from 0 to 1, not 1.5",
        ),
        (
            "--size 8,2e18 --soup 0.5 -g 9",
            "the width is above the limit",
        ),
        ("--size 8,1e9 --soup 0.5 -g 9", "parlife: not enough memory"),
        (
            "--size 8,1e9 --soup 0.5 -g 9 -o rows.csv.gz",
            "parlife: not enough memory",
        ),
        (
            "--size 8 --soup 0.5 -g 9 --seeds 5..4",
            "the first seed is above the last",
        ),
        ("--size 8 --soup 0.5 -g 9 --seeds 5..", "such as 1..1000"),
        (
            "--size 8,9 --soup 0.5 -g 9 --seeds 0..18446744073709551615",
            "the number of runs is above",
        ),
        (
            "--size 8 --soup 0.5 -g 9 -o missing/rows.csv",
            "cannot write",
        ),
    ] {
        let message = folder.refusal(&format!("ensemble {arguments}"));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}
