//! Lists of cells, one `x y` pair a line.

use super::canvas::{Canvas, Origin};
use super::input::Input;
use super::output::Output;
use super::reader::Decoder;
use super::text::{fields, is_blank, is_separator, point};
use super::writer::Encoder;
use crate::{Grid, Result, Span};

/// Reads pairs up to the end of the input.
pub(super) struct PairDecoder(pub(super) Origin);

impl Decoder for PairDecoder {
    fn origin(&self) -> Origin {
        self.0
    }

    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        loop {
            if let Some((x, y, length)) = plain_pair(input.peek(64)?) {
                canvas.paint(x, y, 1)?;
                input.consume(length);
                continue;
            }
            let Some(line) = input.line()? else { return Ok(()) };
            match point(line) {
                Ok((x, y)) => canvas.paint(x, y, 1)?,
                Err(_) if is_blank(line) || names_columns(line) => {}
                Err(error) => return Err(error),
            }
            input.skip_line()?;
        }
    }
}

/// Whether a line is a table's heading, `x, y`.
pub(super) fn names_columns(line: &[u8]) -> bool {
    matches!(fields(line).take(3).collect::<Vec<_>>()[..], [b"x" | b"X", b"y" | b"Y"])
}

/// The pair on a line as a program would write it, and the length of that line.
#[inline]
pub(super) fn plain_pair(bytes: &[u8]) -> Option<(i64, i64, usize)> {
    let (x, rest) = plain_integer(bytes)?;
    let gap = rest.iter().position(|&byte| !is_separator(byte)).filter(|&gap| gap > 0)?;
    let (y, rest) = plain_integer(&rest[gap..])?;
    Some((x, y, bytes.len() - rest.strip_prefix(b"\n")?.len()))
}

/// A leading integer that is too short to overflow, and what follows it.
#[inline]
fn plain_integer(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let (sign, digits) = bytes.strip_prefix(b"-").map_or((1, bytes), |digits| (-1, digits));
    let mut value = 0;
    for (length, &byte) in digits.iter().take(18).enumerate() {
        if !byte.is_ascii_digit() {
            return (length > 0).then(|| (sign * value, &digits[length..]));
        }
        value = 10 * value + i64::from(byte - b'0');
    }
    None
}

/// Writes a line for each cell, and a closing text after the last.
pub(super) struct PairEncoder {
    zero: (u64, u64),
    separator: &'static str,
    pub(super) closing: String,
}

impl PairEncoder {
    pub(super) fn new(grid: Grid, origin: Origin, separator: &'static str) -> Self {
        Self { zero: (origin.on(grid.x), origin.on(grid.y)), separator, closing: String::new() }
    }
}

impl Encoder for PairEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        // Everything after x is the same all along the row.
        let (mut tail, mut length) = ([0; 24], 0);
        for part in [self.separator, digits.format(span.y.wrapping_sub(self.zero.1) as i64), "\n"] {
            tail[length..][..part.len()].copy_from_slice(part.as_bytes());
            length += part.len();
        }
        span.columns().try_for_each(|x| {
            output.put(digits.format(x.wrapping_sub(self.zero.0) as i64))?;
            output.put_start(tail, length)
        })
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        output.put(&self.closing)
    }
}
