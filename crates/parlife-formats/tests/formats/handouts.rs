//! The kinds of file that courses hand out, and the slips that must not go unnoticed in them.

use parlife_formats::{Alive, Format, ReadOptions, Reader};
use parlife_model::{Edges, Grid, Result};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{Pattern, Trickle, assert_refused, seeded};

/// A shape with no symmetry, which has an empty first row and fits 4 x 3.
const HOOK: [(i64, i64); 4] = [(0, 1), (1, 1), (2, 1), (2, 2)];

fn read(text: impl AsRef<[u8]>) -> Result<Pattern> {
    Pattern::read(text.as_ref())
}

fn read_with(text: impl AsRef<[u8]>, options: ReadOptions) -> Result<Pattern> {
    Pattern::read_with(text.as_ref(), &options, None)
}

fn alive(name: &str) -> ReadOptions {
    ReadOptions {
        alive: Some(name.parse().unwrap()),
        ..ReadOptions::default()
    }
}

fn torus(width: u64, height: u64) -> Grid {
    Grid::new(width, height, Edges::Wrap).unwrap()
}

#[track_caller]
fn assert_all_read_as(expected: &Pattern, texts: &[&str]) {
    for text in texts {
        let pattern = read(text).map_err(|error| error.to_string());
        assert_eq!(pattern.as_ref(), Ok(expected), "{text:?}");
    }
}

#[track_caller]
fn assert_all_refused(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let outcome = read(text).map_err(|error| error.to_string());
        let is_right = outcome
            .as_ref()
            .is_err_and(|message| message.contains(cause));
        assert!(is_right, "{text:?}: expected {cause:?}, got {outcome:?}");
    }
}

#[test]
fn rectangles() {
    assert_all_read_as(
        &Pattern::new(torus(4, 3), HOOK),
        &[
            "0000\n1110\n0010",
            "A hook\n======\n\n0000\n1110 # the bar\n\n0010\n",
            "sep=;\n\"0\";\"0\";\"0\";\"0\";\n\"1\";\"1\";\"1\";\"0\";\n;;;;\n0;0;1;0;\n",
            ",0,0,0,0\n,1,1,1,0\n,0,0,1,0\n",
            "[[0 0 0 0]\n [1 1 1 0]\n [0 0 1 0]]\n",
            "[[0. 0. 0. 0.]\n [1. 1. 1. 0.]\n [0. 0. 1. 0.]]\n",
            "# by savetxt\n-0.0 0.0 0.0 0e0\n1.0 1.00 1E+00 0\n0 0 1 0\n",
            "FALSE,FALSE,FALSE,FALSE\nTRUE,TRUE,TRUE,FALSE\nFalse,False,True,False\n",
            "3 4\n0000\n1110\n0010\n",
            "4 3\n0000\n1110\n0010\n",
            "3,4\n0,0,0,0\n1,1,1,0\n0,0,1,0\n",
            "4\n3\n0 0 0 0\n1 1 1 0\n0 0 1 0\n",
            "3 4\n....\n###.\n..#.\n",
            "4 3\n. . . .\n* * * .\n. . * .\n",
            "----\nXXX-\n--X-\n",
            "A hook\n____\n###_\n__#_\n",
            "····\n███·\n··█·\n",
            "P2 4 3 7 0 0 0 0 7 7 07 0\n# a comment\n0 0 7 0",
            "P5 4 3 257\n\0\0\0\0\0\0\0\0\x01\x01\x01\x01\x01\x01\0\0\0\0\0\0\x01\x01\0\0",
        ],
    );
}

#[test]
fn drawings_and_lists_on_the_plane() {
    assert_all_read_as(
        &Pattern::new(Grid::PLANE, HOOK),
        &[
            "....\n###.\n..#.\n",
            "!Name: hook\n\n###\n..#\n",
            "\n###\n  #\n",
            "A hook\n\n....\n@@@.\n..@.\n",
            "\t\n\t***\n\t  *\n",
            ". . . .\nO O O .\n. . O .\n",
            "########\n# A hook\n########\n.\nOOO\n####\n..O\n",
            "!\n\n3O\n! a comment\n2.O\n",
            "!\n5k10h@\n3O\n2.O\n",
            "#MCell 4.20\n#D A hook\n#L $3A$2.\n#L A\n",
            "x y\n2 2\n0 1\n1 1\n2 1\n",
            "A hook\n(1, 1)\n(2, 2)\n(0, 1)\n(2, 1)\n",
            "4\n0,1\n1,1\n2,1\n2,2\n",
            "0.000e+00 1.000e+00\n1.0 1.0\n2.0 1.0\n2.0 2.0\n",
        ],
    );
}

