//! Telling a file's format from its content.
//!
//! Binary formats have a signature. In text, the first line that is neither a comment nor a title
//! decides. Where two readings are possible, the error names both and the options that choose.

mod numbers;

use parlife_model::{Error, ErrorKind, Result, quote, refuse};

use crate::decode::row_reader::count_cells;
use crate::formats::netpbm::{Kind, SIGNATURE_LENGTH};
use crate::formats::{dblife, macrocell, mcell, npy, rle};
use crate::metadata::format::Format;
use crate::metadata::options::{Alive, ReadOptions};
use crate::stream::input::Input;
use crate::stream::sample::Sample;
use crate::syntax::comments::is_preamble;
use crate::syntax::symbols::{STANDARD_LIVE, Symbols, is_drawn, is_surely_live, picture_start};
use crate::syntax::text::{
    directive, fields, is_bang_comment, is_blank, is_numeric, names_columns, strip_key, two_fields,
    without_comment,
};

/// The beginnings of files that are often mistaken for patterns.
const STRANGERS: &[(&[u8], &str)] = &[
    (b"<", "a web page"),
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

/// Settles the format and sets the input up for it, past the lines that are to be skipped.
pub(super) fn prepare(input: &mut Input<'_>, options: &ReadOptions) -> Result<Format> {
    if input.peek(1)?.is_empty() {
        refuse!(Malformed, "the input is empty");
    }
    if options.skip > 0 {
        skip_lines(input, options.skip)?;
    }
    let start = input.peek(SIGNATURE_LENGTH)?;
    let format = match options.format {
        Some(format) => Some(format),
        None => from_signature(start)?,
    };
    if !is_binary(format, start) {
        input.treat_as_text();
    } else if options.skip > 0 {
        refuse!(
            Invalid,
            "--skip is for text, and what follows the lines is not"
        );
    }
    match format {
        // Such files are often named `.rle`, and none is valid as that.
        Some(Format::Rle) => match from_text(input, options) {
            Ok(Format::Dblife) => Ok(Format::Dblife),
            Err(error) if error.io_error().is_some() => Err(error),
            _ => Ok(Format::Rle),
        },
        Some(format) => Ok(format),
        None => from_text(input, options),
    }
}

fn skip_lines(input: &mut Input<'_>, count: u64) -> Result<()> {
    input.treat_as_text();
    for skipped in 1..=count {
        input.skip_line()?;
        if input.peek(1)?.is_empty() {
            refuse!(
                Invalid,
                "--skip {count} leaves nothing: the input ends at line {skipped}"
            );
        }
    }
    Ok(())
}

fn from_signature(start: &[u8]) -> Result<Option<Format>> {
    if let Some((_, what)) = STRANGERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        refuse!(
            Unsupported,
            "unrecognised format: the input seems to be {what}"
        );
    }
    if start.starts_with(npy::SIGNATURE) {
        return Ok(Some(Format::Npy));
    }
    Ok(Kind::of(start)?.map(Kind::format))
}

fn is_binary(format: Option<Format>, start: &[u8]) -> bool {
    match format {
        Some(Format::Npy) => true,
        Some(Format::Pbm | Format::Pgm) => {
            Kind::of(start).is_ok_and(|kind| kind.is_some_and(Kind::is_raw))
        }
        _ => false,
    }
}

fn from_text(input: &mut Input<'_>, options: &ReadOptions) -> Result<Format> {
    let first_line = input.line_number();
    if let Some(format) = Sample::until(input, |sample| from_sample(sample, first_line, options))? {
        return Ok(format);
    }
    match Sample::first(input)?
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

/// The format, or `None` if the sample is too short to tell.
fn from_sample(
    sample: Sample<'_>,
    first_line: u64,
    options: &ReadOptions,
) -> Result<Option<Format>> {
    let first_row = picture_start(sample);
    let mut clues = Clues::default();
    let mut offset = 0;
    for (line, number) in sample.lines().zip(first_line..) {
        let rest = sample.tail(offset);
        let is_first_row = first_row == Some(offset);
        offset += line.len();
        let line = line.trim_ascii();
        if let Some(format) = from_header_line(line) {
            return Ok(Some(format));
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
    let is_empty_picture = clues.has_bang && sample.is_whole;
    Ok(is_empty_picture.then(|| from_picture(sample.tail(offset), &clues, options)))
}

/// The format that a line names, or that alone has such a line.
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

/// The format of a sample that starts with data, on the line `number`.
fn from_data(
    sample: Sample<'_>,
    number: u64,
    clues: &Clues,
    options: &ReadOptions,
) -> Result<Option<Format>> {
    let line = sample.trimmed_lines().next().unwrap_or_default();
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
        numbers::format_of(sample, number)
    } else if clues.has_bang {
        Ok(Some(from_picture(sample, clues, options)))
    } else if is_runs(without_comment(line)) {
        Ok(Some(Format::Rle))
    } else if starts_as_drawing || is_drawn(line) {
        Ok(Some(from_picture(sample, clues, options)))
    } else if starts_as_number {
        numbers::format_of(sample, number)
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
fn from_picture(sample: Sample<'_>, clues: &Clues, options: &ReadOptions) -> Format {
    if clues.has_position {
        return Format::Life105;
    }
    let is_comment = |line: &[u8]| is_bang_comment(line) || is_blank(line) && !is_drawn(line);
    let mut rows = sample.trimmed_lines().filter(|line| !is_comment(line));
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
        let first_row = sample.trimmed_lines().next().unwrap_or_default();
        let is_rectangle = is_drawn(first_row) && !sample.text.contains(&b'.') && given.is_none();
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
