//! Telling a text format from its first lines.

use parlife_model::{Error, ErrorKind, Result, quote, refuse};

use super::numbers;
use crate::decode::row_reader::count_cells;
use crate::formats::{apgcode, dblife, macrocell, mcell, rle};
use crate::metadata::format::Format;
use crate::metadata::options::{Alive, ReadOptions};
use crate::stream::input::Input;
use crate::stream::preview::Preview;
use crate::syntax::comments::{is_bang_comment, is_preamble};
use crate::syntax::fields::{
    directive, fields, is_blank, names_columns, strip_key, two_fields, without_comment,
};
use crate::syntax::numbers::is_numeric;
use crate::syntax::symbols::{STANDARD_LIVE, Symbols, is_drawn, is_surely_live, picture_start};

/// The format of the text that is left of the input, which is not consumed.
pub(super) fn format_of(input: &mut Input<'_>, options: &ReadOptions) -> Result<Format> {
    let first_line = input.line_number();
    if let Some(format) =
        Preview::until(input, |preview| from_preview(preview, first_line, options))?
    {
        return Ok(format);
    }
    match Preview::first(input)?
        .trimmed_lines()
        .find(|line| !is_blank(line))
    {
        Some(line) => refuse!(
            Malformed,
            "unrecognised format: no line is a header or cells, and the input begins {}",
            quote(line)
        ),
        None => refuse!(
            Malformed,
            "unrecognised format: the input shows only comments and white space"
        ),
    }
}

/// What the lines above the first line of data have shown.
#[derive(Default)]
struct Clues {
    /// A `!` comment, which announces a drawing.
    has_bang: bool,
    /// A `#P` line, which places one.
    has_position: bool,
    /// The heading `x, y`.
    has_heading: bool,
}

/// The format, or `None` if the preview is too short to tell.
fn from_preview(
    preview: Preview<'_>,
    first_line: u64,
    options: &ReadOptions,
) -> Result<Option<Format>> {
    let first_row = picture_start(preview);
    let mut clues = Clues::default();
    let mut offset = 0;
    for (line, number) in preview.lines().zip(first_line..) {
        let rest = preview.tail(offset);
        let is_first_row = first_row == Some(offset);
        offset += line.len();
        let line = line.trim_ascii();
        if let Some(format) = from_header_line(line) {
            return Ok(Some(format));
        }
        if !is_blank(line) && preview.is_whole && apgcode::is_all_codes(rest) {
            return Ok(Some(Format::Apgcode));
        }
        if directive(line, "#P").is_some() {
            clues.has_position = true;
        } else if is_first_row {
            return Ok(Some(from_picture(rest, &clues, options)));
        } else if is_preamble(line) {
            clues.has_bang |= is_bang_comment(line);
            clues.has_heading |= names_columns(line);
        } else {
            return from_data(rest, number, &clues, options);
        }
    }
    let is_empty_picture = clues.has_bang && preview.is_whole;
    Ok(is_empty_picture.then(|| from_picture(preview.tail(offset), &clues, options)))
}

/// The format that a line names, or that alone has such a line. A new text format with a
/// signature needs only an arm here.
fn from_header_line(line: &[u8]) -> Option<Format> {
    let version = strip_key(line, "#Life").and_then(|rest| fields(rest).next());
    match version {
        Some(b"1.05") => Some(Format::Life105),
        Some(b"1.06") => Some(Format::Life106),
        _ if macrocell::is_signature(line) => Some(Format::Macrocell),
        _ if mcell::is_signature(line) => Some(Format::Mcell),
        _ if rle::is_size_line(line) => Some(Format::Rle),
        _ => None,
    }
}

/// The format of a preview that starts with data, on the line `number`.
fn from_data(
    preview: Preview<'_>,
    number: u64,
    clues: &Clues,
    options: &ReadOptions,
) -> Result<Option<Format>> {
    let line = preview.trimmed_lines().next().unwrap_or_default();
    let first_field = fields(line).next().unwrap_or_default();
    let starts_as_number = matches!(
        first_field,
        [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..]
    );
    let starts_as_drawing = line
        .first()
        .is_some_and(|&first| first == b'.' || STANDARD_LIVE.contains(&first.into()));
    let is_numbers = is_numeric(line) && !line.ends_with(b".") || count_cells(line).is_some();

    if clues.has_heading && is_numbers && two_fields(line).is_some() {
        Ok(Some(Format::Pairs))
    } else if is_numbers && !starts_as_drawing {
        numbers::format_of(preview, number)
    } else if clues.has_bang {
        Ok(Some(from_picture(preview, clues, options)))
    } else if is_runs(without_comment(line)) {
        Ok(Some(Format::Rle))
    } else if starts_as_drawing || is_drawn(line) {
        Ok(Some(from_picture(preview, clues, options)))
    } else if starts_as_number {
        numbers::format_of(preview, number)
    } else {
        let cause = format!(
            "unrecognised format: {} is neither a title nor cells: give --skip {number} to pass over it",
            quote(line)
        );
        Err(Error::new(ErrorKind::Malformed, cause).at_line(number))
    }
}

/// Whether a line is the start of an RLE that has no header.
fn is_runs(line: &[u8]) -> bool {
    let has = |marks: &[u8]| line.iter().any(|byte| marks.contains(byte));
    has(b"$") || has(b"bo") && !has(b".O*") && has(b"b!123456789")
}

/// Tells a drawing on the plane from a rectangle of two symbols.
fn from_picture(preview: Preview<'_>, clues: &Clues, options: &ReadOptions) -> Format {
    if clues.has_position {
        return Format::Life105;
    }
    let is_comment = |line: &[u8]| is_bang_comment(line) || is_blank(line) && !is_drawn(line);
    let mut rows = preview.trimmed_lines().filter(|line| !is_comment(line));
    if clues.has_bang && rows.clone().any(dblife::has_counts) {
        return Format::Dblife;
    }
    let given = match options.alive {
        Some(Alive::Symbol(symbol)) => Some(symbol),
        _ => None,
    };
    let start = Symbols {
        first: given,
        second: None,
    };
    let Some(symbols) = rows.try_fold(start, Symbols::with_line) else {
        // A drawing may mix its live symbols. Anything else is an error in either format.
        let first_row = preview.trimmed_lines().next().unwrap_or_default();
        let is_rectangle = is_drawn(first_row) && !preview.text.contains(&b'.') && given.is_none();
        return if is_rectangle {
            Format::Rows
        } else {
            Format::Cells
        };
    };
    let is_drawing = match (symbols.first, symbols.second) {
        _ if symbols.contains('.') => given != Some('.'),
        (Some(only), None) => is_surely_live(only) || given.is_some(),
        (first, _) => first.is_none(),
    };
    if is_drawing {
        Format::Cells
    } else {
        Format::Rows
    }
}