#[test]
fn jobs_are_not_taken_for_rows_or_pairs() -> Result<()> {
    for (text, format) in [
        ("100\n100\n100\n", Format::Coords),
        ("110\n110\n110\n10, 1\n", Format::Coords),
        ("4\n6\n100000\n1, 2\n", Format::Coords),
        ("10 10 10\n1 1\n", Format::Coords),
        ("1\n1\n1\n", Format::Matrix),
        ("3 3\n010\n010\n010\n", Format::Matrix),
        ("2 7\n0 1\n1 0\n", Format::Matrix),
        ("2 7\n0.0 1.0\n1.0 0.0\n", Format::Matrix),
        ("3\n7\n0 1 0\n0 1 0\n0 1 0\n", Format::Matrix),
    ] {
        assert_eq!(
            Reader::open(text.as_bytes(), None)?.header().format,
            format,
            "{text:?}"
        );
        read(text)?;
    }
    Ok(())
}

#[test]
fn a_doubt_is_named_with_the_options_that_settle_it() {
    assert_all_refused(&[
        ("111\n101\n111\n", "--from coords or --from rows"),
        ("0 0\n0 1\n1 0\n1 1\n", "--from pairs or --from rows"),
        ("6 4\n1 1\n5 3\n", "--from pairs, or --skip 1 --size 6x4"),
        ("4 6\n1 1\n5 3\n", "--from pairs, or --skip 1 --size 6x4"),
        (
            "3\n1 1\n5 3\n",
            "line 1: 3 could be a count, but 2 cells follow",
        ),
        ("row,col\n1,2\n3,4\n", "--transpose"),
        ("size = 20\n1,2\n3,4\n", "--skip 1"),
        (
            "3 4 100\n0000\n1110\n0010\n",
            "if rows start here, give --skip 1 -g 100",
        ),
        (
            "5 4\n0000\n1110\n0010\n",
            "line 1: the size is given as 5 by 4",
        ),
        ("110\n11\n010\n", "--from coords or --from rows"),
        ("6 4\n2\n1 1\n5 3\n", "--from coords, or --skip and --size"),
        ("3 3\n *\n  *\n***\n", "give --from cells"),
        ("DDL\nLLD\n", "which of 'D' and 'L'"),
        ("bob\nooo\n", "which of 'b' and 'o'"),
        ("  *\n    *\n* * *\n", "every other column"),
        (
            "# A glider\n#\n.#.\n..#\n###\n",
            "line 2: the line could be a comment or a row",
        ),
        (
            "###\n#..\n.#.\n# the end\n",
            "line 1: the line could be a comment or a row",
        ),
    ]);
    let wide = "X".repeat(100_000);
    assert_refused(
        read(format!("{wide}\nO{}\n", &wide[1..])),
        "which of 'X' and 'O'",
    );
}

#[test]
fn data_is_never_passed_over_or_shifted() {
    assert_all_refused(&[
        (
            "NaN,0,0,0\n1,1,1,0\n0,0,1,0\n",
            "line 1: 'NaN,0,0,0' could be a title",
        ),
        (
            "#N/A,0,0,0\n1,1,1,0\n0,0,1,0\n",
            "line 1: '#N/A' is a spreadsheet's error",
        ),
        (
            "4\n4\n5\n#REF!,1\n",
            "line 4: '#REF!' is a spreadsheet's error",
        ),
        ("l,2\n3,4\n5,6\n", "line 1: 'l,2' could be a title"),
        ("----\nXXX-\n--Y-\n", "line 3: unexpected character 'Y'"),
        ("-QQ--\nXXX--\n--X--\n", "line 1: '-QQ--' could be a title"),
        ("--QX\nXXX-\n--X-\n", "'--QX' is neither a title nor cells"),
        ("3,2\nNaN,1,0\n", "line 2: unexpected character 'N'"),
        ("1,2,checked\n", "begins '1,2,checked'"),
        (".OQQ.O\n.O\n", "line 1: unexpected character 'Q'"),
        (
            "0000\n111\n0010\n",
            "line 2: the row has 3 cells, expected 4",
        ),
        (
            "0 0 0\n0 0.5 0\n",
            "line 2: the cell '0.5' is neither 0 nor 1",
        ),
        (
            "1,,1,0\n1,1,,0\n",
            "line 1: the field after cell 1 is empty",
        ),
        (
            ",0,1,1\n0,1,1,\n",
            "line 2: the rows start in different columns",
        ),
        ("0,0;1,0\n1,0;1,0\n", "line 1: the separator after cell 2"),
        ("[[0,1,0],[1,1,1]]\n", "a bracket closes after cell 3"),
        (
            "\tO\n\t\tO\n",
            "line 2: the rows start with different numbers of tabs",
        ),
        (".O.\n#.#\n", "line 2: unexpected character '#'"),
        (
            "#Life 1.05\n#P 0 0\n#.#\n",
            "line 3: unexpected character '#'",
        ),
        ("#MCell\n#L AB\n", "line 2: 'B' means state 2"),
        ("!\n2.O\n3o\n", "line 3: unexpected character 'o'"),
    ]);
}

