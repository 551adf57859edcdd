//! `matrix`: the side of a square with a dead border, a cycle count, and then a digit a cell.
//! `rows` is the digits alone.
//!
//! ```text
//! 3 100
//! 010
//! 010
//! 010
//! ```

use super::canvas::Canvas;
use super::coords::read_header;
use super::input::Input;
use super::output::Output;
use super::raster::{Pixels, RasterEncoder, pack, pack_spaced};
use super::reader::{Decoder, Opened};
use super::text::{is_blank, is_separator};
use super::{Description, Header};
use crate::error::refuse;
use crate::{Edges, Grid, Result};

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let ([side], cycles) = read_header(input, ["side"])?;
    let grid = Some(Grid::new(side, side, Edges::Dead)?);
    let header = Header {
        grid,
        cycles: Some(cycles),
        ..header
    };
    Ok((header, Box::new(Square { side: side as i64 })))
}

struct Square {
    side: i64,
}

impl Decoder for Square {
    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let side = self.side;
        for y in 0..side {
            if input.skip_lines(is_blank)?.is_none() {
                refuse!("the matrix has {y} rows, expected {side}");
            }
            let cells = read_row(input, |x, bits, end| {
                if end <= side {
                    canvas.paint(x, y, bits)
                } else {
                    Ok(())
                }
            })?;
            if cells != side {
                refuse!("{}", wrong_length(cells, side));
            }
            input.skip_line()?;
        }
        if input.skip_lines(is_blank)?.is_some() {
            refuse!("the matrix has more than the {side} rows expected");
        }
        Ok(())
    }
}

/// Reads up to the end of the line, and counts the digits. `paint` gets them up to 64 at a time:
/// their first column, their bits, and the column after their last.
pub(super) fn read_row(
    input: &mut Input<'_>,
    mut paint: impl FnMut(i64, u64, i64) -> Result<()>,
) -> Result<i64> {
    let mut x = 0;
    loop {
        let bytes = input.peek(64)?;
        if let [b'0' | b'1', gap, ..] = *bytes
            && is_separator(gap)
        {
            let (bits, count) = pack_spaced(bytes, gap, 64);
            paint(x, bits, x + count as i64)?;
            input.consume(2 * count);
            x += count as i64;
            continue;
        }
        let (bits, count) = pack(bytes, b'0');
        if count == 0 {
            match bytes.first() {
                None | Some(b'\n' | b'#') => return Ok(x),
                Some(&byte) if is_separator(byte) => input.consume(1),
                Some(_) => return Err(input.unexpected("a matrix row of 0 and 1")),
            }
        } else {
            paint(x, bits, x + count as i64)?;
        }
        input.consume(count);
        x += count as i64;
    }
}

pub(super) fn wrong_length(cells: i64, expected: i64) -> String {
    format!("the row has {cells} cells, expected {expected}")
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    output.put(format!(
        "{} {}\n",
        description.grid.area().width,
        description.cycles
    ))?;
    Ok(begin_rows(description))
}

pub(super) fn begin_rows(description: &Description) -> RasterEncoder {
    RasterEncoder::new(
        description.grid.area(),
        Pixels::Bytes {
            dead: b'0',
            live: b'1',
        },
        "\n",
    )
}
