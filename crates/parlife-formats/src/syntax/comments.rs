//! Passing over comments and titles, but never over data or a rule.

use parlife_model::{Result, quote, refuse};

use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::syntax::rule_text::{check_no_rule, states_rule};
use crate::syntax::text::{
    fields, is_bang_comment, is_blank, is_separator, is_title, names_columns,
};

/// What a spreadsheet saves for a formula that failed. Each starts as a comment does.
const SPREADSHEET_ERRORS: [&[u8]; 8] = [
    b"#N/A", b"#DIV/0!", b"#NAME?", b"#NULL!", b"#NUM!", b"#REF!", b"#VALUE!", b"#ERROR!",
];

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
