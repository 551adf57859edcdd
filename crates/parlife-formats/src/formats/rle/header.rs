//! The lines above the runs.

use parlife_model::{Error, ErrorKind, Result, quote, refuse};

use super::decode::RunDecoder;
use crate::decode::decoder::Opened;
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::syntax::comments::{is_bang_comment, is_title};
use crate::syntax::fields::{
    fields, is_blank, is_separator, split_at_key, strip_key, uncut, without_comment,
};
use crate::syntax::numbers::{generations, point, side};
use crate::syntax::rule::{RuleLines, read_rule_field};

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let mut runs = RunDecoder::default();
    // A title that may be a mangled header, whose rule must not be lost without a word.
    let mut mangled_header = None;
    let mut rule_lines = RuleLines::default();
    while let Some(line) = input.line()? {
        if let Some(keys) = strip_key(line.trim_ascii(), "#CXRLE") {
            read_extension(keys, &mut header, &mut runs)?;
        } else if runs.size.is_none() && is_size_line(line) {
            let text = before_runs(without_comment(uncut(line)?));
            let (size, rule) = split_at_key(text, "rule");
            runs.size = Some(read_size(size)?);
            read_rule_field(value(rule).unwrap_or(rule), &mut header)?;
            let length = text.len();
            input.consume(length);
            continue;
        } else {
            let is_above_size = runs.size.is_none();
            // Below the size, `!` ends the pattern.
            let is_comment = is_blank(line) || is_above_size && is_bang_comment(line);
            let is_title = !is_comment && is_above_size && is_title(line);
            let looks_like_header =
                line.contains(&b'=') || !split_at_key(line, "rule").1.is_empty();
            let error_if_header = (is_title && looks_like_header).then(|| bad_header(line));
            if !rule_lines.read(input, &mut header)? {
                if !is_comment && !is_title {
                    break;
                }
                if let Some(error) = error_if_header {
                    mangled_header = Some(input.locate(error));
                }
            }
        }
        input.skip_line()?;
    }
    match (runs.size, mangled_header) {
        (None, Some(error)) => Err(error),
        (None, None) if input.line()?.is_none() => {
            refuse!(Malformed, "the input has no header and no runs")
        }
        _ => {
            rule_lines.finish(&mut header)?;
            Ok((header, Box::new(runs)))
        }
    }
}

/// A header without the runs that join it when a pattern is pasted as one line.
fn before_runs(line: &[u8]) -> &[u8] {
    let mark = line.iter().position(|byte| b"$!".contains(byte));
    let gap = mark.and_then(|mark| line[..mark].iter().rposition(u8::is_ascii_whitespace));
    &line[..gap.unwrap_or(line.len())]
}

fn bad_header(text: &[u8]) -> Error {
    Error::new(
        ErrorKind::Malformed,
        format!(
            "bad header {}: expected x = WIDTH, y = HEIGHT, rule = RULE",
            quote(text)
        ),
    )
}

/// Whether a line starts as `x = 3, y = 3` does.
pub(crate) fn is_size_line(line: &[u8]) -> bool {
    let start = line.iter().take_while(|&&byte| is_separator(byte)).count();
    strip_key(&line[start..], "x").and_then(value).is_some()
}

/// What follows the `=` after a key.
fn value(text: &[u8]) -> Option<&[u8]> {
    text.trim_ascii_start().strip_prefix(b"=")
}

fn read_size(text: &[u8]) -> Result<(u64, u64)> {
    let words = text
        .split(|&byte| byte == b'=')
        .flat_map(fields)
        .collect::<Vec<_>>();
    match words[..] {
        // Life32 adds a position on the screen, as `h` and `v`.
        [_, width, b"y" | b"Y", height] | [_, width, b"y" | b"Y", height, b"h", _, b"v", _] => {
            Ok((side(width, "width")?, side(height, "height")?))
        }
        _ => Err(bad_header(text)),
    }
}

/// Reads `Pos=-7,3 Gen=40`. Either may be missing, and Golly may add other keys.
fn read_extension(keys: &[u8], header: &mut Header, runs: &mut RunDecoder) -> Result<()> {
    if let Some(text) = extension_value(keys, "Pos") {
        let Ok(position) = point(text) else {
            refuse!(
                Malformed,
                "bad Pos value {}: expected two integers up to 2^60",
                quote(text.trim_ascii())
            )
        };
        runs.position = Some(position);
    }
    if let Some(text) = extension_value(keys, "Gen") {
        let digits = fields(text).flatten().copied().collect::<Vec<_>>();
        header.generation = generations(&digits, "generation")?;
    }
    Ok(())
}

/// The value of one of those keys. It ends at the word before the next `=`.
fn extension_value<'a>(keys: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let (_, after_key) = split_at_key(keys, key);
    let text = value(after_key)?;
    let Some(next_sign) = text.iter().position(|&byte| byte == b'=') else {
        return Some(text);
    };
    let with_next_key = text[..next_sign].trim_ascii_end();
    let last = with_next_key
        .iter()
        .rposition(|byte| !byte.is_ascii_alphabetic());
    Some(&text[..last.map_or(0, |last| last + 1)])
}
