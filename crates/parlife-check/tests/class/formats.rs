//! The forms that an output may take.

use parlife_check::{Mark, Terms};
use parlife_core::{Destination, Format, Input, Output, Settings, Simulation};

use crate::student::{Bug, Job, run};
use crate::{assign, assign_with, judge};

const BLINKER: &str = "200 200 2\n3, 100\n4, 100\n5, 100\n";
const SUMMARY: &str = "Simulated 2 cycles on a 200 x 200 grid\nAlive: 3\nDeaths: 4\nBirths: 4\n";

fn written(life: &Simulation, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    let output = Output::new(Destination::writer(&mut bytes)).format(Some(format));
    output.write(life).unwrap();
    bytes
}

#[test]
fn every_format_that_is_read_is_judged() {
    use Format::*;

    let matrix = Job::soup(false, (21, 21), 0, 1).text();
    let coords = Job::soup(true, (70, 9), 0, 1).text();
    let on_the_plane = "!Acorn\n.O\n...O\nOO..OOO\n";
    for (job, formats) in [
        (
            &*matrix,
            &[
                Rows, Matrix, Pairs, Rle, Life105, Life106, Npy, Pbm, Pgm, Cells,
            ][..],
        ),
        (&*coords, &[Rows, Coords, Rle, Npy, Pgm]),
        (on_the_plane, &[Pairs, Rle, Cells, Life105, Life106]),
    ] {
        let terms = Terms {
            generations: Some(7),
            ..Terms::default()
        };
        let mut assignment = assign_with(Input::text(job), terms);
        let mut life = Input::text(job).load(&Settings::default()).unwrap();
        for generations in [6, 1] {
            life.advance(generations).unwrap();
            for &format in formats {
                let verdict = judge(&mut assignment, written(&life, format));
                let text = verdict.describe(format.name());
                assert_eq!(verdict.is_right(), life.generation() == 7, "{text}");
                assert!(!text.contains("at fault"), "{text}");
            }
        }
    }
}

#[test]
fn a_drawing_on_the_grid_must_be_in_its_place() {
    let mut assignment = assign("5 1\n00000\n00000\n01110\n00000\n00000\n");
    for (output, is_right) in [
        (".....\n..X..\n..X..\n..X..\n.....\n", true),
        ("5 5\n00000\n00X00\n00X00\n00X00\n00000\n", true),
        (".\n..O\n..O\n..O\n", true),
        ("X....\nX....\nX....\n.....\n.....\n", false),
        (".....\n..X..\n..X..\n..X..\n", false),
        ("XXXXX\nXX.XX\nXX.XX\nXX.XX\nXXXXX\n", false),
        (
            "P2 5 4 1\n0 0 0 0 0\n0 0 1 0 0\n0 0 1 0 0\n0 0 1 0 0\n",
            false,
        ),
    ] {
        let verdict = judge(&mut assignment, output);
        assert_eq!(verdict.is_right(), is_right, "{}", verdict.describe(output));
    }
    let doubtful = judge(&mut assignment, "OOOOO\nOOXOO\nOOXOO\nOOXOO\nOOOOO\n");
    assert!(doubtful.cause().contains("Draw the dead ones as '.'"));
}

#[test]
fn cells_in_words_are_told_from_statistics_and_echoes() {
    let mut assignment = assign(BLINKER);
    for cells in [
        "Alive: 3,100\nAlive: 4,100\nAlive: 5,100\n",
        "Cell at 4, 100 is alive\n3, 100\n4, 100\n5, 100\n",
        "Alive: 1,200\nAlive: 1,100\n3, 100\n4, 100\n5, 100\n",
        "3\n3, 100\n4, 100\n5, 100\n",
        "```\n3.0 1.0e+02\n4.0 100.0\n5, 100\n```\n",
    ] {
        let verdict = judge(&mut assignment, format!("{cells}{SUMMARY}"));
        assert!(verdict.is_right(), "{}", verdict.describe(cells));
    }
    for cells in [
        "Cell 3, 100 is alive\nCell 4, 100 is alive\nCell 5, 100 is dead\n",
        "3, 100\n4, 100\n5, 100\nAlive: 0, 0\n",
        "3, 100\n7\n4, 100\n5, 100\n",
    ] {
        assert!(!judge(&mut assignment, format!("{cells}{SUMMARY}")).is_right());
    }
}

