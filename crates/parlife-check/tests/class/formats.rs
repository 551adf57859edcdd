//! The forms that an output may take.

use parlife_check::Terms;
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
        "Cell at 9, 9 is alive\n3, 100\n4, 100\n5, 100\n",
        "Alive: 1,200\nAlive: 1,100\n3, 100\n4, 100\n5, 100\n",
        "3\n3, 100\n4, 100\n5, 100\n",
        "```\n3.0 1.0e+02\n4.0 100.0\n5, 100\n```\n",
    ] {
        let verdict = judge(&mut assignment, format!("{cells}{SUMMARY}"));
        assert!(verdict.is_right(), "{}", verdict.describe(cells));
    }
    for cells in [
        "Cell 3, 100 is alive\nCell 4, 100 is alive\nCell 5, 100 is dead\n",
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
