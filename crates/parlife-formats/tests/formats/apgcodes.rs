//! Reading apgcodes. `parlife-core` tests that written ones read back.

use parlife_model::{Grid, Rule};

use crate::{Pattern, assert_refused};

#[test]
fn a_code_is_read_however_it_is_saved() {
    let glider = Pattern::new(Grid::PLANE, [(0, 0), (1, 0), (2, 0), (2, 1), (1, 2)]);
    for text in [
        "xq4_153",
        "\u{feff}XQ4_153\r\n\r\n",
        "\n  xq4_153 \t\n",
        "# A comment\nA glider\nxq4_153  # another\n",
        "xq4_153,,\n,,\n",
        "xq4_153/b3s23\n",
    ] {
        assert_eq!(Pattern::read(text.as_bytes()).unwrap(), glider, "{text:?}");
    }
    let high_life: Rule = "B36/S23".parse().unwrap();
    assert_eq!(
        Pattern::read("xq4_153/b36s23".as_bytes()).unwrap().rule,
        high_life
    );
}

#[test]
fn gaps_and_strips() {
    let cells = [(0, 0), (2, 4), (5, 0), (9, 0), (14, 0), (54, 0), (0, 11)];
    let read = Pattern::read("xs7_10gw1x1y01yz1zz2".as_bytes()).unwrap();
    assert_eq!(read, Pattern::new(Grid::PLANE, cells));
    assert!(Pattern::read("xs0_0".as_bytes()).unwrap().cells.is_empty());
}

#[test]
fn a_code_above_other_cells_is_their_title() {
    let read = Pattern::read("xq7_3nw17862z6952\nx = 1, y = 1\no!".as_bytes()).unwrap();
    assert_eq!(read.cells.len(), 1);
}

#[test]
fn faults_are_named() {
    for (text, cause) in [
        ("xs5_25", "has 5 cells, and spells out 3"),
        ("xp2_7y", "cut short"),
        ("xp2_", "no cells"),
        ("xp2_7-e", "column 6"),
        ("xq4_153_1", "more than two states"),
        ("ov_p46", "does not spell out"),
        ("yl144_1_16_afb5f3db", "does not spell out"),
        ("xs4_33\nxp2_7\n", "line 2"),
    ] {
        assert_refused(Pattern::read(text.as_bytes()), cause);
    }
}
