//! Every notation of rules in every format that has a rule, and the states that only mark cells.

use parlife_formats::Format;
use parlife_model::{Grid, Result, Rule};

use crate::{Pattern, assert_refused};

fn read(text: &str) -> Result<Pattern> {
    Pattern::read(text.as_bytes())
}

#[test]
fn every_notation_is_written_and_read_back() -> Result<()> {
    for spelling in ["B2-a/S12", "B2/S34H", "B13/S012V", "MAPA//+/w", "MAPruleBS"] {
        let rule: Rule = spelling.parse()?;
        let pattern = Pattern {
            rule,
            ..Pattern::new(Grid::PLANE, [(0, 0), (2, 1)])
        };
        for format in [Format::Rle, Format::Cells, Format::Life105, Format::Life106] {
            let copy = Pattern::read(&pattern.write(format)?[..])?;
            assert_eq!(copy.rule.to_string(), rule.to_string(), "{format}");
            assert_eq!(copy.cells.len(), 2);
        }
    }
    Ok(())
}

#[test]
fn odd_states_are_alive_under_history_and_super_rules() -> Result<()> {
    let plain = read("x = 7, y = 1, rule = B2-a/S12\nob2o2bo!")?;
    for text in [
        "x = 7, y = 1, rule = B2-a/S12History\nAB2C2DE!",
        "x = 7, y = 1, rule = b2-as12super\nGX2pAHNW!",
        "#r 12/2-aHistory\nx = 7, y = 1\nAB2\nCD.E3B!",
        "#MCell 4.20\n#GOLLY B2-a/S12Super\n#L AB2aA2DE\n",
    ] {
        assert_eq!(read(text)?, plain, "{text}");
    }
    Ok(())
}

#[test]
fn a_macrocell_file_with_marks_has_branches_down_to_its_cells() -> Result<()> {
    let marked = "[M2]\n#R LifeSuper\n1 1 2 0 25\n1 0 3 4 0\n2 1 0 0 2\n";
    let cells = [(-2, -1), (-1, 0), (1, 1)];
    assert_eq!(read(marked)?, Pattern::new(Grid::PLANE, cells));
    let plain = "[M2]\n$$$$....*$.....*$.......*$\n4 0 1 0 0\n";
    assert_eq!(
        read(&format!("{marked}3 0 0 0 3\n4 0 4 0 0\n"))?,
        read(plain)?
    );
    Ok(())
}

#[test]
fn states_that_are_more_than_marks_are_refused() {
    for (text, cause) in [
        (
            "x = 2, y = 1, rule = LifeHistory\nAF!",
            "line 2: 'F' means state 6, a boundary",
        ),
        ("x = 2, y = 1, rule = LifeSuper\nAF!", "boundary"),
        (
            "x = 2, y = 1, rule = LifeHistory\nAG!",
            "the rule has 7 states",
        ),
        (
            "x = 2, y = 1, rule = LifeSuper\nApB!",
            "'pB' means state 26",
        ),
        (
            "[M2]\n#R LifeHistory\n1 0 6 0 0\n",
            "line 3: '6' means state 6",
        ),
        ("#MCell 4.20\n#GOLLY LifeHistory\n#L AF\n", "boundary"),
    ] {
        assert_refused(read(text), cause);
    }
}
