//! Files as people save, type and damage them. `cases/cases.tsv` says of each which reference
//! file it must equal, or what its error must say.

use std::fs;
use std::path::Path;

use parlife_model::{Edges, Grid, Result};

use crate::{Pattern, Trickle};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

/// The name, the expected result and the bytes of each case.
pub(crate) fn all() -> Vec<(String, String, Vec<u8>)> {
    let table = fs::read_to_string(Path::new(FOLDER).join("cases.tsv")).unwrap();
    let rows = table
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|row| {
        (
            row[0].into(),
            row[1].into(),
            fs::read(Path::new(FOLDER).join(row[0])).unwrap(),
        )
    })
    .collect()
}

/// What each reference file holds, stated without the help of any reader.
fn reference(name: &str) -> Result<Pattern> {
    let shapes = [
        (1, 0),
        (2, 1),
        (0, 2),
        (1, 2),
        (2, 2),
        (11, 4),
        (12, 4),
        (13, 4),
    ];
    let at = |grid, left, top| Pattern::new(grid, shapes.map(|(x, y)| (left + x, top + y)));
    let (clean, torus) = (at(Grid::PLANE, 0, 0), Grid::new(20, 10, Edges::Wrap)?);
    Ok(match name {
        "clean.rle" => clean,
        "clean-highlife.rle" => Pattern {
            rule: "B36/S23".parse()?,
            ..clean
        },
        "clean-seeds.rle" => Pattern {
            rule: "B2/S".parse()?,
            ..clean
        },
        "clean-gen.rle" => Pattern {
            generation: 40,
            ..clean
        },
        "clean-pos.rle" => Pattern {
            generation: 40,
            ..at(Grid::PLANE, -7, 3)
        },
        "clean-empty.rle" => Pattern::new(Grid::PLANE, []),
        "clean-torus.rle" => at(torus, 3, 3),
        "clean-torus-corner.rle" => at(torus, 0, 0),
        "clean-torus-odd.rle" => at(Grid::new(21, 21, Edges::Wrap)?, 3, 8),
        "clean-coords.txt" => Pattern {
            cycles: Some(8),
            ..at(torus, 0, 0)
        },
        "clean-coords-none.txt" => Pattern {
            cycles: Some(8),
            ..Pattern::new(torus, [])
        },
        "clean-matrix.txt" => {
            let cells = shapes[..5].iter().copied().chain([(3, 4), (4, 4)]);
            Pattern {
                cycles: Some(2),
                ..Pattern::new(Grid::new(5, 5, Edges::Dead)?, cells)
            }
        }
        _ => panic!("{name} is not a reference file"),
    })
}

#[test]
fn every_case_holds_however_its_bytes_arrive() {
    let mut failures = Vec::new();
    for (name, expected, bytes) in all() {
        for at_a_time in [usize::MAX, 1] {
            let result =
                Pattern::read(Trickle(&bytes, at_a_time)).map_err(|error| error.to_string());
            let holds = match (expected.split_once(':'), &result) {
                (Some(("same-as", other)), Ok(pattern)) => *pattern == reference(other).unwrap(),
                (Some(("error", cause)), Err(message)) => message.contains(cause),
                _ => false,
            };
            if !holds {
                failures.push(format!("{name}: expected {expected}, got {result:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_file_has_a_row() {
    let names: Vec<_> = all().into_iter().map(|case| case.0).collect();
    for entry in fs::read_dir(FOLDER).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(
            names.contains(&name) || name == "cases.tsv" || name.starts_with('.'),
            "{name}"
        );
    }
}