#[test]
fn a_rule_is_never_passed_over() -> Result<()> {
    let domino = read("x = 2, y = 1, rule = B36/S23\n2o!")?;
    assert_all_read_as(
        &domino,
        &[
            "b36/s23\nOO",
            "! B36/S23 (HighLife)\nOO",
            "!Rule: B36/S23, which has a replicator\nOO",
            "!Rule: Thompson's (B36/S23)\nOO",
            "#C Rule: HighLife\n2o!",
            "#C Rule: unheard of\nx = 2, y = 1, rule = B36/S23\n2o!",
            "!\nx = 2, y = 1, rule = B36/S23\n2o$\n#C Rule: Life\n!",
            "!Rule: HighLife\n2O",
            "#MCell\n#RULE 23/36\n#L 2A",
            "#MCell\n#GOLLY HighLife\n#RULE 1,0,1\n#L 2A",
        ],
    );
    assert_all_refused(&[
        ("!Rule: Life (B36/S23)\nOO", "gives two rules"),
        ("B2-z/S12\nOO", "line 1: unsupported rule"),
        ("HighLife\nOO", "give --rule B36/S23 to use it"),
        ("A domino in B36/S23\nOO", "give --rule B36/S23 to use it"),
        ("OO\n!Rule: B36/S23\n", "line 2: 'B36/S23' is a rule"),
        (
            "x = 2, y = 2\n2o$\n#C Rule: B36/S23\n2o!",
            "line 3: 'B36/S23' is a rule",
        ),
        ("#Life 1.06\n0 0\n#R 23/36\n", "line 3: '23/36' is a rule"),
        ("# Rule: B36/S23\n4\n4\n5\n", "line 1: 'B36/S23' is a rule"),
        ("B36/S23\n1 5\n1\n", "line 1: 'B36/S23' is a rule"),
        (
            "Rule = HighLife\n010\n010\n",
            "line 1: 'HighLife' is a rule",
        ),
    ]);
    assert_all_read_as(
        &read("4\n4\n5\n")?,
        &[
            "Game of Life\n4\n4\n5\n",
            "# Rule: a cell with three neighbours is born\n4\n4\n5\n",
        ],
    );
    let options = ReadOptions {
        rule: Some(domino.rule),
        ..ReadOptions::default()
    };
    assert_eq!(
        read_with("# Rule: B36/S23\n4\n4\n5\n", options)?.rule,
        domino.rule
    );
    Ok(())
}

#[test]
fn the_caller_says_what_is_alive() -> Result<()> {
    let hook = Pattern::new(torus(4, 3), HOOK);
    for (text, name) in [
        ("DDDD\nLLLD\nDDLD\n", "L"),
        ("1111\n0001\n1101\n", "0"),
        ("OOOO\n...O\nOO.O\n", "."),
        ("P1 4 3 1111 0001 1101", "white"),
        ("P2 4 3 1 1 1 1 1 0 0 0 1 1 1 0 1", "black"),
    ] {
        assert_eq!(read_with(text, alive(name))?, hook, "{text:?}");
    }
    assert_eq!(
        read_with("XX\nXX\n", alive("O"))?,
        Pattern::new(torus(2, 2), [])
    );
    assert_refused(read_with("3 2\nXOO\nOOX\n", alive("*")), "cannot be '*'");
    assert_refused(
        read_with(".O\nX.\n", alive("O")),
        "unexpected character 'X'",
    );
    assert_refused(read_with(".O\n", alive("white")), "for an image");
    assert_refused(read_with("P1 1 1 1", alive("O")), "black or white");
    assert_refused(read_with("2o$o!", alive("o")), "the input is rle");
    assert_refused("grey".parse::<Alive>(), "one symbol");
    Ok(())
}

