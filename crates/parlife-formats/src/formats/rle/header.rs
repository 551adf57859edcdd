//! The lines above the runs.

use parlife_model::{Error, ErrorKind, Result, quote, refuse};

use super::decode::RunDecoder;
use crate::decode::decoder::Opened;
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::syntax::rule_text::{RuleLines, read_rule_field};
use crate::syntax::text::{
    fields, generations, is_bang_comment, is_blank, is_separator, is_title, point, side,
    split_at_key, strip_key, whole, without_comment,
};

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let mut runs = RunDecoder::default();
    // A title that may be a mangled header, whose rule must not be lost without a word.
    let mut doubt = None;
    let mut rule_lines = RuleLines::default();
    while let Some(line) = input.line()? {
        if let Some(keys) = strip_key(line.trim_ascii(), "#CXRLE") {
            read_extension(keys, &mut header, &mut runs)?;
        } else if runs.size.is_none() && is_size_line(line) {
            let text = before_runs(without_comment(whole(line)?));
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
            let if_header = (is_title && looks_like_header).then(|| bad_header(line));
            if !rule_lines.read(input, &mut header)? {
                if !is_comment && !is_title {
                    break;
                }
                if let Some(error) = if_header {
                    doubt = Some(input.locate(error));
                }
            }
        }
        input.skip_line()?;
    }
    match (runs.size, doubt) {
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
    let find = |key| {
        let text = value(split_at_key(keys, key).1)?;
        // The value ends at the word before the next `=`.
        let Some(next) = text.iter().position(|&byte| byte == b'=') else {
            return Some(text);
        };
        let before = text[..next].trim_ascii_end();
        Some(
            &before[..before
                .iter()
                .rposition(|byte| !byte.is_ascii_alphabetic())
                .map_or(0, |end| end + 1)],
        )
    };
    if let Some(text) = find("Pos") {
        let Ok(position) = point(text) else {
            refuse!(
                Malformed,
                "bad Pos value {}: expected two integers up to 2^60",
                quote(text.trim_ascii())
            )
        };
        runs.position = Some(position);
    }
    if let Some(text) = find("Gen") {
        let digits = fields(text).flatten().copied().collect::<Vec<_>>();
        header.generation = generations(&digits, "generation")?;
    }
    Ok(())
}
