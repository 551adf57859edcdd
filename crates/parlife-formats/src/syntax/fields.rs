//! Cutting a line into fields, keys and a comment, as every text format does.

use parlife_model::{Result, refuse};

use crate::stream::input::LONGEST_LINE;

/// Whether a byte may stand between numbers: what people type, and what spreadsheets and
/// printed lists add.
#[inline]
pub(crate) fn is_separator(byte: u8) -> bool {
    // A `match` would be compiled to an indirect jump.
    static SEPARATORS: [bool; 256] = {
        let separators = b" \t,;|\"()[]";
        let mut table = [false; 256];
        let mut index = 0;
        while index < separators.len() {
            table[separators[index] as usize] = true;
            index += 1;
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
    match line.iter().find(|&&byte| !is_separator(byte)) {
        Some(&first) => first == b'#',
        // A line that was cut off may have more in it.
        None => line.len() < LONGEST_LINE,
    }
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

/// What follows `key`, in either case, at the start of `text`.
pub(crate) fn strip_key<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(key.len())?;
    start.eq_ignore_ascii_case(key.as_bytes()).then_some(rest)
}

/// What follows a key such as `#P`, unless that only begins a comment such as `#Pulsar`.
pub(crate) fn directive<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let rest = strip_key(line.trim_ascii(), key)?;
    let is_word = !rest.is_empty() && rest.iter().take(2).all(u8::is_ascii_alphabetic);
    (!is_word).then_some(rest)
}

/// What precedes and follows the first `key`. With no `key`, nothing follows.
pub(crate) fn split_at_key<'a>(text: &'a [u8], key: &str) -> (&'a [u8], &'a [u8]) {
    let split = |index| Some((&text[..index], strip_key(&text[index..], key)?));
    (0..text.len()).find_map(split).unwrap_or((text, &[]))
}

/// The line, unless it is so long that something other than a comment may have been cut off.
pub(crate) fn uncut(line: &[u8]) -> Result<&[u8]> {
    if without_comment(line).len() >= LONGEST_LINE {
        refuse!(Limit, "the line is longer than {LONGEST_LINE} characters");
    }
    Ok(line)
}
