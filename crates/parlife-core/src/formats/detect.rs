//! Telling a file's format from its content.

use super::Format;
use super::input::Input;
use super::text::{fields, is_blank, is_preamble, without_comment};
use crate::Result;
use crate::error::refuse;

/// Settles the format, without consuming anything, and sets the input up for it.
pub(super) fn prepare(input: &mut Input<'_>, format: Option<Format>) -> Result<Format> {
    if input.peek(1)?.is_empty() {
        refuse!("the input is empty");
    }
    input.treat_as_text();
    if let Some(format) = format {
        return Ok(format);
    }
    let mut lines = input.peek(1 << 16)?.split(|&byte| byte == b'\n').skip_while(|line| is_preamble(line));
    match lines.next() {
        Some(first) => Ok(numeric(first, lines.filter(|line| !is_blank(line)))),
        None => refuse!("unrecognised format"),
    }
}

/// Tells `coords` from `matrix`, which both begin with integers.
fn numeric<'a>(first: &[u8], mut rest: impl Iterator<Item = &'a [u8]>) -> Format {
    let side = fields(first).next().and_then(|field| str::from_utf8(field).ok()?.parse().ok());
    let is_row = |line: &[u8]| {
        let mut digits = fields(line).flatten();
        Some(digits.clone().count()) == side && digits.all(|digit| b"01".contains(digit))
    };
    let is_matrix = match fields(first).count() {
        1 => {
            rest.nth(1).is_some_and(|third| fields(third).count() == 1 && is_row(third))
                && rest.next().is_none_or(|fourth| fields(fourth).count() != 2)
        }
        // A comma may as well be a thousands separator in a width, which is an error.
        2 => !without_comment(first).contains(&b',') || rest.next().is_some_and(is_row),
        _ => false,
    };
    if is_matrix { Format::Matrix } else { Format::Coords }
}