#[test]
fn only_a_coords_job_asks_for_statistics() {
    for (wraps, is_right) in [(true, false), (false, true)] {
        let job = Job::soup(wraps, (9, 9), 2, 1);
        let listing = run(&job, Bug::None, (1, 1)).listing();
        let verdict = judge(
            &mut assign(&job.text()),
            &listing[..listing.find('S').unwrap()],
        );
        assert!(verdict.are_cells_right());
        assert_eq!(verdict.are_statistics_right(), is_right);
    }
}

#[test]
fn rules_between_the_lines_are_no_drawing() {
    let listing = format!("{}3, 100\n4, 100\n5, 100\n{SUMMARY}", "------\n".repeat(20));
    assert!(judge(&mut assign(BLINKER), listing).is_right());
    let rows = "---\n010\n---\n010\n---\n010\n---\n";
    assert!(judge(&mut assign("3 1\n000\n111\n000\n"), rows).is_right());
}

#[test]
fn statistics_beside_rows_are_judged_if_they_are_stated() {
    let summary = "Simulated 1 cycle on a 3 x 3 grid\nAlive: 3\nDeaths: 2\nBirths: 2\n";
    for format in [None, Some(Format::Rows)] {
        let terms = Terms {
            format,
            ..Terms::default()
        };
        let mut assignment = assign_with(Input::text("3 1\n000\n111\n000\n"), terms);
        for (above, below, is_right) in [
            ("", summary, true),
            ("Generation 0\n", "Births: 2\n900 steps per second\n", true),
            ("", "99 cells alive at end\n", false),
            ("", "Total cell births: 55\n", false),
            ("Alive: 99\n", "", false),
        ] {
            let output = format!("{above}010\n010\n010\n{below}");
            let verdict = judge(&mut assignment, &output);
            assert!(verdict.are_cells_right(), "{}", verdict.describe(&output));
            assert_eq!(
                verdict.is_right(),
                is_right,
                "{}",
                verdict.describe(&output)
            );
        }
    }
}

#[test]
fn a_timing_of_ones_and_zeros_is_no_row() {
    let mut assignment = assign("3 1\n000\n111\n000\n");
    for timing in ["0", "1", "10", "0:00:01.25", "0:01.10"] {
        for row in ["010\n", ".X.\n", "0X0\n"] {
            let rows = row.repeat(3);
            for output in [format!("{timing}\n{rows}"), format!("{rows}{timing}\n")] {
                let verdict = judge(&mut assignment, &output);
                assert!(verdict.is_right(), "{}", verdict.describe(&output));
            }
        }
    }
    let short = judge(&mut assignment, "10\n010\n010\n");
    assert!(short.describe("it").contains("line 1: "));
    assert!(!short.is_right());
}

#[test]
fn a_mark_says_if_only_the_shape_was_compared() {
    let glider = "1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n";
    for (generations, caveat) in [(8, "proves nothing"), (7, "where its cells are")] {
        let job = format!("16\n16\n{generations}\n{glider}");
        let mut life = Input::text(&job).load(&Settings::default()).unwrap();
        life.advance(generations).unwrap();
        let verdict = judge(&mut assign(&job), written(&life, Format::Cells));
        assert!(verdict.describe("it").contains(caveat));
        let line = Mark::new("it", &Ok(verdict)).to_string();
        assert!(line.starts_with("right") && line.contains(caveat), "{line}");
    }
}