#[test]
fn skipped_lines_are_still_counted() {
    let skip = |skip| ReadOptions {
        skip,
        ..ReadOptions::default()
    };
    assert_refused(
        read_with("7\r\n?\r\n0110\r\n0120\r\n", skip(2)),
        "line 4: unexpected",
    );
    assert_refused(read_with("0110\n", skip(u64::MAX)), "leaves nothing");
    assert_refused(read_with("?\nP4 8 1\n\r", skip(1)), "--skip is for text");
}

#[test]
fn transposing_swaps_the_cells_and_the_grid() -> Result<()> {
    let options = ReadOptions {
        transpose: true,
        ..ReadOptions::default()
    };
    let hook = Pattern::new(torus(4, 3), HOOK);
    let swapped = Pattern::new(torus(3, 4), HOOK.map(|(x, y)| (y, x)));
    for format in [Format::Rows, Format::Npy, Format::Pgm, Format::Rle] {
        assert_eq!(
            read_with(hook.write(format)?, options)?,
            swapped,
            "{format}"
        );
    }
    assert_eq!(
        read_with("x = 0, y = 0, rule = B3/S23:T4,3\n$3o$2bo!", options)?,
        swapped
    );
    assert_eq!(
        read_with("row,col\n1,2\n3,4\n", options)?,
        read("2,1\n4,3\n")?
    );
    Ok(())
}

#[test]
fn an_mcell_board_has_the_cells_in_its_middle() -> Result<()> {
    let centred = [(2, 2), (3, 2), (4, 2), (4, 3)];
    for (wrap, edges) in [(0, Edges::Dead), (1, Edges::Wrap)] {
        let text = format!("#MCell 4.20\n#BOARD 6x5\n#WRAP {wrap}\n#L 3A$..A\n");
        assert_eq!(read(text)?, Pattern::new(Grid::new(6, 5, edges)?, centred));
    }
    Ok(())
}

#[test]
fn what_a_reader_holds_keeps_to_the_memory_limit() {
    let options = ReadOptions {
        max_memory: Some(1000),
        ..ReadOptions::default()
    };
    for text in [
        "0110\n".repeat(10_000),
        format!("#MCell\n#L {}", "A.".repeat(100)),
        format!("[M2]\n{}", "*$\n".repeat(100)),
    ] {
        assert_refused(
            Reader::open_with(text.as_bytes(), &options),
            "not enough memory",
        );
    }
}

/// A header, the spellings of a dead and a live cell, and the gap between cells.
const SPELLINGS: &[(&str, [&str; 2], &str)] = &[
    ("", ["0", "1"], ""),
    ("", ["0", "1"], ","),
    ("", ["0", "1"], ", "),
    ("", ["\"0\"", "\"1\""], ";"),
    (
        "",
        ["0.000000000000000000e+00", "1.000000000000000000e+00"],
        " ",
    ),
    ("", ["0", "1.0"], "\t"),
    ("", ["False", "True"], ","),
    ("W H\n", ["-", "#"], ""),
    ("H W\n", [".", "■"], " "),
    ("P1 W H\n", ["0", "1"], " "),
    ("P2 W H 255\n", ["0", "255"], " "),
    ("P2 W H 255\n", ["  0", "255"], " "),
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn wide_rectangles_in_any_spelling(
        (header, cells, gap) in select(SPELLINGS),
        width in 9..200usize,
        all in select(&[0.02, 0.5, 0.98][..]).prop_flat_map(|density| {
            prop::collection::vec(prop::bool::weighted(density), 1000)
        }),
        at_a_time in select(&[usize::MAX, 61][..]),
    ) {
        let rows: Vec<_> = all.chunks_exact(width).collect();
        let height = rows.len();
        let mut text = header.replace('W', &width.to_string()).replace('H', &height.to_string());
        let mut live = Vec::new();
        for (row, y) in rows.iter().zip(0..) {
            let spelled: Vec<_> = row.iter().map(|&cell| cells[usize::from(cell)]).collect();
            text += &(spelled.join(gap) + "\n");
            live.extend(row.iter().zip(0..).filter(|(cell, _)| **cell).map(|(_, x)| (x, y)));
        }
        let expected = Pattern::new(torus(width as u64, height as u64), live);
        prop_assert_eq!(Pattern::read(Trickle(text.as_bytes(), at_a_time)).unwrap(), expected);
    }
}
