//! Telling a file's format from its content.

use super::cells::PICTURE;
use super::input::Input;
use super::text::{
    count_digits, directive, fields, is_binary, is_blank, is_preamble, is_title, strip_key,
    without_comment,
};
use super::{Format, macrocell, npy, pbm, rle};
use crate::Result;
use crate::error::{quote, refuse};

/// How far to look, in turn, until a line gives the format away.
const LOOKAHEADS: [usize; 3] = [1 << 14, 1 << 20, 1 << 24];

/// The beginnings of files that are often mistaken for patterns.
const STRANGERS: &[(&[u8], &str)] = &[
    (b"<", "a web page"),
    (b"#MCell", "an MCell file"),
    (b"@RULE", "a rule table"),
    (b"PK\x03\x04", "a zip archive"),
    (b"\xFD7zXZ", "compressed with xz"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd"),
    (b"BZh9", "compressed with bzip2"),
    (b"\x1F\x8B", "compressed twice"),
    (b"\x89PNG", "a PNG image"),
    (b"parlife checkpoint ", "a checkpoint"),
    (b"GIF8", "a GIF image"),
];

/// Settles the format, without consuming anything, and sets the input up for it.
pub(super) fn prepare(input: &mut Input<'_>, stated: Option<Format>) -> Result<Format> {
    let start = input.peek(256)?;
    if start.is_empty() {
        refuse!("the input is empty");
    }
    let netpbm = pbm::kind(start);
    let format = match stated {
        None if start.starts_with(npy::SIGNATURE) => Some(Format::Npy),
        None if netpbm.is_some() => Some(Format::Pbm),
        None if let Some((_, what)) =
            STRANGERS.iter().find(|(magic, _)| start.starts_with(magic)) =>
        {
            refuse!("unrecognised format: the input seems to be {what}")
        }
        _ => stated,
    };
    if !matches!(
        (format, netpbm),
        (Some(Format::Npy), _) | (Some(Format::Pbm), Some(b'4'))
    ) {
        input.treat_as_text();
    }
    format.map_or_else(|| from_text(input), Ok)
}

fn from_text(input: &mut Input<'_>) -> Result<Format> {
    for lookahead in LOOKAHEADS {
        let bytes = input.peek(lookahead)?;
        let (ended, last_try) = (
            bytes.len() < lookahead,
            LOOKAHEADS.last() == Some(&lookahead),
        );
        // A line that is cut off could be mistaken, so it counts only when there is no other hope.
        let whole_lines = if last_try {
            bytes.len()
        } else {
            memchr::memrchr(b'\n', bytes).unwrap_or(0)
        };
        let mut ran_out = false;
        let lines = bytes[..whole_lines].split(|&byte| byte == b'\n');
        if are_bare_rows(lines.clone()) {
            refuse!(
                "the input has rows of digits and no header: put the side and the cycles above them, as in '5 100'"
            );
        }
        let format = from_lines(lines.chain(std::iter::from_fn(|| {
            ran_out = true;
            None
        })));
        match format {
            _ if ran_out && !ended && !last_try => continue,
            Some(format) => return Ok(format),
            None => break,
        }
    }
    let bytes = input.peek(1)?;
    match bytes
        .split(|&byte| byte == b'\n')
        .find(|line| !is_blank(line))
    {
        Some(line) => refuse!("unrecognised format: the input begins {}", quote(line)),
        None => refuse!("unrecognised format: the input shows only comments and white space"),
    }
}

fn from_lines<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Option<Format> {
    // What a picture would belong to, and whether one has been announced.
    let (mut picture, mut announced) = (Format::Cells, false);
    while let Some(line) = lines.next().map(<[u8]>::trim_ascii) {
        let version = strip_key(line, "#Life").and_then(|rest| fields(rest).next());
        let word = fields(line).next().unwrap_or_default();
        return Some(match line {
            _ if version == Some(b"1.05") => Format::Life105,
            _ if version == Some(b"1.06") => Format::Life106,
            _ if macrocell::is_signature(line) => Format::Macrocell,
            _ if rle::is_size_line(line) => Format::Rle,
            _ if directive(line, "#P").is_some() => {
                picture = Format::Life105;
                continue;
            }
            [b'!', ..] => {
                announced = true;
                continue;
            }
            _ if is_blank(line) || is_title(line) => continue,
            _ if announced => picture,
            _ if is_runs(without_comment(line)) => Format::Rle,
            [first, ..] if PICTURE[usize::from(*first)].is_some() => picture,
            _ if matches!(word, [b'0'..=b'9' | b'+' | b'-', ..]) => {
                numeric(line, lines.filter(|line| !is_blank(line)))
            }
            _ => return None,
        });
    }
    announced.then_some(picture)
}

/// Whether a line is the start of an RLE that has no header.
fn is_runs(line: &[u8]) -> bool {
    let has = |marks: &[u8]| line.iter().any(|byte| marks.contains(byte));
    has(b"$") || has(b"bo") && !has(b".O*") && has(b"b!123456789")
}

/// Whether the lines begin as `rows` does. Three could be a `coords` header such as 100, 100 and
/// 100, which nobody starts with a zero.
fn are_bare_rows<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let lines: Vec<_> = lines
        .skip_while(|line| is_preamble(line))
        .filter(|line| !is_blank(line))
        .take(4)
        .collect();
    let is_row = |&line| {
        fields(line).count() != 2 && is_binary(line) && count_digits(line) == count_digits(lines[0])
    };
    match lines[..] {
        [first, _, _] => fields(first).flatten().next() == Some(&b'0') && lines.iter().all(is_row),
        [_, _, _, _] => lines.iter().all(is_row),
        _ => false,
    }
}

/// Tells `coords` from `matrix`, which both begin with integers.
fn numeric<'a>(first: &[u8], mut rest: impl Iterator<Item = &'a [u8]>) -> Format {
    let side = fields(first)
        .next()
        .and_then(|field| str::from_utf8(field).ok()?.parse().ok());
    let is_row = |line: &[u8]| Some(count_digits(line)) == side && is_binary(line);
    let is_matrix = match fields(first).count() {
        1 => {
            rest.nth(1)
                .is_some_and(|third| fields(third).count() == 1 && is_row(third))
                && rest.next().is_none_or(|fourth| fields(fourth).count() != 2)
        }
        // A comma may as well be a thousands separator in a width, which is an error.
        2 => !without_comment(first).contains(&b',') || rest.next().is_some_and(is_row),
        _ => false,
    };
    if is_matrix {
        Format::Matrix
    } else {
        Format::Coords
    }
}
