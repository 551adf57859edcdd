//! Jobs and outputs that are vast, and the work that judging takes.

use std::io::{self, Read};

use parlife_check::{Blocks, Mistake};
use parlife_core::job::{Action, Observer, Progress};
use parlife_core::{Edges, ErrorKind, Source};

use crate::student::{Bug, Job, run};
use crate::{assign, judge};

const GLIDER: &str = "1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n";

#[derive(Default)]
struct Runs(usize);

impl Observer for Runs {
    fn start(&mut self, _: &Progress<'_>) {
        self.0 += 1;
    }
}

#[test]
fn nothing_is_run_twice_and_seams_out_of_reach_not_at_all() {
    let job = Job::soup(true, (200, 200), 2, 1);
    let mut assignment = assign(&job.text());
    let mut runs_for = |bug| {
        let output = run(&job, bug, (4, 4)).output();
        let mut runs = Runs::default();
        assignment
            .judge_observed(Source::reader(output.as_bytes()), &mut runs)
            .unwrap();
        runs.0
    };
    assert_eq!(runs_for(Bug::None), 0);
    // Three other grids, nineteen rules, sixteen blocks, and little else.
    assert!((38..50).contains(&runs_for(Bug::NoExchange)));
    assert_eq!(runs_for(Bug::NoExchange), 0);
}

#[test]
fn a_vast_sparse_job_has_its_parallel_bugs_named() {
    // A blinker across the middle, whose halves die, and one that is far from any seam.
    let far = "77, 77\n78, 77\n79, 77\n";
    let job = "1000000000000 1000000000000 4\n7, 499999999999\n7, 500000000000\n7, 500000000001\n";
    let mut assignment = assign(&format!("{job}{far}"));
    let verdict = judge(&mut assignment, format!("{far}Deaths: 11\nBirths: 8\n"));
    let blocks = Blocks { across: 1, down: 2 };
    assert_eq!(verdict.mistakes(), [Mistake::NoHaloExchange(blocks)]);
}

#[test]
fn a_job_of_countless_generations_is_judged() {
    let mut assignment = assign(&format!("25 25 1000000000000000000\n{GLIDER}"));
    assert!(judge(&mut assignment, GLIDER).are_cells_right());
    let crashed = judge(&mut assignment, "23, 23\n24, 23\n23, 24\n24, 24\n");
    assert_eq!(crashed.mistakes(), [Mistake::OtherEdges(Edges::Dead)]);
    // Several other rules never settle here, and must be given up.
    assert_eq!(judge(&mut assignment, "3, 3\n9, 9\n").mistakes(), []);
}

#[test]
fn an_endless_output_is_an_error_of_its_own() {
    let mut assignment = assign("3 0\n000\n000\n000\n");
    let endless = Source::reader("000\n".as_bytes().chain(io::repeat(b' ')));
    let error = assignment.judge(endless).err().unwrap();
    assert!(error.cause().contains("over 64 MB"), "{error}");
    assert!(judge(&mut assignment, "000\n000\n000\n").is_right());
}

#[test]
fn a_stop_during_a_mistaken_run_is_not_taken_for_a_verdict() {
    let mut assignment = assign(&Job::soup(true, (40, 40), 50, 1).text());
    let mut stop = |_: &Progress<'_>| Action::Stop;
    let outcome = assignment.judge_observed(Source::reader("0, 0\n".as_bytes()), &mut stop);
    assert_eq!(outcome.err().unwrap().kind(), ErrorKind::Stopped);
}
