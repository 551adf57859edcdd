//! Numbers, separators, comments and titles, as every text format understands them.

use std::num::IntErrorKind;

use parlife_model::{MAX_GENERATIONS, Result, quote, refuse};

use crate::stream::input::LONGEST_LINE;

/// Whether a byte may stand between numbers: what people type, and what spreadsheets and
/// printed lists add.
#[inline]
pub(crate) fn is_separator(byte: u8) -> bool {
    // A `match` would be compiled to an indirect jump.
    static SEPARATORS: [bool; 256] = {
        let (mut table, mut rest) = ([false; 256], b" \t,;|\"()[]".as_slice());
        while let [byte, others @ ..] = rest {
            (table[*byte as usize], rest) = (true, others);
        }
        table
    };
    SEPARATORS[usize::from(byte)]
}

/// The part of a line before any `#`.
pub(crate) fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// The words of a line, up to any comment.
pub(crate) fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    without_comment(line)
        .split(|&byte| is_separator(byte))
        .filter(|field| !field.is_empty())
}

/// Whether a line holds nothing but separators and a comment.
pub(crate) fn is_blank(line: &[u8]) -> bool {
    let first = line.iter().find(|&&byte| !is_separator(byte));
    first.map_or(line.len() < LONGEST_LINE, |&byte| byte == b'#')
}

/// Whether a line is a table's heading, `x, y`.
pub(crate) fn names_columns(line: &[u8]) -> bool {
    matches!(two_fields(line), Some([b"x" | b"X", b"y" | b"Y"]))
}

/// The words of a line that has exactly two.
pub(crate) fn two_fields(line: &[u8]) -> Option<[&[u8]; 2]> {
    let mut fields = fields(line);
    match (fields.next(), fields.next(), fields.next()) {
        (Some(first), Some(second), None) => Some([first, second]),
        _ => None,
    }
}

/// Whether a line holds no digit but 0 and 1, and nothing else but separators and a comment.
pub(crate) fn is_binary(line: &[u8]) -> bool {
    let (text, is_digit) = (without_comment(line), |byte: u8| byte | 1 == b'1');
    // The first test has no branch for each byte, and is enough for rows as programs write them.
    text.iter().fold(true, |all, &byte| all & is_digit(byte))
        || text
            .iter()
            .all(|&byte| is_digit(byte) || is_separator(byte))
}

/// The cells on a line, if it is a row of digits.
pub(crate) fn count_digits(line: &[u8]) -> u64 {
    fields(line).map(|field| field.len() as u64).sum()
}

/// Whether a line is prose or decoration, which may stand above a pattern. One stray character
/// does not make it so: that is more likely a slip in the data, which must not be passed over.
pub(crate) fn is_title(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(without_comment(line).trim_ascii());
    let is_data = |c: char| c.is_ascii_digit() || "!$.*OoXxb".contains(c);
    let is_prose = |c: char| c.is_alphabetic() && !is_data(c);
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_mostly_cells = 2 * text.matches(['.', 'O', 'X', '0', '1']).count() > text.len();
    if text.starts_with('.')
        || first_word.contains('$')
        || is_mostly_cells && first_word == text
        || line.len() >= LONGEST_LINE
        || is_numeric(line)
    {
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

/// What follows `key`, in either case, at the start of `text`.
pub(crate) fn strip_key<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(key.len())?;
    start.eq_ignore_ascii_case(key.as_bytes()).then_some(rest)
}

/// What follows a key such as `#P`, unless that only begins a comment such as `#Pulsar`.
pub(crate) fn directive<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    strip_key(line.trim_ascii(), key)
        .filter(|rest| !rest.iter().take(2).all(u8::is_ascii_alphabetic) || rest.is_empty())
}

/// What precedes and follows the first `key`. With no `key`, nothing follows.
pub(crate) fn split_at_key<'a>(text: &'a [u8], key: &str) -> (&'a [u8], &'a [u8]) {
    let split = |index| Some((&text[..index], strip_key(&text[index..], key)?));
    (0..text.len()).find_map(split).unwrap_or((text, &[]))
}

/// The line, unless it is so long that something other than a comment may have been cut off.
pub(crate) fn whole(line: &[u8]) -> Result<&[u8]> {
    if without_comment(line).len() >= LONGEST_LINE {
        refuse!(Limit, "the line is longer than {LONGEST_LINE} characters");
    }
    Ok(line)
}

/// A decimal integer. One too large for any use saturates, and fails the caller's range check.
pub(crate) fn integer(field: &[u8], name: &str) -> Result<i128> {
    match String::from_utf8_lossy(field)
        .trim()
        .parse::<i128>()
        .map_err(|error| *error.kind())
    {
        Ok(value) => Ok(value),
        Err(IntErrorKind::PosOverflow) => Ok(i128::MAX),
        Err(IntErrorKind::NegOverflow) => Ok(-i128::MAX),
        Err(_) => refuse!(Malformed, "the {name} {} is not an integer", quote(field)),
    }
}

/// A number in any notation, such as `3`, `3.0` or `3.000e+00`.
pub(crate) fn number(field: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(field).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

/// The same, if it is whole, and small enough to have been read exactly.
pub(crate) fn whole_number(field: &[u8]) -> Option<i64> {
    const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let value = number(field)?;
    (value.fract() == 0.0 && value.abs() < EXACT_BELOW).then_some(value as i64)
}

/// Whether a line has only numbers, and at least one.
pub(crate) fn is_numeric(line: &[u8]) -> bool {
    let is_number = |field: &[u8]| field.iter().all(u8::is_ascii_digit) || number(field).is_some();
    fields(line).next().is_some() && fields(line).all(is_number)
}

/// A width or height, left for [`Grid`](parlife_model::Grid) to hold to its limits.
pub(crate) fn side(field: &[u8], name: &str) -> Result<u64> {
    match integer(field, name)? {
        ..0 => refuse!(Malformed, "the {name} is negative"),
        value => Ok(value.try_into().unwrap_or(u64::MAX)),
    }
}

/// A number of generations.
pub(crate) fn generations(field: &[u8], name: &str) -> Result<u64> {
    match side(field, name)? {
        value @ ..=MAX_GENERATIONS => Ok(value),
        _ => refuse!(Limit, "the {name} is above the limit of 2^63 - 1"),
    }
}

/// Exactly two coordinates.
pub(crate) fn point(text: &[u8]) -> Result<(i64, i64)> {
    let coordinate = |field| match i64::try_from(integer(field, "coordinate")?) {
        Ok(value) => Ok(value),
        Err(_) => refuse!(
            Limit,
            "the coordinate {} is out of range: the limit is 2^60",
            quote(field)
        ),
    };
    let mut values = fields(whole(text)?).map(coordinate);
    match (
        values.next().transpose()?,
        values.next().transpose()?,
        values.next(),
    ) {
        (Some(x), Some(y), None) => Ok((x, y)),
        (Some(_), None, _) => refuse!(
            Malformed,
            "expected two integers, x and y, but y is missing"
        ),
        _ => refuse!(
            Malformed,
            "expected two integers, x and y, not {}",
            quote(text.trim_ascii())
        ),
    }
}
