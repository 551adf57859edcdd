//! `pbm` and `pgm`: Netpbm's bitmaps, in which black is alive, and its grey images, in which
//! white is. In both, that is the pixel with the highest value.
//!
//! ```text
//! P1         P2
//! 3 2        3 2
//! 0 1 0      255
//! 1 1 1      0 255 0 255 255 255
//! ```

use parlife_model::{Edges, Grid, Result, low_bits, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::packing::{LOOKAHEAD, Packed, Spellings};
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::options::{Alive, ReadOptions};
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::numbers::side;

/// The bytes that [`Kind::of`] needs.
pub(crate) const SIGNATURE_LENGTH: usize = 256;

/// How the pixels are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `P1`: a digit each.
    PlainBitmap,
    /// `P2`: a decimal number each.
    PlainGrey,
    /// `P4`: a bit each, the leftmost highest. Each row starts on a new byte.
    RawBitmap,
    /// `P5`: a byte each, or two if white is above 255.
    RawGrey,
}

impl Kind {
    /// The kind, if the bytes begin as a Netpbm file does.
    pub(crate) fn of(bytes: &[u8]) -> Result<Option<Self>> {
        let [b'P', digit, rest @ ..] = bytes else {
            return Ok(None);
        };
        let after_gap = rest.trim_ascii_start();
        let has_gap = after_gap.len() < rest.len();
        let has_size = has_gap && after_gap.first().is_some_and(u8::is_ascii_digit);
        if !has_size && !after_gap.starts_with(b"#") {
            return Ok(None);
        }
        Ok(match digit {
            b'1' => Some(Self::PlainBitmap),
            b'2' => Some(Self::PlainGrey),
            b'4' => Some(Self::RawBitmap),
            b'5' => Some(Self::RawGrey),
            b'3' | b'6' => refuse!(Unsupported, "the image is in colour: save it as pbm or pgm"),
            _ => None,
        })
    }

    pub(crate) fn format(self) -> Format {
        match self {
            Self::PlainBitmap | Self::RawBitmap => Format::Pbm,
            Self::PlainGrey | Self::RawGrey => Format::Pgm,
        }
    }

    pub(crate) fn is_raw(self) -> bool {
        matches!(self, Self::RawBitmap | Self::RawGrey)
    }
}

pub(crate) fn open(
    input: &mut Input<'_>,
    mut header: Header,
    options: &ReadOptions,
) -> Result<Opened> {
    let format = header.format;
    let kind = match Kind::of(input.peek(SIGNATURE_LENGTH)?)? {
        Some(kind) if kind.format() == format => kind,
        Some(kind) => refuse!(Malformed, "the image is {}, not {format}", kind.format()),
        None => refuse!(
            Malformed,
            "the input does not begin with P, a digit and a size, as {format} does"
        ),
    };
    let is_inverted = match options.alive {
        None => false,
        Some(Alive::Black) => format == Format::Pgm,
        Some(Alive::White) => format == Format::Pbm,
        Some(symbol) => refuse!(
            Invalid,
            "--alive for an image is black or white, not {symbol}"
        ),
    };
    input.consume(2);
    let width = read_number(input, "width")?;
    let height = read_number(input, "height")?;
    header.grid = Some(Grid::new(width, height, Edges::Wrap)?);
    let highest = match format {
        Format::Pgm => read_white(input)?,
        _ => 1,
    };
    // Exactly one character ends the header, since raw pixels may look like white space.
    skip_comment(input)?;
    match input.peek(1)? {
        [byte, ..] if byte.is_ascii_whitespace() => input.consume(1),
        _ => refuse!(
            Malformed,
            "the header is not followed by white space and the pixels"
        ),
    }
    let image = Image {
        kind,
        width,
        height,
        highest,
        is_inverted,
        spellings: Spellings::default(),
    };
    Ok((header, Box::new(image)))
}

/// Moves to the end of the line if a comment comes next, and says whether one did.
fn skip_comment(input: &mut Input<'_>) -> Result<bool> {
    Ok(input.peek(1)?.starts_with(b"#") && input.skip_while(|byte| !b"\r\n".contains(&byte))? > 0)
}

fn skip_gap(input: &mut Input<'_>) -> Result<()> {
    while input.skip_while(|byte| byte.is_ascii_whitespace())? > 0 || skip_comment(input)? {}
    Ok(())
}

/// The leading bytes up to white space or a comment.
fn first_word(bytes: &[u8]) -> &[u8] {
    let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
    let mut words = bytes.split(|&byte| byte.is_ascii_whitespace() || byte == b'#');
    words.next().unwrap_or_default()
}

fn read_number(input: &mut Input<'_>, name: &str) -> Result<u64> {
    skip_gap(input)?;
    let word = first_word(input.peek(LOOKAHEAD)?);
    let value = side(word, name)?;
    let length = word.len();
    input.consume(length);
    Ok(value)
}

