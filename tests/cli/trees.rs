//! Patterns that only a tree can hold, and macrocell files.

use std::fmt::Write;

use crate::folder::{Folder, succeed};

/// A file whose root of side 2^`level` is full of one 8 × 8 pattern. That has a blinker, and three
/// cells that become a block.
fn field(level: u32) -> String {
    let mut text = String::from("[M2]\n$***$$$....**$....*$\n");
    for level in 4..=level {
        writeln!(text, "{level} {0} {0} {0} {0}", level - 3).unwrap();
    }
    text
}

/// Six cells in each of 4^49 squares.
const POPULATION: u128 = 6 << 98;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("vast.mc", &field(52));
    folder
}

#[test]
fn a_vast_pattern_is_counted_settled_and_written() {
    let folder = folder();
    let summary = folder.text("run vast.mc -g 3 --to summary");
    let settled = POPULATION / 6 * 7;
    assert!(
        summary.contains(&format!("\n{settled} cells alive")),
        "{summary}"
    );
    assert!(
        summary.contains(&format!("births: {settled}\n")),
        "{summary}"
    );

    // With no format chosen, the result is a tree too.
    let ash = folder.text("run vast.mc -g 1");
    assert!(
        ash.starts_with("[M2] (parlife)\n#R B3/S23\n#G 1\n"),
        "{ash}"
    );
    let mut settling = folder.parlife("run vast.mc -g 1000 --until-settled");
    let settling = settling.assert().success().stdout(ash);
    settling.stderr("parlife: settled at generation 1, with period 2\n");

    folder.output("convert vast.mc -o copy.mc.gz");
    let hash = |arguments: &str| {
        let report = folder.text(&format!("run {arguments} --to none --report -"));
        let line = report.lines().find(|line| line.contains("hash"));
        line.unwrap().to_owned()
    };
    assert_eq!(hash("copy.mc.gz -g 1"), hash("vast.mc -g 1000001"));
    assert_ne!(hash("copy.mc.gz -g 1"), hash("vast.mc -g 2"));
}

#[test]
fn what_would_expand_a_vast_pattern_is_refused() {
    let folder = folder();
    for format in ["rle", "cells", "listing", "pairs", "life105", "life106"] {
        let message = folder.refusal(&format!("convert vast.mc --to {format} -o out"));
        assert!(message.contains(&POPULATION.to_string()), "{message}");
        assert!(message.contains("use mc or a checkpoint"), "{message}");
    }
    let message = folder.refusal("convert vast.mc --engine tiles");
    assert!(message.contains("only HashLife"), "{message}");
    let message = folder.refusal("convert vast.mc --size 100x100");
    assert!(message.contains("outside a 100 x 100 grid"), "{message}");
}

#[test]
fn a_vast_pattern_is_drawn() {
    let folder = folder();
    folder.output("run vast.mc -g 2 -o field.gif --scale 1/70368744177664");
    let png = folder.output("convert vast.mc --to png --scale 1/100000000000000");
    let mut reader = png::Decoder::new(std::io::Cursor::new(png))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    // The side is 45.04 dots, so it meets 46 of them.
    let lit = pixels.iter().filter(|&&shade| shade > 0).count();
    assert_eq!(lit, 46 * 46, "in {} x {}", frame.width, frame.height);
}

#[test]
fn every_engine_writes_the_same_bytes() {
    let folder = Folder::new();
    for job in ["gun.rle -g 900", "--soup 0.3 --size 301x77 -g 9"] {
        for output in [
            "--to mc",
            "--to png --scale 1/16",
            "--to png --scale 1/37",
            "--to gif --every 300 --scale 1/32",
        ] {
            let [tiles, hashlife] = ["tiles", "hashlife"]
                .map(|engine| folder.output(&format!("run {job} {output} --engine {engine}")));
            assert!(tiles == hashlife, "{job} {output}");
        }
    }
    folder.output("run gun.rle -g 900 -o gun.mc");
    for options in ["", " --transpose", " --size 700x600"] {
        let rle = folder.output("run gun.rle -g 900");
        let mut from_rle = folder.parlife(&format!("convert{options}"));
        assert!(
            folder.output(&format!("convert gun.mc{options}"))
                == succeed(from_rle.write_stdin(rle))
        );
    }
}

/// This file must never change: every release has to open it.
#[test]
fn version_2_is_read_and_written() {
    let folder = folder();
    let frozen = include_bytes!("frozen/tree-v2.checkpoint");
    folder.output("run vast.mc -g 5 --to summary --checkpoint c");
    assert!(std::fs::read(folder.path("c")).unwrap() == frozen);
    for format in ["summary", "mc"] {
        let mut resumed = folder.parlife(&format!("run -g 12 --to {format}"));
        let whole = folder.output(&format!("run vast.mc -g 12 --to {format}"));
        assert_eq!(succeed(resumed.write_stdin(frozen)), whole);
    }
    assert_eq!(folder.text("convert c"), folder.text("run vast.mc -g 5"));
}

#[test]
fn a_checkpoint_holds_cells_that_no_pattern_file_can() {
    let folder = Folder::new();
    folder.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
    folder.output("run glider.rle -g 8e18 --to none --checkpoint c");
    assert_eq!(
        folder.text("run c -g 9e18 --to listing"),
        folder.text("run glider.rle -g 9e18 --to listing")
    );
    let message = folder.refusal("run c --engine tiles");
    assert!(
        message.contains("too far from the origin for this engine"),
        "{message}"
    );
    let message = folder.refusal("run glider.rle -g 9223372036854775807");
    assert!(
        message.starts_with("parlife: a cell would go more than 2^61"),
        "{message}"
    );
}
