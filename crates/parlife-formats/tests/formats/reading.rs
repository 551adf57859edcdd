//! Inputs that are too long, too binary or too slight to be files in `cases/`.

use std::io::Read;

use parlife_formats::{Format, Reader};
use parlife_model::{Edges, Error, ErrorKind, Grid, Result, Rule};

use crate::{Pattern, Trickle, assert_refused};

fn read(text: impl AsRef<[u8]>) -> Result<Pattern> {
    Pattern::read(text.as_ref())
}

/// The lopsided shape that the arrays and bitmaps below hold.
fn hook() -> Pattern {
    Pattern::new(
        Grid::new(3, 2, Edges::Wrap).unwrap(),
        [(1, 0), (0, 1), (1, 1), (2, 1)],
    )
}

fn npy(dtype: &str, by_columns: &str, shape: &str, elements: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {by_columns}, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x02\0",
        &(header.len() as u32).to_le_bytes()[..],
        header.as_bytes(),
        elements,
    ]
    .concat()
}

#[test]
fn arrays_of_every_type_and_order() -> Result<()> {
    let rows = [0, 1, 0, 1, 1, 1];
    for bytes in [
        npy("|b1", "False", "(2, 3)", &rows),
        npy("|i1", "True", "(2, 3)", &[0, 1, 1, 1, 0, 1]),
        npy(
            "<i8",
            "False",
            "(2, 3)",
            rows.map(|cell| i64::from(cell).to_le_bytes())
                .as_flattened(),
        ),
        npy(
            ">u2",
            "False",
            "(2, 3)",
            rows.map(|cell| u16::from(cell).to_be_bytes())
                .as_flattened(),
        ),
        npy(
            "<f8",
            "False",
            "(2, 3)",
            rows.map(|cell| f64::from(cell).to_le_bytes())
                .as_flattened(),
        ),
    ] {
        assert_eq!(read(bytes)?, hook());
    }
    assert_refused(
        read(npy("|u1", "False", "(2, 3)", &[0, 1, 0, 1, 1, 255])),
        "element [1, 2] is neither",
    );
    assert_refused(
        read(npy("<u2", "True", "(2, 1)", &[0, 0, 1, 1])),
        "element [1, 0] is neither",
    );
    assert_refused(
        read(npy("|u1", "False", "(2, 3)", &rows[..4])),
        "element [1, 1] is missing",
    );
    assert_refused(read(npy("|u1", "False", "(1, 3)", &rows)), "more data");
    assert_refused(read(npy("|u1", "False", "(6,)", &rows)), "two dimensions");
    assert_refused(read(npy("<c8", "False", "(2, 3)", &rows)), "type is '<c8'");
    Ok(())
}

#[test]
fn every_spelling_of_an_element() -> Result<()> {
    let halves = [0x8000, 0x3C00, 0, 0x3C00, 0x3C00, 0x3C00].map(u16::to_be_bytes);
    assert_eq!(
        read(npy(">f2", "False", "(2, 3)", halves.as_flattened()))?,
        hook()
    );
    assert_eq!(
        read(npy("|b1", "False", "(2, 3)", &[0, 255, 0, 1, 2, 255]))?,
        hook()
    );
    assert_refused(
        read(npy("<i2", "False", "(1, 1)", &[0, 0x80])),
        "neither 0 nor 1",
    );
    Ok(())
}

#[test]
fn bitmaps_plain_and_raw() -> Result<()> {
    for bytes in [
        &b"P1\r\n# a comment\r\n3 2\r\n0 1 0\r\n1 1 1"[..],
        b"P1 3 2 0101\n11\n",
        // The bits that pad a row mean nothing.
        b"P4\n3# a comment\n2\n\x5F\xFF",
    ] {
        assert_eq!(read(bytes)?, hook());
    }
    assert_eq!(
        read(b"P4 8 2\n\r\n")?.cells.len(),
        5,
        "cells that look like line ends"
    );
    assert_refused(read(b"P4 3 2\n\x40"), "cut short in row 2 of 2");
    assert_refused(
        read("P1 3 2\n010\n121"),
        "line 3: unexpected character '2' in column 2",
    );
    assert_refused(read("P1 3 1\n010\n111"), "line 3: there is more data");
    assert_refused(read("P6 3 2 255\n......"), "in colour");
    Ok(())
}

