//! Lists of cells, one `x y` pair a line.

use super::canvas::{Canvas, Origin};
use super::input::Input;
use super::output::Output;
use super::raster::ONES;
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
            let (bytes, mut done, mut outcome) = (input.peek(64)?, 0, Ok(()));
            while let Some((x, y, length)) = plain_pair(&bytes[done..]) {
                if let Err(error) = canvas.dot(x, y) {
                    outcome = Err(error);
                    break;
                }
                done += length;
            }
            input.consume(done);
            outcome?;
            let Some(line) = input.line()? else {
                return Ok(());
            };
            match point(line) {
                Ok((x, y)) => canvas.dot(x, y)?,
                Err(_) if is_blank(line) || names_columns(line) => {}
                Err(error) => return Err(error),
            }
            input.skip_line()?;
        }
    }
}

/// Whether a line is a table's heading, `x, y`.
pub(super) fn names_columns(line: &[u8]) -> bool {
    matches!(
        fields(line).take(3).collect::<Vec<_>>()[..],
        [b"x" | b"X", b"y" | b"Y"]
    )
}

/// The pair on a line as a program would write it, and the length of that line. It may miss one
/// near the end of `bytes`.
#[inline(always)]
pub(super) fn plain_pair(bytes: &[u8]) -> Option<(i64, i64, usize)> {
    let (x, rest) = plain_integer(bytes)?;
    let gap = rest
        .iter()
        .position(|&byte| !is_separator(byte))
        .filter(|&gap| gap > 0)?;
    let (y, rest) = plain_integer(&rest[gap..])?;
    Some((x, y, bytes.len() - rest.strip_prefix(b"\n")?.len()))
}

/// A leading integer that fits, and what follows it.
#[inline(always)]
fn plain_integer(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let [b'-', digits @ ..] = bytes else {
        return plain_number(bytes);
    };
    let (value, rest) = plain_number(digits)?;
    Some((-value, rest))
}

/// The same with no sign. In an unsorted list its length is a coin toss, so it is read eight bytes
/// at a time, with no branch for each.
#[inline(always)]
fn plain_number(digits: &[u8]) -> Option<(i64, &[u8])> {
    const POWERS_OF_TEN: [u64; 9] = [
        1,
        10,
        100,
        1000,
        10_000,
        100_000,
        1_000_000,
        10_000_000,
        100_000_000,
    ];

    let (mut value, mut length) = leading_digits(*digits.first_chunk()?);
    if (1..8).contains(&length) {
        return Some((value as i64, &digits[length..]));
    }
    while matches!(length, 8 | 16)
        && let (low, more @ 1..) = leading_digits(*digits[length..].first_chunk()?)
    {
        (value, length) = (
            value.wrapping_mul(POWERS_OF_TEN[more]).wrapping_add(low),
            length + more,
        );
    }
    Some((
        value
            .try_into()
            .ok()
            .filter(|_| (1..=19).contains(&length))?,
        &digits[length..],
    ))
}

/// The value of the leading digits, and their count.
#[inline(always)]
fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    let values = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    let above_nine = (values.wrapping_add(ONES * (0x80 - 10)) | values) & (ONES * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    // With the last digit in the highest byte, neighbours are joined into pairs, fours and the eight.
    let ones = values.unbounded_shl(64 - 8 * count);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

/// Writes a line for each cell, and a closing text after the last.
pub(super) struct PairEncoder {
    zero: (u64, u64),
    separator: &'static str,
    pub(super) closing: String,
}

impl PairEncoder {
    pub(super) fn new(grid: Grid, origin: Origin, separator: &'static str) -> Self {
        Self {
            zero: (origin.on(grid.x), origin.on(grid.y)),
            separator,
            closing: String::new(),
        }
    }
}

impl Encoder for PairEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        // Everything after x is the same all along the row.
        let (mut tail, mut length) = ([0; 24], 0);
        for part in [
            self.separator,
            digits.format(span.y.wrapping_sub(self.zero.1) as i64),
            "\n",
        ] {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_integers_of_every_length_end_at_any_other_byte() {
        for digits in [
            "1234567890123456789012345",
            "9999999999999999999999999",
            "0000000000000000000000007",
        ] {
            for (length, sign) in
                (0..=digits.len()).flat_map(|length| [(length, ""), (length, "-")])
            {
                let number = format!("{sign}{}", &digits[..length]);
                for end in (0..=255).filter(|&byte: &u8| !byte.is_ascii_digit() && byte != b'-') {
                    let rest = [&[end], &b"12345678"[..]].concat();
                    let expected = number
                        .parse()
                        .ok()
                        .filter(|_| length <= 19)
                        .map(|value| (value, &rest[..]));
                    assert_eq!(
                        plain_integer(&[number.as_bytes(), &rest].concat()),
                        expected,
                        "{number}"
                    );
                }
            }
        }
    }
}
