//! Passing over comments and titles, but never over data or a rule.

use parlife_model::{Result, quote, refuse};

use crate::metadata::header::Header;
use crate::stream::input::{Input, LONGEST_LINE};
use crate::syntax::fields::{fields, is_blank, is_separator, names_columns, without_comment};
use crate::syntax::numbers::is_numeric;
use crate::syntax::rule::{check_no_rule, states_rule};

/// What a spreadsheet saves for a formula that failed. Each starts as a comment does.
const SPREADSHEET_ERRORS: [&[u8]; 8] = [
    b"#N/A", b"#DIV/0!", b"#NAME?", b"#NULL!", b"#NUM!", b"#REF!", b"#VALUE!", b"#ERROR!",
];

/// Whether a line is prose or decoration, which may stand above a pattern. One stray character
/// does not make it so: that is more likely a slip in the data, which must not be passed over.
pub(crate) fn is_title(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(without_comment(line).trim_ascii());
    let is_data = |c: char| c.is_ascii_digit() || "!$.*OoXxb".contains(c);
    let is_prose = |c: char| c.is_alphabetic() && !is_data(c);
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_mostly_cells = 2 * text.matches(['.', 'O', 'X', '0', '1']).count() > text.len();
    let looks_like_cells =
        text.starts_with('.') || first_word.contains('$') || is_mostly_cells && first_word == text;
    if looks_like_cells || line.len() >= LONGEST_LINE || is_numeric(line) {
        return false;
    }
    match text.matches(is_prose).count() {
        0 => !text.contains(is_data),
        1 => text.starts_with(is_prose) && !text.contains('.'),
        _ => true,
    }
}

/// Whether a line starts with `!`, as a comment does in the formats that draw their cells.
pub(crate) fn is_bang_comment(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"!")
}

/// Whether a line above a header of numbers, or above bare cells, is no part of either.
pub(crate) fn is_preamble(line: &[u8]) -> bool {
    is_blank(line)
        || is_bang_comment(line)
        || names_columns(line)
        || is_title(line) && !fields(line).all(is_truth_value)
        || states_rule(line)
}

fn is_truth_value(field: &[u8]) -> bool {
    field.eq_ignore_ascii_case(b"true") || field.eq_ignore_ascii_case(b"false")
}

/// Moves past the current line, which gives no cells.
pub(crate) fn pass_over(input: &mut Input<'_>, header: &Header) -> Result<()> {
    let line = input.line()?.unwrap_or_default();
    let mut words = line.split(|&byte| is_separator(byte));
    let first_word = words.find(|word| !word.is_empty()).unwrap_or_default();
    if SPREADSHEET_ERRORS.contains(&first_word) {
        refuse!(
            Malformed,
            "{} is a spreadsheet's error, where a number should be",
            quote(first_word)
        );
    }
    check_no_rule(line, header)?;
    input.skip_line()
}

/// Moves past the lines that `skip` accepts, and gives the first that it does not.
pub(crate) fn pass_over_all<'a>(
    input: &'a mut Input<'_>,
    header: &Header,
    skip: impl Fn(&[u8]) -> bool,
) -> Result<Option<&'a [u8]>> {
    while input.line()?.is_some_and(&skip) {
        pass_over(input, header)?;
    }
    input.line()
}

/// Moves past any preamble, and says whether the line after it is a format's signature.
pub(crate) fn skip_to_signature(
    input: &mut Input<'_>,
    is_signature: fn(&[u8]) -> bool,
) -> Result<bool> {
    while let Some(line) = input.line()? {
        if is_signature(line) {
            return Ok(true);
        }
        if !is_preamble(line) {
            break;
        }
        input.skip_line()?;
    }
    Ok(false)
}