fn read_white(input: &mut Input<'_>) -> Result<u64> {
    match read_number(input, "value of white")? {
        white @ 1..=65535 => Ok(white),
        white => refuse!(
            Malformed,
            "the value of white is {white}: expected 1 to 65535"
        ),
    }
}

struct Image {
    kind: Kind,
    width: u64,
    height: u64,
    /// The highest value of a pixel, which is the only one besides 0 that it may have.
    highest: u64,
    /// Whether 0 is alive.
    is_inverted: bool,
    spellings: Spellings,
}

impl Decoder for Image {
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        _: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let Self { width, height, .. } = *self;
        for y in 0..height {
            let mut x = 0;
            while x < width {
                let Some(mut packed) = self.read_pixels(x, y, input)? else {
                    refuse!(
                        Malformed,
                        "the image is cut short in row {} of {height}",
                        y + 1
                    )
                };
                if self.is_inverted {
                    packed.bits ^= low_bits(packed.cells as u64);
                }
                canvas.paint(x as i64, y as i64, packed.bits)?;
                input.consume(packed.bytes);
                x += packed.cells as u64;
            }
        }
        skip_gap(input)?;
        if !input.peek(1)?.is_empty() {
            refuse!(
                Malformed,
                "there is more data after the {width} x {height} image"
            );
        }
        Ok(())
    }
}

impl Image {
    /// Some of the row's pixels from `(x, y)` on, or `None` at the end of the input.
    fn read_pixels(&mut self, x: u64, y: u64, input: &mut Input<'_>) -> Result<Option<Packed>> {
        let most = (self.width - x).min(64) as usize;
        if self.kind == Kind::RawBitmap {
            return Ok(unpack_bits(input.peek(8)?, most));
        }
        let packed = self.spellings.pack(input.peek(LOOKAHEAD)?, most);
        if packed.cells > 0 {
            return Ok(Some(packed));
        }
        if !self.kind.is_raw() {
            skip_gap(input)?;
        }
        let bytes = input.peek(LOOKAHEAD)?;
        let (value, length) = match (self.kind, bytes) {
            (_, []) => return Ok(None),
            (Kind::RawGrey, &[byte, ..]) if self.highest < 256 => (byte.into(), 1),
            (Kind::RawGrey, &[high, low, ..]) => (u16::from_be_bytes([high, low]).into(), 2),
            (Kind::RawGrey, _) => return Ok(None),
            (Kind::PlainGrey, _) => (side(first_word(bytes), "pixel")?, first_word(bytes).len()),
            (_, &[digit @ (b'0' | b'1'), ..]) => ((digit - b'0').into(), 1),
            _ => return Err(input.unexpected("0 or 1")),
        };
        if value != 0 && value != self.highest {
            refuse!(
                Malformed,
                "pixel {x}, {y} is {value}, which is neither black (0) nor white ({})",
                self.highest
            );
        }
        let mut spelling = length;
        if !self.kind.is_raw() {
            let after = bytes[length..].iter().take(LOOKAHEAD);
            spelling += after.take_while(|byte| byte.is_ascii_whitespace()).count();
        }
        // With no gap after it, a number could be the start of a longer one.
        // The gap after a row's last pixel is not the usual one.
        let is_whole = self.kind != Kind::PlainGrey || spelling > length;
        if is_whole && (self.kind.is_raw() || x + 1 < self.width) {
            self.spellings.learn(value != 0, &bytes[..spelling]);
        }
        Ok(Some(Packed::one(value != 0, spelling)))
    }
}

/// The next `cells` pixels of a raw bitmap.
fn unpack_bits(bytes: &[u8], cells: usize) -> Option<Packed> {
    let length = cells.div_ceil(8);
    let mut word = [0; 8];
    word[..length].copy_from_slice(bytes.get(..length)?);
    Some(Packed {
        bits: u64::from_be_bytes(word).reverse_bits() & low_bits(cells as u64),
        cells,
        bytes: length,
    })
}

pub(crate) fn begin_pbm(
    description: &Description,
    output: &mut Output<'_>,
) -> Result<RasterEncoder> {
    let area = description.grid.area();
    output.put(format!("P4\n{} {}\n", area.width, area.height))?;
    Ok(RasterEncoder::new(area, Pixels::Bits, ""))
}

pub(crate) fn begin_pgm(
    description: &Description,
    output: &mut Output<'_>,
) -> Result<RasterEncoder> {
    let area = description.grid.area();
    output.put(format!("P5\n{} {}\n255\n", area.width, area.height))?;
    let greys = Pixels::Bytes { dead: 0, live: 255 };
    Ok(RasterEncoder::new(area, greys, ""))
}
