//! `npy`: a NumPy array of zeros and ones, indexed `[y, x]`.
//!
//! The file is a signature, a version, the length of a header, the header, and the elements:
//!
//! ```text
//! {'descr': '|u1', 'fortran_order': False, 'shape': (12, 16), }
//! ```

use super::canvas::Canvas;
use super::input::{Input, LONGEST_LINE};
use super::output::Output;
use super::raster::{Pixels, RasterEncoder, pack};
use super::reader::{Decoder, Opened};
use super::text::{fields, side};
use super::{Description, Header};
use crate::error::{quote, refuse};
use crate::{Edges, Grid, Result, Span};

pub(super) const SIGNATURE: &[u8] = b"\x93NUMPY";

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let dictionary = read_dictionary(input)?;
    let entry = |key: &str, open: &str, close| {
        let value = dictionary
            .split_once(&format!("'{key}':"))
            .and_then(|(_, rest)| rest.strip_prefix(open));
        match value.and_then(|value| value.split_once(close)) {
            Some((value, _)) => Ok(value),
            None => {
                refuse!("the npy header has no usable '{key}': expected a plain array of numbers")
            }
        }
    };
    let shape = entry("shape", "(", &[')'][..])?;
    let [height, width] = fields(shape.as_bytes()).collect::<Vec<_>>()[..] else {
        refuse!(
            "the array's shape is {}: expected two dimensions",
            quote(shape)
        )
    };
    let (width, height) = (side(width, "width")?, side(height, "height")?);
    let grid = Some(Grid::new(width, height, Edges::Wrap)?);
    let by_columns = match entry("fortran_order", "", &[',', '}'])? {
        "True" => true,
        "False" => false,
        other => refuse!(
            "the array's fortran_order is {}: expected True or False",
            quote(other)
        ),
    };
    let one = spelling_of_one(entry("descr", "'", &['\''])?)?;
    let array = Array {
        width: width as i64,
        height: height as i64,
        by_columns,
        one,
    };
    Ok((Header { grid, ..header }, Box::new(array)))
}

/// The header, without white space and with one kind of quotation mark.
fn read_dictionary(input: &mut Input<'_>) -> Result<String> {
    let bytes = input.peek(LONGEST_LINE)?;
    let (length, rest) = match bytes.strip_prefix(SIGNATURE) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[2 | 3, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => refuse!("the input does not begin as an npy file of version 1, 2 or 3 does"),
    };
    let Some((header, elements)) = rest.split_at_checked(length as usize) else {
        refuse!("the npy header is cut short or too long")
    };
    let dictionary = String::from_utf8_lossy(header)
        .replace(char::is_whitespace, "")
        .replace('"', "'");
    let count = bytes.len() - elements.len();
    input.consume(count);
    Ok(dictionary)
}

/// The bytes of the number 1 in a type such as `<i4`. In all of them 0 is zero bytes.
fn spelling_of_one(dtype: &str) -> Result<Vec<u8>> {
    let mut one = match dtype.trim_start_matches(['<', '>', '|', '=']) {
        "b1" | "i1" | "u1" => vec![1],
        "i2" | "u2" => 1u16.to_le_bytes().into(),
        "i4" | "u4" => 1u32.to_le_bytes().into(),
        "i8" | "u8" => 1u64.to_le_bytes().into(),
        "f4" => 1f32.to_le_bytes().into(),
        "f8" => 1f64.to_le_bytes().into(),
        _ => refuse!(
            "the array's type is {}: expected bool, integer, float32 or float64",
            quote(dtype)
        ),
    };
    if dtype.starts_with('>') {
        one.reverse();
    }
    Ok(one)
}

struct Array {
    width: i64,
    height: i64,
    by_columns: bool,
    one: Vec<u8>,
}

impl Array {
    /// Packs up to `most` leading elements that are 0 or 1, at most 64, and counts them.
    fn pack(&self, bytes: &[u8], most: usize) -> (u64, usize) {
        if self.one.len() == 1 {
            return pack(&bytes[..bytes.len().min(most)], 0);
        }
        let (mut bits, mut count) = (0, 0);
        for element in bytes.chunks_exact(self.one.len()).take(most) {
            let differences = element
                .iter()
                .zip(&self.one)
                .map(|(&byte, &one)| (byte, byte ^ one));
            let (from_zero, from_one) =
                differences.fold((0, 0), |sum, next| (sum.0 | next.0, sum.1 | next.1));
            if from_zero.min(from_one) != 0 {
                break;
            }
            bits |= u64::from(from_one == 0) << count;
            count += 1;
        }
        (bits, count)
    }
}

impl Decoder for Array {
    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let size = self.one.len();
        let in_order = |along, line| {
            if self.by_columns {
                (line, along)
            } else {
                (along, line)
            }
        };
        let (length, lines) = in_order(self.width, self.height);
        for line in 0..lines {
            for along in (0..length).step_by(64) {
                let wanted = (length - along).min(64) as usize;
                let bytes = input.peek(64 * size)?;
                let (bits, count) = self.pack(bytes, wanted);
                if count < wanted {
                    let (x, y) = in_order(along + count as i64, line);
                    let cut_short = bytes.len() < (count + 1) * size;
                    let fault = if cut_short {
                        "missing: the file is cut short"
                    } else {
                        "neither 0 nor 1"
                    };
                    refuse!("element [{y}, {x}] is {fault}");
                }
                match self.by_columns {
                    true => Span {
                        x: along as u64,
                        y: 0,
                        bits: &[bits],
                    }
                    .columns()
                    .try_for_each(|y| canvas.dot(line, y as i64))?,
                    false => canvas.paint(along, line, bits)?,
                }
                input.consume(count * size);
            }
        }
        if !input.peek(1)?.is_empty() {
            refuse!(
                "there is more data after the {} x {} array",
                self.width,
                self.height
            );
        }
        Ok(())
    }
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    // The elements must start at a multiple of 64 bytes, and any shape fits in 128.
    const HEADER: usize = 128 - SIGNATURE.len() - 4;
    let area = description.grid.area();
    let (height, width) = (area.height, area.width);
    let dictionary =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({height}, {width}), }}");
    output.put(SIGNATURE)?;
    output.put([1, 0, HEADER as u8, 0])?;
    output.put(format!("{dictionary:0$}\n", HEADER - 1))?;
    Ok(RasterEncoder::new(
        area,
        Pixels::Bytes { dead: 0, live: 1 },
        "",
    ))
}