#[test]
fn other_spellings_of_the_same_file() -> Result<()> {
    for (clean, others) in [
        (
            "2 5\n01\n10\n",
            &[
                "2,5\n0,1\n1,0\n",
                "2 5 # N M\n0 1\n\n1 0 # last",
                "2;5\n;\n\"01\"\n\"10\"",
            ][..],
        ),
        (
            "4\n4\n5\n1, 2\n",
            &[
                "4,\n4,\n5,\n,\n1,2,\n",
                "4,4,5\n(1, 2)\n",
                "A\n====\n4\n4\n5\nX,Y\n1,2",
                "2 cells\n4\n4\n5\n+1 2 # one",
            ],
        ),
        (
            "x = 2, y = 1, rule = B36/S23\n2o!",
            &[
                "A domino\nX = 2, Y = 1, RULE = HIGHLIFE\n2o!",
                "x = 2, y = 1\nrule = 23/36\n1o1o!",
                "```\nx = 2, y = 1, rule = B36/S23 2o!\n```",
                "Rule: HighLife\n#Rule of thumb: two/three\n2o!",
                "!Rule: B36/S23\nOO",
                "#R 23/36\n#R -1 0\n2o!",
                "#Life 1.06\n#R 23/36\n0 0\n1 0",
                "#R 23/36\n#Pair of cells\n#P 0 0\n**",
                "#Life 1.05\n#R B36/S23\n#P\n**",
                "[M2]\n#R B36/S23\n$$$$$$$**$\n4 0 1 0 0",
            ],
        ),
        (
            "bo$obo!",
            &["A caret\n.X\nX.X", "\n!Name: caret\n O \nO.O ! the feet"],
        ),
    ] {
        for other in others {
            assert_eq!(read(other)?, read(clean)?, "{other:?}");
        }
    }
    Ok(())
}

#[test]
fn doubtful_files_are_refused_with_the_cause() {
    for (text, cause) in [
        ("# nothing\n\n", "only comments"),
        ("4\n4\n5\n1, 2, 1\n", "line 4: expected two integers"),
        (
            "4\n4\n9223372036854775808\n",
            "line 3: the cycle count is above the limit",
        ),
        (
            "2 5\n01\n10\n11\n",
            "line 4: the matrix has more than the 2 rows",
        ),
        ("x = 2, y = 1, rul = B36/S23\n2o!", "line 1: bad header"),
        ("> x = 2, y = 1, rule = B36/S23\n2o!", "line 1: bad header"),
        ("!Rule: B2-z/S12\nOO", "line 1: unsupported rule"),
        ("#Life 1.06\n\u{2212}1 0\n", "line 2: the coordinate"),
        (
            "x = 2, y = 1\n2o$1",
            "line 2: the pattern ends after a count",
        ),
        ("x = 2, y = 1\nxA!", "state 217"),
        ("x = 2, y = 1, rule = B3/S23:K8*,8\n2o!", "Klein bottle"),
        ("x = 2, y = 1, rule = B3/S23:T8+1,8\n2o!", "shifted torus"),
        ("x = 2, y = 1, rule = B3/S23:C8,8\n2o!", "cross-surface"),
        ("x = 2, y = 1, rule = B3/S23:S8\n2o!", "sphere"),
        ("x = 2, y = 1, rule = \x1b[2J\n2o!", "'\\u{1b}[2J'"),
        (
            "#CXRLE Pos=1152921504606846976,0\n2o!",
            "line 2: cell 1152921504606846977, 0 is out of range",
        ),
        (".O .\n", "line 1: the row has a space in it"),
        (
            "#Life 1.05\n**\n#R 23/36\n",
            "line 3: the rule must come before",
        ),
        (
            "#Life 1.05\n#P\n**\n#P\n**",
            "line 4: #P needs two integers",
        ),
        ("[M2]\n*$\n4 1 0 0 0\n**$\n", "cut short"),
        ("[M2]\n*$\n5 1 0 0 0\n", "line 3: node 1 has level 3"),
        ("[M2]\n1 0 1 2 0\n", "more than two states"),
        ("PK\x03\x04", "zip archive"),
    ] {
        assert_refused(read(text), cause);
    }
    for format in Format::ALL
        .into_iter()
        .filter(|format| format.is_readable())
    {
        assert!(
            Pattern::read_as("Not found\n".as_bytes(), Some(format), None).is_err(),
            "{format}"
        );
    }
    assert_refused(
        Pattern::read_as("01\n10\n".as_bytes(), Some(Format::Listing), None),
        "not read",
    );
}

