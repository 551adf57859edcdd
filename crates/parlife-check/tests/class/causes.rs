//! Each bug gets its own name.

use parlife_check::{Blocks, Mistake, Terms};
use parlife_core::{Edges, Format, Input, Rule};

use crate::student::{Bug, Job, run, run_sparse};
use crate::{assign, assign_with, jobs, judge};

/// A bug, the ranks across and down that it is run on, and what it should be called.
type Faulty = (Bug, (usize, usize), Mistake);

fn faulty_programs(wraps: bool, height: u64) -> Vec<Faulty> {
    let other_edges = if wraps { Edges::Dead } else { Edges::Wrap };
    let mut programs = vec![
        (Bug::OtherEdges, (1, 1), Mistake::OtherEdges(other_edges)),
        (Bug::WrapsOnlyX, (1, 4), Mistake::WrapsOnlyLeftAndRight),
        (Bug::WrapsOnlyY, (2, 2), Mistake::WrapsOnlyTopAndBottom),
        (
            Bug::WrapsWithoutCorners,
            (1, 1),
            Mistake::WrapsWithoutCorners,
        ),
        (Bug::InPlace, (1, 1), Mistake::UpdatedInPlace),
        (Bug::InPlaceByColumns, (1, 1), Mistake::UpdatedInPlace),
        (Bug::CountsItself, (1, 2), Mistake::CountsItself),
        (Bug::ResetsTotals, (1, 3), Mistake::LastGenerationTotals),
        (Bug::NeverSwaps, (1, 1), Mistake::NeverAdvanced),
    ];
    for down in [4, 7] {
        let rows = height % down;
        programs.push((
            Bug::DropsRemainder,
            (1, down as usize),
            Mistake::RemainderDropped { rows },
        ));
    }
    for (across, down) in [(1, 2), (1, 5), (1, 16), (3, 1), (2, 2), (2, 3), (4, 4)] {
        let blocks = Blocks { across, down };
        let rank = 0;
        let mut add =
            |bug, mistake| programs.push((bug, (across as usize, down as usize), mistake));
        add(Bug::NoExchange, Mistake::NoHaloExchange(blocks));
        if down == 16 {
            // Rank 0 may have as many rows among 15.
            continue;
        }
        add(
            Bug::OnlyRankZeroPrints,
            Mistake::OnlyOneRank { rank, blocks },
        );
        add(
            Bug::PrintsLocalCoordinates,
            Mistake::LocalCoordinates(blocks),
        );
        add(Bug::NoReduction, Mistake::OneRankTotals { rank, blocks });
        if wraps {
            add(Bug::ExchangesWithItself, Mistake::NoHaloExchange(blocks));
        }
        if across > 1 && down > 1 || wraps && down == 5 {
            add(Bug::NoCorners, Mistake::HalosWithoutCorners(blocks));
        }
    }
    for count in 0..=8 {
        let rule = Rule::from_masks(0b1000, 0b1100 ^ 1 << count);
        programs.push((
            Bug::WrongCount(true, count),
            (1, 1),
            Mistake::OtherRule(rule),
        ));
        let rule = Rule::from_masks(0b1000 ^ 1 << count, 0b1100);
        programs.push((
            Bug::WrongCount(false, count),
            (1, 1),
            Mistake::OtherRule(rule),
        ));
    }
    programs
}

#[test]
fn the_test_set_exposes_every_bug_under_its_own_name() {
    for format in [Format::Coords, Format::Matrix] {
        let wraps = format == Format::Coords;
        let mut unexposed = faulty_programs(wraps, 47);
        for listed in jobs::jobs(format).unwrap() {
            let mut assignment = assign(&listed.text(format));
            let (width, height) = listed.size;
            if listed.name == "vast-and-sparse" {
                let output = |ranks| run_sparse(width, listed.generations, &listed.cells, ranks);
                assert!(judge(&mut assignment, output(1)).is_right());
                let halves = Mistake::NoHaloExchange(Blocks { across: 1, down: 2 });
                assert_eq!(judge(&mut assignment, output(2)).mistakes(), [halves]);
                continue;
            }
            let mut job = Job {
                wraps,
                generations: listed.generations as usize,
                cells: vec![vec![false; width as usize]; height as usize],
            };
            for (x, y) in listed.cells {
                job.cells[y as usize][x as usize] = true;
            }
            let right = judge(&mut assignment, run(&job, Bug::None, (2, 4)).output());
            assert!(right.is_right(), "{}", right.describe(listed.aim));
            unexposed.retain(|&(bug, ranks, mistake)| {
                let verdict = judge(&mut assignment, run(&job, bug, ranks).output());
                verdict.mistakes() != [mistake]
            });
        }
        assert_eq!(unexposed, [], "{format}");
    }
}

