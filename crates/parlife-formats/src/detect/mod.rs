//! Telling a file's format from its content.
//!
//! Binary formats have a signature. In text, the first line that is neither a comment nor a title
//! decides. Where two readings are possible, the error names both and the options that choose.

mod numbers;
mod text;

use parlife_model::{Result, refuse};

use crate::formats::netpbm::{Kind, SIGNATURE_LENGTH};
use crate::formats::npy;
use crate::metadata::format::Format;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;

/// The beginnings of files that are often mistaken for patterns.
const FOREIGN_SIGNATURES: &[(&[u8], &str)] = &[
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
        Some(Format::Rle) => match text::format_of(input, options) {
            Ok(Format::Dblife) => Ok(Format::Dblife),
            Err(error) if error.io_error().is_some() => Err(error),
            _ => Ok(Format::Rle),
        },
        Some(format) => Ok(format),
        None => text::format_of(input, options),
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
    if let Some((_, what)) = FOREIGN_SIGNATURES
        .iter()
        .find(|(signature, _)| start.starts_with(signature))
    {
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
