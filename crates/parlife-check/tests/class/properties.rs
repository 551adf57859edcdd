//! No right output is called wrong, and no wrong one right.

use parlife_check::{Assignment, Terms};
use parlife_core::{Format, Input};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::student::{Bug, Finished, Job, digits, run};
use crate::{assign_with, judge};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn assignment(job: &Job) -> Assignment {
    let format = if job.wraps {
        Format::Coords
    } else {
        Format::Matrix
    };
    assign_with(
        Input::text(&job.text()).format(Some(format)),
        Terms::default(),
    )
}

fn job(least_side: usize) -> impl Strategy<Value = Job> {
    let widths = prop_oneof![4 => least_side..20, 1 => 62..68usize];
    (
        any::<bool>(),
        widths,
        least_side..14,
        0..8usize,
        any::<u64>(),
    )
        .prop_map(|(wraps, width, height, generations, seed)| {
            let size = if wraps {
                (width, height)
            } else {
                (height, height)
            };
            Job::soup(wraps, size, generations, seed)
        })
}

/// One of the ways in which programs print their result.
#[derive(Clone, Debug)]
struct Style {
    cell: &'static str,
    symbols: [&'static str; 2],
    title: &'static str,
    timing: &'static str,
    line_end: &'static str,
}

fn style() -> impl Strategy<Value = Style> {
    let cells = &[
        "X, Y",
        "X Y",
        "(X,Y)",
        "Alive: X, Y",
        "Cell at X, Y is alive",
        "x = X, y = Y",
    ];
    let symbols = &[
        ["0", "1"],
        ["0 ", "1 "],
        [".", "X"],
        ["-", "#"],
        [". ", "* "],
        ["·", "█"],
    ];
    let titles = &["", "Final state:\n", "Life on 4 ranks\n\n"];
    let timings = &[
        "",
        "0.52\n",
        "1.5e-3\n",
        "0.25s\n",
        "Time: 3 ms\n",
        "274\n",
        "0:00:01.25\n",
        "0m1.250s\n",
    ];
    (
        select(cells),
        select(symbols),
        select(titles),
        select(timings),
        select(&["\n", "\r\n"]),
    )
        .prop_map(|(cell, symbols, title, timing, line_end)| Style {
            cell,
            symbols,
            title,
            timing,
            line_end,
        })
}

impl Style {
    fn print(&self, output: &str, is_listing: bool) -> String {
        let line = |line: &str| match line.split_once(", ") {
            Some((x, y)) => self.cell.replace('X', x).replace('Y', y),
            None if is_listing => line.into(),
            None => line
                .chars()
                .map(|digit| self.symbols[usize::from(digit == '1')])
                .collect(),
        };
        let lines: String = output.lines().map(|text| line(text) + "\n").collect();
        [self.title, &lines, self.timing]
            .concat()
            .replace('\n', self.line_end)
    }
}

proptest! {
    #![proptest_config(config(1200))]

    #[test]
    fn a_right_output_is_right_in_any_style(job in job(1), style in style()) {
        let output = style.print(&run(&job, Bug::None, (2, 3)).output(), job.wraps);
        let verdict = judge(&mut assignment(&job), &output);
        prop_assert!(verdict.is_right(), "{output}{}", verdict.describe("it"));
    }
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn one_wrong_cell_is_found_in_any_style(job in job(1), style in style(), [x, y]: [Index; 2]) {
        let mut finished = run(&job, Bug::None, (1, 1));
        let row = y.get_mut(&mut finished.cells);
        let cell = x.get_mut(row);
        *cell ^= true;
        let is_extra = u64::from(*cell);
        let verdict = judge(&mut assignment(&job), style.print(&finished.output(), job.wraps));
        prop_assert!(!verdict.is_right());
        prop_assert_eq!((verdict.missing(), verdict.extra()), (1 - is_extra, is_extra));
    }

    #[test]
    fn a_line_that_is_lost_or_repeated_is_found(job in job(3), style in style(), line: Index, times in select(&[0, 2])) {
        let right = run(&job, Bug::None, (1, 1)).output();
        let mut lines: Vec<_> = right.lines().map(|line| format!("{line}\n")).collect();
        let line = line.get_mut(&mut lines);
        // A statistic may be given twice.
        *line = line.repeat(if line.contains(char::is_alphabetic) { 0 } else { times });
        let verdict = judge(&mut assignment(&job), style.print(&lines.concat(), job.wraps));
        prop_assert!(!verdict.is_right());
    }

    #[test]
    fn a_faulty_program_is_right_only_when_its_bug_does_not_show(
        job in job(4),
        bug in select(&[Bug::NoExchange, Bug::NoCorners, Bug::InPlace, Bug::InPlaceByColumns, Bug::WrapsOnlyY]),
        across in 1..4usize,
        down in 2..5usize,
    ) {
        let ranks = if matches!(bug, Bug::InPlace | Bug::InPlaceByColumns) { (1, 1) } else { (across, down) };
        let (right, faulty) = (run(&job, Bug::None, (1, 1)), run(&job, bug, ranks));
        let verdict = judge(&mut assignment(&job), faulty.output());
        let text = |finished: &Finished| {
            let mut lines: Vec<_> = finished.output().lines().map(String::from).collect();
            lines.sort();
            (digits(&finished.cells), lines)
        };
        prop_assert_eq!(verdict.is_right(), text(&right) == text(&faulty));
        // On a grid so small, a simpler mistake may give the same.
        let shows = right.cells != faulty.cells && faulty.cells.concat().contains(&true);
        prop_assert!(!shows || !verdict.mistakes().is_empty(), "{}", verdict.describe("it"));
    }
}
