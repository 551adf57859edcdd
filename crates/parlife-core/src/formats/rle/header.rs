//! The lines above the runs.

use super::decode::RunDecoder;
use crate::Result;
use crate::error::{quote, refuse};
use crate::formats::input::Input;
use crate::formats::reader::Opened;
use crate::formats::suffix::parse_rule;
use crate::formats::text::{
    fields, generations, is_blank, is_separator, is_title, point, side, split_at_key, strip_key, whole,
    without_comment,
};
use crate::formats::{Format, Header};

pub(in crate::formats) fn open(input: &mut Input<'_>) -> Result<Opened> {
    let (mut header, mut runs) = (Header::new(Format::Rle), RunDecoder::default());
    while let Some(line) = input.line()?.map(<[u8]>::trim_ascii) {
        if let Some(keys) = strip_key(line, "#CXRLE") {
            read_extension(keys, &mut header, &mut runs)?;
        } else if let Some(rule) = rule_line(line) {
            parse_rule(rule, &mut header)?;
        } else if runs.size.is_none() && is_size_line(line) {
            let (size, rule) = split_at_key(without_comment(whole(line)?), "rule");
            runs.size = Some(read_size(size)?);
            parse_rule(value(rule).unwrap_or(rule), &mut header)?;
        } else if !(is_blank(line) || runs.size.is_none() && is_title(line)) {
            break;
        }
        input.skip_line()?;
    }
    Ok((header, Box::new(runs)))
}

/// Whether a line starts as `x = 3, y = 3` does.
pub(in crate::formats) fn is_size_line(line: &[u8]) -> bool {
    let start = line.iter().take_while(|&&byte| is_separator(byte)).count();
    strip_key(&line[start..], "x").and_then(value).is_some()
}

/// What follows the `=` after a key.
fn value(text: &[u8]) -> Option<&[u8]> {
    text.trim_ascii_start().strip_prefix(b"=")
}

/// The rule, if the line gives nothing else. With two integers, `#R` is an old position instead.
fn rule_line(line: &[u8]) -> Option<&[u8]> {
    let is_rule = |rest: &&[u8]| line[1] == b'r' || rest.contains(&b'/') && fields(rest).count() == 1;
    let commented = strip_key(line, "#r").filter(|rest| rest.starts_with(b" ")).filter(is_rule);
    commented.or_else(|| strip_key(line, "rule").and_then(value))
}

fn read_size(text: &[u8]) -> Result<(u64, u64)> {
    let words = text.split(|&byte| byte == b'=').flat_map(fields).collect::<Vec<_>>();
    match words[..] {
        // Life32 adds a position on the screen, as `h` and `v`.
        [_, width, b"y" | b"Y", height] | [_, width, b"y" | b"Y", height, b"h", _, b"v", _] => {
            Ok((side(width, "width")?, side(height, "height")?))
        }
        _ => refuse!("bad header {}: expected x = WIDTH, y = HEIGHT, rule = RULE", quote(text)),
    }
}

/// Reads `Pos=-7,3 Gen=40`. Either may be missing, and Golly may add other keys.
fn read_extension(keys: &[u8], header: &mut Header, runs: &mut RunDecoder) -> Result<()> {
    let find = |key| {
        let text = value(split_at_key(keys, key).1)?;
        // The value ends at the word before the next `=`.
        let Some(next) = text.iter().position(|&byte| byte == b'=') else { return Some(text) };
        let before = text[..next].trim_ascii_end();
        Some(&before[..before.iter().rposition(|byte| !byte.is_ascii_alphabetic()).map_or(0, |end| end + 1)])
    };
    if let Some(text) = find("Pos") {
        let Ok(position) = point(text) else {
            refuse!("bad Pos value {}: expected two integers up to 2^60", quote(text.trim_ascii()))
        };
        runs.position = Some(position);
    }
    if let Some(text) = find("Gen") {
        let digits = fields(text).flatten().copied().collect::<Vec<_>>();
        header.generation = generations(&digits, "generation")?;
    }
    Ok(())
}
