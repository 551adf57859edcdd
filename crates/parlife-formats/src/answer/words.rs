//! What a line is, if it is no statistic: a cell in numbers or in words, a timing, or prose.

use parlife_model::Result;

use crate::syntax::fields::{fields, two_fields, without_comment};
use crate::syntax::numbers::{number, point, whole_number};

/// The words that show a line to be about a live cell.
const TELLING: [&str; 10] = [
    "alive", "live", "living", "cell", "x", "y", "row", "col", "column", "point",
];

/// The other words that such a line may have. Any beyond these, such as "dead", "born" or
/// "initial", shows that it says something else.
const FILLERS: [&str; 16] = [
    "a",
    "and",
    "at",
    "coord",
    "coordinate",
    "coordinates",
    "coords",
    "final",
    "found",
    "in",
    "is",
    "location",
    "pos",
    "position",
    "still",
    "the",
];

/// The words before the number of the rank that prints a line.
const RANKS: [&str; 5] = ["rank", "process", "proc", "node", "task"];

/// The cell on a line of two integers, or of two whole floats as `numpy.savetxt` writes them.
pub(super) fn pair(line: &[u8]) -> Result<(i64, i64)> {
    point(line).or_else(
        |error| match two_fields(line).map(|pair| pair.map(whole_number)) {
            Some([Some(x), Some(y)]) => Ok((x, y)),
            _ => Err(error),
        },
    )
}

/// The cell that a line such as `Alive: 4, 0` or `Rank 1: cell at row 0, column 4` names.
pub(super) fn cell_in_words(line: &[u8]) -> Option<(i64, i64)> {
    let text = str::from_utf8(without_comment(line)).ok()?;
    let is_one_of = |word: &str, words: &[&str]| words.iter().any(|w| w.eq_ignore_ascii_case(word));
    let mut tokens = text
        .split(|c: char| !c.is_alphanumeric() && c != '-' && c != '.')
        .map(|token| token.trim_end_matches(['.', '-']))
        .filter(|token| !token.is_empty());
    let mut numbers = Vec::new();
    let mut is_told = false;
    let mut is_row_first = None;
    while let Some(token) = tokens.next() {
        if let Ok(value) = token.parse::<i64>() {
            numbers.push(value);
        } else if is_one_of(token, &RANKS) {
            tokens.next()?.parse::<u32>().ok()?;
            is_told = true;
        } else if is_one_of(token, &TELLING) {
            // In `16 x 12` the letter names no axis.
            if numbers.is_empty() || !is_one_of(token, &["x"]) {
                is_told = true;
            }
            if is_one_of(token, &["y", "row"]) {
                is_row_first.get_or_insert(true);
            } else if is_one_of(token, &["x", "col", "column"]) {
                is_row_first.get_or_insert(false);
            }
        } else if !is_one_of(token, &FILLERS) {
            return None;
        }
    }
    match numbers[..] {
        [y, x] if is_told && is_row_first == Some(true) => Some((x, y)),
        [x, y] if is_told => Some((x, y)),
        _ => None,
    }
}

/// A line without its numbers. Lines that one statement printed have the same wording.
pub(super) fn wording(line: &[u8]) -> impl Iterator<Item = u8> {
    line.iter().copied().filter(|byte| !byte.is_ascii_digit())
}

/// Whether a line is one number, which may be a timing or a count: `0.52`, `3 s` or `0:00:01.25`.
pub(super) fn is_lone_number(line: &[u8]) -> bool {
    let text = without_comment(line).trim_ascii();
    let text = text.strip_suffix(b"s").unwrap_or(text).trim_ascii_end();
    let is_padded = matches!(text, [b'0', b'0'..=b'9', ..]);
    !is_padded && number(text).is_some() || is_clock_time(text)
}

/// Whether a text is like `0:00:01`, `0:01.25` or `0m1.250`. `3:12` may be meant as a cell.
fn is_clock_time(text: &[u8]) -> bool {
    let mut marks = Vec::new();
    for part in text.split_inclusive(|byte| !byte.is_ascii_digit()) {
        match part {
            [mark] if !mark.is_ascii_digit() => return false,
            [.., mark] if !mark.is_ascii_digit() => marks.push(*mark),
            _ => {}
        }
    }
    matches!(&marks[..], b"::" | b"::." | b":." | b"m.")
}

/// Whether a line is one number that is not written as an integer, and so can only be a timing.
pub(super) fn is_fraction(line: &[u8]) -> bool {
    let is_integer = |text: &[u8]| {
        text.iter()
            .all(|&byte| byte.is_ascii_digit() || byte == b'-')
    };
    is_lone_number(line) && !is_integer(without_comment(line).trim_ascii())
}

/// Whether a line has a word in it, or is a rule such as `-----`.
pub(super) fn is_prose(line: &[u8]) -> bool {
    let text = without_comment(line).trim_ascii();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    text.windows(2)
        .any(|pair| pair.iter().all(is_letter) && pair[0] != pair[1])
        || fields(text).flatten().all(|byte| b"-=_~*`".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_may_be_named_in_many_ways() {
        for line in [
            "Alive: 4, 0",
            "Cell at 4, 0 is alive.",
            "live cell (4,0)",
            "x=4 y=0",
            "y = 0, x = 4",
            "Cell [4][0] is ALIVE",
            "Rank 3: 4, 0",
            "[process 1] row 0, column 4 is alive",
        ] {
            assert_eq!(cell_in_words(line.as_bytes()), Some((4, 0)), "{line}");
        }
    }

    #[test]
    fn other_lines_name_no_cell() {
        for line in [
            "Cell at 4, 0 is dead",
            "Cell 4, 0 is not alive",
            "Initial cell 4, 0",
            "Rank 2: 5 cells alive",
            "Alive: 4",
            "Alive: 4.5, 0",
            "Cell 4, 0: 0",
            "16 x 12",
            "Rank 0 of 4",
        ] {
            assert_eq!(cell_in_words(line.as_bytes()), None, "{line}");
        }
    }
}
