//! `npy`: a NumPy array of zeros and ones, indexed `[y, x]`.
//!
//! The file is a signature, a version, the length of a header, the header, and the elements:
//!
//! ```text
//! {'descr': '|u1', 'fortran_order': False, 'shape': (12, 16), }
//! ```
//!
//! The crates for this header parse all of Python's literals, and 22 opening braces hang them.
//! Only these three entries are needed, so they are picked out here.

use parlife_model::{Edges, Grid, Result, Span, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::packing::{LOOKAHEAD, Packed, Spellings};
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::stream::input::{Input, LONGEST_LINE};
use crate::stream::output::Output;
use crate::syntax::fields::fields;
use crate::syntax::numbers::side;

pub(crate) const SIGNATURE: &[u8] = b"\x93NUMPY";

pub(crate) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let dictionary = read_dictionary(input)?;

    let shape = entry(&dictionary, "shape", "(", &[')'])?;
    let [height, width] = fields(shape.as_bytes()).collect::<Vec<_>>()[..] else {
        refuse!(
            Unsupported,
            "the array's shape is {}: expected two dimensions",
            quote(shape)
        )
    };
    let (width, height) = (side(width, "width")?, side(height, "height")?);
    let grid = Some(Grid::new(width, height, Edges::Wrap)?);
    let by_columns = match entry(&dictionary, "fortran_order", "", &[',', '}'])? {
        "True" => true,
        "False" => false,
        other => refuse!(
            Malformed,
            "the array's fortran_order is {}: expected True or False",
            quote(other)
        ),
    };
    let element = Element::of(entry(&dictionary, "descr", "'", &['\''])?)?;
    let array = Array {
        width,
        height,
        by_columns,
        spellings: Spellings::new(&vec![0; element.one.len()], &element.one),
        element,
    };
    Ok((Header { grid, ..header }, Box::new(array)))
}

/// The value of `key`, between `open` and any of the characters that may `close` it.
fn entry<'a>(dictionary: &'a str, key: &str, open: &str, close: &[char]) -> Result<&'a str> {
    if let Some((_, rest)) = dictionary.split_once(&format!("'{key}':"))
        && let Some(rest) = rest.strip_prefix(open)
        && let Some((value, _)) = rest.split_once(close)
    {
        return Ok(value);
    }
    refuse!(
        Malformed,
        "the npy header has no usable '{key}': expected a plain array of numbers"
    )
}

/// The header, without white space and with one kind of quotation mark.
fn read_dictionary(input: &mut Input<'_>) -> Result<String> {
    let bytes = input.peek(LONGEST_LINE)?;
    let (length, rest) = match bytes.strip_prefix(SIGNATURE) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u32::from_le_bytes([a, b, 0, 0]), rest),
        Some(&[2 | 3, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => refuse!(
            Malformed,
            "the input does not begin as an npy file of version 1, 2 or 3 does"
        ),
    };
    let Some((header, elements)) = rest.split_at_checked(length as usize) else {
        refuse!(Malformed, "the npy header is cut short or too long")
    };
    let dictionary = String::from_utf8_lossy(header)
        .replace(char::is_whitespace, "")
        .replace('"', "'");
    let count = bytes.len() - elements.len();
    input.consume(count);
    Ok(dictionary)
}

/// The type of the elements. In all types, zero bytes are 0.
struct Element {
    /// The bytes of 1.
    one: Vec<u8>,
    /// The bytes of -0.0, if it is a float.
    minus_zero: Option<Vec<u8>>,
    /// Whether every byte but 0 is true.
    is_bool: bool,
}

impl Element {
    /// The type with a name such as `<i4`.
    fn of(dtype: &str) -> Result<Self> {
        let name = dtype.trim_start_matches(['<', '>', '|', '=']);
        let (one, size) = match name {
            "b1" | "i1" | "u1" => (1, 1),
            "i2" | "u2" => (1, 2),
            "i4" | "u4" => (1, 4),
            "i8" | "u8" => (1, 8),
            "f2" => (0x3C00, 2),
            "f4" => (1f32.to_bits().into(), 4),
            "f8" => (1f64.to_bits(), 8),
            _ => refuse!(
                Unsupported,
                "the array's type is {}: expected bool, integer or float",
                quote(dtype)
            ),
        };
        let bytes_of = |bits: u64| {
            let mut bytes = bits.to_le_bytes()[..size].to_vec();
            if dtype.starts_with('>') {
                bytes.reverse();
            }
            bytes
        };
        let sign = 1 << (8 * size - 1);
        Ok(Self {
            one: bytes_of(one),
            minus_zero: name.starts_with('f').then(|| bytes_of(sign)),
            is_bool: name == "b1",
        })
    }

    /// Whether an element is 1, if it is 0 or 1.
    fn is_live(&self, bytes: &[u8]) -> Option<bool> {
        if bytes.iter().all(|&byte| byte == 0) || self.minus_zero.as_deref() == Some(bytes) {
            Some(false)
        } else {
            (self.is_bool || bytes == self.one).then_some(true)
        }
    }
}

struct Array {
    width: u64,
    height: u64,
    by_columns: bool,
    element: Element,
    spellings: Spellings,
}

impl Array {
    /// Some of the next `most` elements, of which the first is `[y, x]`.
    #[inline]
    fn pack(&mut self, bytes: &[u8], most: usize, (x, y): (u64, u64)) -> Result<Packed> {
        let packed = self.spellings.pack(bytes, most);
        if packed.cells > 0 {
            return Ok(packed);
        }
        let Some(bytes) = bytes.get(..self.element.one.len()) else {
            refuse!(
                Malformed,
                "element [{y}, {x}] is missing: the file is cut short"
            )
        };
        let Some(is_live) = self.element.is_live(bytes) else {
            refuse!(Malformed, "element [{y}, {x}] is neither 0 nor 1")
        };
        self.spellings.learn(is_live, bytes);
        Ok(Packed::one(is_live, bytes.len()))
    }

    /// Reads a row, or a column if the array is stored by columns.
    fn read_line(
        &mut self,
        line: u64,
        input: &mut Input<'_>,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let length = if self.by_columns {
            self.height
        } else {
            self.width
        };
        let mut along = 0;
        while along < length {
            let (x, y) = if self.by_columns {
                (line, along)
            } else {
                (along, line)
            };
            let most = (length - along).min(64) as usize;
            let packed = self.pack(input.peek(LOOKAHEAD)?, most, (x, y))?;
            if self.by_columns {
                let column = Span {
                    x: y,
                    y: x,
                    bits: &[packed.bits],
                };
                for y in column.columns() {
                    canvas.paint_cell(x as i64, y as i64)?;
                }
            } else {
                canvas.paint(x as i64, y as i64, packed.bits)?;
            }
            input.consume(packed.bytes);
            along += packed.cells as u64;
        }
        Ok(())
    }
}

impl Decoder for Array {
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        _: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let Self { width, height, .. } = *self;
        let lines = if self.by_columns { width } else { height };
        for line in 0..lines {
            self.read_line(line, input, canvas)?;
        }
        if !input.peek(1)?.is_empty() {
            refuse!(
                Malformed,
                "there is more data after the {width} x {height} array"
            );
        }
        Ok(())
    }
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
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
