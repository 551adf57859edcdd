//! `pbm`: a Netpbm bitmap, in which black (1) is alive. The plain kind, `P1`, has a digit a cell.
//! The raw kind, `P4`, has a bit a cell, the leftmost highest, and starts each row on a new byte.
//!
//! ```text
//! P1
//! 3 2
//! 0 1 0
//! 1 1 1
//! ```

use super::canvas::Canvas;
use super::input::Input;
use super::output::Output;
use super::raster::{Pixels, RasterEncoder, pack, pack_spaced};
use super::reader::{Decoder, Opened};
use super::text::side;
use super::{Description, Header};
use crate::error::refuse;
use crate::span::low_bits;
use crate::{Edges, Grid, Result};

/// The digit after the `P`, if the bytes begin as a Netpbm file of any kind does.
pub(super) fn kind(bytes: &[u8]) -> Option<u8> {
    let [b'P', kind @ b'1'..=b'6', ref rest @ ..] = *bytes else {
        return None;
    };
    let after_gap = rest.trim_ascii_start();
    let has_gap = after_gap.len() < rest.len();
    (after_gap.starts_with(b"#") || has_gap && after_gap.first()?.is_ascii_digit()).then_some(kind)
}

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let raw = match kind(input.peek(256)?) {
        Some(b'1') => false,
        Some(b'4') => true,
        Some(_) => refuse!("the image is grey or in colour: only bitmaps, P1 and P4, can be read"),
        None => refuse!("the input does not begin with P1 or P4 and a size, as a pbm file does"),
    };
    input.consume(2);
    let (width, height) = (read_side(input, "width")?, read_side(input, "height")?);
    let grid = Some(Grid::new(width, height, Edges::Wrap)?);
    // Exactly one character ends the header, since raw cells may look like white space.
    skip_comment(input)?;
    match input.peek(1)? {
        [byte, ..] if byte.is_ascii_whitespace() => input.consume(1),
        _ => refuse!("the height is not followed by white space and the cells"),
    }
    let bitmap = Bitmap {
        width: width as i64,
        height: height as i64,
        raw,
    };
    Ok((Header { grid, ..header }, Box::new(bitmap)))
}

/// Moves to the end of the line if a comment comes next, and says whether one did.
fn skip_comment(input: &mut Input<'_>) -> Result<bool> {
    Ok(input.peek(1)?.starts_with(b"#") && input.skip_while(|byte| !b"\r\n".contains(&byte))? > 0)
}

fn skip_gap(input: &mut Input<'_>) -> Result<()> {
    while input.skip_while(|byte| byte.is_ascii_whitespace())? > 0 || skip_comment(input)? {}
    Ok(())
}

fn read_side(input: &mut Input<'_>, name: &str) -> Result<u64> {
    skip_gap(input)?;
    let bytes = input.peek(64)?;
    let length = bytes
        .iter()
        .take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#')
        .count();
    let value = side(&bytes[..length], name)?;
    input.consume(length);
    Ok(value)
}

struct Bitmap {
    width: i64,
    height: i64,
    raw: bool,
}

impl Decoder for Bitmap {
    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let Self { width, height, raw } = *self;
        for y in 0..height {
            let mut x = 0;
            while x < width {
                let most = (width - x).min(64) as usize;
                let cells = if raw {
                    read_raw(input, most)?
                } else {
                    read_plain(input, most)?
                };
                let Some((bits, count)) = cells else {
                    refuse!("the bitmap is cut short in row {} of {height}", y + 1)
                };
                canvas.paint(x, y, bits)?;
                x += count as i64;
            }
        }
        skip_gap(input)?;
        if !input.peek(1)?.is_empty() {
            refuse!("there is more data after the {width} x {height} bitmap");
        }
        Ok(())
    }
}

/// The next `count` cells, and that count.
fn read_raw(input: &mut Input<'_>, count: usize) -> Result<Option<(u64, usize)>> {
    let (mut word, length) = ([0; 8], count.div_ceil(8));
    let Some(bytes) = input.peek(length)?.get(..length) else {
        return Ok(None);
    };
    word[..length].copy_from_slice(bytes);
    input.consume(length);
    Ok(Some((
        u64::from_be_bytes(word).reverse_bits() & low_bits(count as u64),
        count,
    )))
}

/// From one to `most` of the next cells, and their count.
fn read_plain(input: &mut Input<'_>, most: usize) -> Result<Option<(u64, usize)>> {
    skip_gap(input)?;
    let bytes = input.peek(64)?;
    if let (bits, count @ 1..) = pack_spaced(bytes, b' ', most) {
        input.consume(2 * count);
        return Ok(Some((bits, count)));
    }
    let (bits, count) = pack(bytes, b'0');
    match count.min(most) {
        0 if bytes.is_empty() => Ok(None),
        0 => Err(input.unexpected("0 or 1")),
        count => {
            input.consume(count);
            Ok(Some((bits & low_bits(count as u64), count)))
        }
    }
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    let area = description.grid.area();
    output.put(format!("P4\n{} {}\n", area.width, area.height))?;
    Ok(RasterEncoder::new(area, Pixels::Bits, ""))
}