#[test]
fn lines_are_counted_across_buffers() {
    for line_end in ["\n", "\r\n", "\r"] {
        let lines = format!(
            "x = 0, y = 0{line_end}{}",
            format!("3b${line_end}").repeat(100_000)
        );
        let text = format!("{lines}{}?", "b".repeat(400_000));
        let result = Pattern::read(Trickle(text.as_bytes(), 4093));
        assert_refused(
            result,
            "line 100002: unexpected character '?' in column 400001",
        );
    }
}

#[test]
fn a_long_comment_is_passed_over_and_a_long_line_is_not_cut() -> Result<()> {
    let (words, spaces) = ("la ".repeat(700_000), " ".repeat(100_000));
    assert_eq!(
        read(format!("# {words}\n4\n4\n5\n1, 2 # {words}"))?,
        read("4\n4\n5\n1, 2")?
    );
    for line in [format!("1, 2{spaces}3"), format!("{spaces}1, 2")] {
        assert_refused(
            read(format!("4\n4\n5\n{line}\n")),
            "line 4: the line is longer than",
        );
    }
    assert_refused(
        read(format!(".O{spaces}O\n")),
        "line 1: the row has a space in it",
    );
    assert_refused(read(",".repeat(100_000)), "unrecognised format");
    assert_refused(Pattern::read(std::io::repeat(0)), "unrecognised format");
    assert_refused(
        Pattern::read("#".as_bytes().chain(std::io::repeat(b'a'))),
        "unrecognised format",
    );
    Ok(())
}

#[test]
fn a_tree_of_empty_nodes_is_not_walked() -> Result<()> {
    let branches = (4..100).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    assert_eq!(
        read(format!("[M2]\n$\n{}", branches.collect::<String>()))?
            .cells
            .len(),
        0
    );
    Ok(())
}

#[test]
fn overriding_the_grid() -> Result<()> {
    let header = |text: &str| Reader::open(text.as_bytes(), None).map(|reader| reader.header());
    let (matrix, plane) = (header("1 5\n1\n")?, header("o!")?);
    assert_eq!(
        matrix.resolve_grid(Some((9, 8)), None)?,
        Grid::new(9, 8, Edges::Dead)?
    );
    assert_eq!(
        matrix.resolve_grid(None, Some(Edges::Wrap))?,
        Grid::new(1, 1, Edges::Wrap)?
    );
    assert_eq!(
        plane.resolve_grid(Some((9, 8)), None)?,
        Grid::new(9, 8, Edges::Wrap)?
    );
    assert_refused(
        plane.resolve_grid(None, Some(Edges::Dead)),
        "give the grid a size",
    );
    assert!(
        matrix.is_dense_on(Grid::new(1, 1, Edges::Wrap)?)
            && !matrix.is_dense_on(Grid::new(9, 8, Edges::Dead)?)
    );

    let cells =
        |text: &str| Pattern::read_as(text.as_bytes(), None, Some((9, 8))).map(|read| read.cells);
    assert_eq!(cells("1 5\n1\n")?, [(0, 0)].into());
    assert_eq!(cells(".O")?, [(0, 1)].into());
    assert_eq!(cells("x = 3, y = 2\no!")?, [(3, 3)].into());
    assert_eq!(cells("#Life 1.06\n0 0")?, [(4, 4)].into());
    assert_refused(
        cells("20\n20\n1\n9, 0\n"),
        "line 4: cell 9, 0 is outside a 9 x 8 grid",
    );
    Ok(())
}