#[test]
fn every_bug_is_named_on_one_busy_job() {
    // Rows of several words, and sides that no number of ranks divides.
    for job in [
        Job::soup(true, (131, 71), 30, 1),
        Job::soup(false, (71, 71), 30, 1),
    ] {
        let mut assignment = assign(&job.text());
        for (bug, ranks, mistake) in faulty_programs(job.wraps, 71) {
            let verdict = judge(&mut assignment, run(&job, bug, ranks).output());
            let has_died_out = bug == Bug::WrongCount(false, 3);
            assert!(
                verdict.mistakes() == [mistake] || has_died_out && !verdict.is_right(),
                "{bug:?} on {ranks:?}: {}",
                verdict.describe("it")
            );
        }
    }
}

#[test]
fn a_summary_alone_can_show_a_bug() {
    let job = Job::soup(true, (40, 30), 20, 2);
    let terms = Terms {
        format: Some(Format::Summary),
        ..Terms::default()
    };
    let mut assignment = assign_with(Input::text(&job.text()), terms);
    let blocks = Blocks { across: 1, down: 3 };
    for (bug, mistake) in [
        (Bug::NoExchange, Mistake::NoHaloExchange(blocks)),
        (Bug::NoReduction, Mistake::OneRankTotals { rank: 0, blocks }),
    ] {
        let listing = run(&job, bug, (1, 3)).listing();
        let summary = &listing[listing.find("Simulated").unwrap()..];
        assert_eq!(judge(&mut assignment, summary).mistakes(), [mistake]);
    }
}

#[test]
fn dropped_rows_may_be_printed_as_they_were_or_only_go_unprinted() {
    let job = Job::soup(false, (23, 23), 9, 3);
    let mut assignment = assign(&job.text());
    let start = run(&job, Bug::NeverSwaps, (1, 1)).rows();
    let right = run(&job, Bug::None, (1, 1)).rows();
    let kept = 20 * "01234567890123456789012\n".len();
    let untouched = run(&job, Bug::DropsRemainder, (1, 4)).rows() + &start[kept..];
    for output in [&untouched, &right[..kept]] {
        assert_eq!(
            judge(&mut assignment, output).cause(),
            "The remainder rows are dropped: 23 rows among 4, 5 or 10 ranks leave 3 over."
        );
    }
}

#[test]
fn a_cause_needs_every_cell() {
    let job = Job::soup(true, (37, 29), 12, 4);
    let mut assignment = assign(&job.text());
    for (bug, ranks, _) in faulty_programs(true, 29) {
        let mut finished = run(&job, bug, ranks);
        finished.cells[0][1] ^= true;
        let verdict = judge(&mut assignment, finished.output());
        let is_hidden = bug == Bug::PrintsLocalCoordinates;
        assert!(
            verdict.mistakes().is_empty() || is_hidden,
            "{bug:?}: {}",
            verdict.cause()
        );
    }
}

#[test]
fn a_rule_that_does_not_count_has_the_causes_that_apply() {
    // Each cell takes the state of the one above and to its left.
    let drift = Rule::from_fn(|cells| cells & 0o400 != 0);
    let job = Input::text("8 8 2\n3, 3\n3, 1\n1, 3\n").rule(Some(drift));
    let mut assignment = assign_with(job, Terms::default());
    assert!(judge(&mut assignment, "5, 5\n5, 3\n3, 5\n").are_cells_right());
    let blocks = Blocks { across: 2, down: 2 };
    let verdict = judge(&mut assignment, "5, 3\n3, 5\n");
    assert_eq!(verdict.mistakes(), [Mistake::HalosWithoutCorners(blocks)]);
}
