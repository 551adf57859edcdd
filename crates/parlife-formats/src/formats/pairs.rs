//! `pairs`: a cell a line, with no header. Other formats list their cells in the same way.
//!
//! ```text
//! 3, 2
//! 3, 3
//! ```

use parlife_model::{Error, ErrorKind, Grid, Result, Span, quote, refuse};

use crate::decode::canvas::{Canvas, Origin};
use crate::decode::decoder::{Decoder, Opened};
use crate::encode::encoder::Encoder;
use crate::encode::raster::ONES;
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::comments::{is_preamble, pass_over};
use crate::syntax::text::{
    fields, is_bang_comment, is_blank, is_separator, names_columns, number, point, side,
    two_fields, whole, whole_number, without_comment,
};

/// Headings that put the row before the column.
const SWAPPED_HEADINGS: [[&str; 2]; 6] = [
    ["y", "x"],
    ["row", "col"],
    ["row", "column"],
    ["rows", "cols"],
    ["rows", "columns"],
    ["r", "c"],
];

pub(crate) fn open(input: &mut Input<'_>, header: Header, options: &ReadOptions) -> Result<Opened> {
    loop {
        let number = input.line_number();
        let Some(line) = input.line()?.filter(|line| is_preamble(line)) else {
            break;
        };
        check_title(line, number, options)?;
        pass_over(input, &header)?;
    }
    let Some(line) = input.line()? else {
        refuse!(Malformed, "the input has no cells")
    };
    let mut decoder = PairDecoder::new(Origin::Corner);
    if let [count] = fields(line).take(2).collect::<Vec<_>>()[..] {
        let cells = side(count, "count")?;
        let line = input.line_number();
        decoder.count = Some(Count { line, cells });
        input.skip_line()?;
    }
    Ok((header, Box::new(decoder)))
}

/// Refuses a title that says something about the cells.
fn check_title(line: &[u8], line_number: u64, options: &ReadOptions) -> Result<()> {
    let text = without_comment(line).trim_ascii().to_ascii_lowercase();
    let heading = two_fields(&text).unwrap_or_default();
    let is_swapped = SWAPPED_HEADINGS
        .iter()
        .any(|names| names.map(str::as_bytes) == heading);
    if is_swapped && !options.transpose {
        refuse!(
            Ambiguous,
            "the heading {} puts the row first: give --transpose",
            quote(line)
        );
    }
    let mut words = text.split(|byte| b"=:".contains(byte)).flat_map(fields);
    if !is_bang_comment(line) && words.any(|word| number(word).is_some()) {
        refuse!(
            Ambiguous,
            "{} could be a title, a header or a cell with a slip in it: \
             give --skip {line_number} to pass over it",
            quote(line)
        );
    }
    Ok(())
}

/// Reads pairs up to the end of the input.
pub(crate) struct PairDecoder {
    origin: Origin,
    count: Option<Count>,
}

/// A number alone above the pairs, which must be how many there are.
struct Count {
    line: u64,
    cells: u64,
}

impl PairDecoder {
    pub(crate) fn new(origin: Origin) -> Self {
        Self {
            origin,
            count: None,
        }
    }
}

impl Decoder for PairDecoder {
    fn origin(&self) -> Origin {
        self.origin
    }

    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let mut listed = 0;
        loop {
            listed += read_plain_pairs(input, canvas)?;
            let Some(line) = input.line()? else {
                break;
            };
            if is_blank(line) || names_columns(line) {
                pass_over(input, header)?;
                continue;
            }
            let (x, y) = match pair_of_floats(line) {
                Some(pair) if header.format == Format::Pairs => pair,
                _ => point(line)?,
            };
            canvas.dot(x, y)?;
            listed += 1;
            input.skip_line()?;
        }
        match self.count {
            Some(Count { line, cells }) if cells != listed => {
                let cause = format!(
                    "{cells} could be a count, but {listed} cells follow: \
                     give --skip {line} to pass over it, or --from coords if it is a width"
                );
                Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line))
            }
            _ => Ok(()),
        }
    }
}

/// Reads the lines at hand for as long as they are plain pairs, and counts them.
fn read_plain_pairs(input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<u64> {
    let bytes = input.peek(64)?;
    let mut done = 0;
    let mut count = 0;
    while let Some((x, y, length)) = plain_pair(&bytes[done..]) {
        if let Err(error) = canvas.dot(x, y) {
            input.consume(done);
            return Err(error);
        }
        done += length;
        count += 1;
    }
    input.consume(done);
    Ok(count)
}

/// Two whole numbers in any notation, as `numpy.savetxt` writes them.
fn pair_of_floats(line: &[u8]) -> Option<(i64, i64)> {
    let [x, y] = two_fields(line).filter(|_| whole(line).is_ok())?;
    whole_number(x).zip(whole_number(y))
}

/// The pair on a line as a program would write it, and the length of that line. It may miss one
/// near the end of `bytes`.
#[inline(always)]
pub(crate) fn plain_pair(bytes: &[u8]) -> Option<(i64, i64, usize)> {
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

pub(crate) fn begin(description: &Description) -> PairEncoder {
    PairEncoder::new(description.grid, Origin::Corner, ", ")
}

/// Writes a line for each cell, and a closing text after the last.
pub(crate) struct PairEncoder {
    zero: (u64, u64),
    separator: &'static str,
    pub(crate) closing: String,
}

impl PairEncoder {
    pub(crate) fn new(grid: Grid, origin: Origin, separator: &'static str) -> Self {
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