#[test]
fn a_sink_s_error_is_not_blamed_on_the_file() -> Result<()> {
    let reader = Reader::open("o$o!".as_bytes(), None)?;
    let result = reader.read_cells(Grid::PLANE, &mut |_| {
        Err(Error::new(ErrorKind::Invalid, "full"))
    });
    assert_eq!(result.unwrap_err().to_string(), "full");
    Ok(())
}

#[test]
fn a_given_rule_replaces_one_that_is_unsupported() -> Result<()> {
    let population = |text: &str| {
        let reader = Reader::open_with_rule(text.as_bytes(), None, Some(Rule::LIFE))?;
        let (header, mut population) = (reader.header(), 0);
        assert_eq!(header.rule, Some(Rule::LIFE));
        reader.read_cells(header.resolve_grid(None, None)?, &mut |span| {
            population += span.population();
            Ok(())
        })?;
        Ok(population)
    };
    for text in [
        "x = 3, y = 1, rule = LifeHistory\nABC!",
        "x = 3, y = 1, rule = B36/S23\nobo!",
        "#Life 1.05\n#R 345/2/4\n*.*\n",
        "[M2]\n#R W110\n*.*$\n",
    ] {
        assert_eq!(population(text)?, 2, "{text}");
    }
    assert_refused(population("x = 3, y = 1, rule = WireWorld\nABA!"), "'B'");
    assert_refused(
        population("x = 3, y = 1, rule = Mine:T2,2\n3o!"),
        "outside a 2 x 2 grid",
    );
    Ok(())
}

#[test]
fn a_vast_macrocell_pattern_is_refused_unasked() -> Result<()> {
    let branches = (4..50).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    let text = format!("[M2]\n*$\n{}", branches.collect::<String>());
    let result =
        Reader::open(text.as_bytes(), None)?.read_cells(Grid::PLANE, &mut |_| panic!("a cell"));
    assert_refused(result, "not enough memory");
    Ok(())
}

#[test]
fn a_long_list_in_no_order() -> Result<()> {
    let cells: Vec<(u64, u64)> = (0..5000)
        .map(|index| (index * 7919 % 301, index * 104_729 % 203))
        .collect();
    let lines = |line: fn(i64, i64) -> String| -> String {
        cells
            .iter()
            .map(|&(x, y)| line(x as i64, y as i64))
            .collect()
    };
    let coords = format!("301\n203\n0\n{}", lines(|x, y| format!("{x}, {y}\n")));
    let life106 = format!(
        "#Life 1.06\n#R B3/S23:T301,203\n{}",
        lines(|x, y| format!("{} {}\n", x - 150, y - 101))
    );
    for text in [&coords, &life106] {
        assert_eq!(
            read(text)?.cells,
            cells.iter().map(|&(x, y)| (y, x)).collect()
        );
    }
    for outside in ["301, 0", "0, 203", "-1, 5"] {
        let text = format!("{coords}{outside}\n{}", "0, 0\n".repeat(9));
        assert_refused(read(text), &format!("line 5004: cell {outside} is outside"));
    }
    Ok(())
}

#[test]
fn long_rows_of_spaced_digits() -> Result<()> {
    let text = |header: &str, gaps: &[&str]| {
        let cell = |index: usize| {
            let end = if index % 150 == 149 {
                "\n"
            } else {
                gaps[index / 97 % gaps.len()]
            };
            format!("{}{end}", index * index % 11 % 2)
        };
        header.to_owned() + &(0..150 * 150).map(cell).collect::<String>()
    };
    let expected = read(text("150 0\n", &[""]))?.cells;
    assert_eq!(
        read(text("150 0\n", &[" ", ",", "", ", ", "\t"]))?.cells,
        expected
    );
    assert_eq!(
        read(text("P1 150 150\n", &[" ", "", "  "]))?.cells,
        expected
    );
    assert_refused(
        read(text("149 0\n", &[" "])),
        "line 2: the row has 150 cells",
    );
    Ok(())
}
