//! `rows`: a rectangle of digits or of two symbols, alone or below its size.
//!
//! ```text
//! 0,1,0      2 3
//! 1,1,1      -X-
//!            XXX
//! ```
//!
//! The height, and which symbol is alive, are known only at the end of the file. So all rows are
//! read when it is opened, and held at a bit a cell.

use parlife_model::{Edges, Error, ErrorKind, Grid, Result, Span, low_bits, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::memory::push_within;
use crate::decode::packing::Packed;
use crate::decode::row_reader::{RowReader, count_cells, wrong_length};
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::{Input, LONGEST_LINE};
use crate::stream::sample::Sample;
use crate::syntax::comments::{is_preamble, pass_over};
use crate::syntax::symbols::{Symbols, is_drawn, picture_start};
use crate::syntax::text::{fields, is_bang_comment, is_blank, is_separator, number, side};

pub(crate) fn open(input: &mut Input<'_>, header: Header, options: &ReadOptions) -> Result<Opened> {
    let title = skip_preamble(input, &header)?;
    let size = read_size(input, &header)?;
    let rectangle = Rectangle::read(input, &header, options)?;
    match (size, title) {
        (Some(size), _) => size.check(&rectangle)?,
        (None, Some(title)) => title.check(&rectangle)?,
        (None, None) => {}
    }
    let grid = Some(Grid::new(rectangle.width, rectangle.height, Edges::Wrap)?);
    Ok((Header { grid, ..header }, Box::new(rectangle)))
}

/// Moves to the size or the first row, and gives the last title on the way.
fn skip_preamble(input: &mut Input<'_>, header: &Header) -> Result<Option<Title>> {
    let offset = input.offset();
    let first_row = picture_start(Sample::first(input)?).map(|start| offset + start as u64);
    let mut title = None;
    while Some(input.offset()) != first_row
        && let Some(line) = input.line()?.filter(|line| is_preamble(line))
    {
        if !is_blank(line) || is_drawn(line) {
            let text = line.to_vec();
            let line = input.line_number();
            title = Some(Title { line, text });
        }
        pass_over(input, header)?;
    }
    Ok(title)
}

/// The line above the first row. With no size to go by, it may be a row with a slip in it.
struct Title {
    line: u64,
    text: Vec<u8>,
}

impl Title {
    fn check(&self, rectangle: &Rectangle) -> Result<()> {
        let cells_in = |field: &[u8]| {
            if field.contains(&b'.') && number(field).is_some() {
                return 1;
            }
            let field = String::from_utf8_lossy(field);
            let cells = field.matches(|c| rectangle.symbols.contains(c)).count();
            let is_mostly_cells = 2 * cells >= field.chars().count();
            if is_mostly_cells { cells as u64 } else { 0 }
        };
        let words = self.text.split(|&byte| is_separator(byte));
        let cells: u64 = words.map(cells_in).sum();
        let width = rectangle.width.min(LONGEST_LINE as u64);
        if cells < 2 || cells + 2 < width {
            return Ok(());
        }
        let line = self.line;
        let cause = format!(
            "{} could be a title, or a row with a slip in it: give --skip {line} to pass over it",
            quote(&self.text)
        );
        Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line))
    }
}

/// The numbers above the rows: both sides in either order, or the side of a square.
struct Size {
    /// The last line that they are on.
    line: u64,
    sides: Vec<u64>,
}

impl Size {
    fn check(&self, rectangle: &Rectangle) -> Result<()> {
        let Rectangle { width, height, .. } = *rectangle;
        let agrees = match self.sides[..] {
            [side] => side == width && side == height,
            _ => self.sides == [width, height] || self.sides == [height, width],
        };
        if agrees {
            return Ok(());
        }
        let line = self.line;
        let sides: Vec<_> = self.sides.iter().map(u64::to_string).collect();
        let cause = format!(
            "the size is given as {}, but the rows make {width} x {height}: \
             if it is no size, give --skip {line}",
            sides.join(" by ")
        );
        Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line))
    }
}

fn read_size(input: &mut Input<'_>, header: &Header) -> Result<Option<Size>> {
    let found = Sample::until(input, |sample| {
        let lines: Vec<_> = data_lines(sample).take(3).collect();
        let has_enough = lines.len() == 3 || !sample.can_grow;
        Ok(has_enough.then(|| find_size(&lines)))
    })?;
    let Some((lines, sides)) = found.flatten() else {
        return Ok(None);
    };
    let mut line = 0;
    for _ in 0..lines {
        while input.line()?.is_some_and(is_blank) {
            pass_over(input, header)?;
        }
        line = input.line_number();
        input.skip_line()?;
    }
    Ok(Some(Size { line, sides }))
}

/// The lines that are not comments. A row may be drawn with `#`.
pub(crate) fn data_lines<'a>(sample: Sample<'a>) -> impl Iterator<Item = &'a [u8]> {
    let start = picture_start(sample).unwrap_or(sample.text.len());
    let above = Sample {
        text: &sample.text[..start],
        ..sample
    };
    let above = above.trimmed_lines().filter(|line| !is_blank(line));
    above.chain(
        sample
            .tail(start)
            .trimmed_lines()
            .filter(|line| is_drawn(line)),
    )
}

/// How many of the first lines give the size, and what they give.
fn find_size(lines: &[&[u8]]) -> Option<(usize, Vec<u64>)> {
    let integers = |line| -> Option<Vec<u64>> {
        let integers = fields(line).take(3).map(|field| side(field, "side").ok());
        integers.collect()
    };
    let first = *lines.first()?;
    let mut sides = integers(first)?;
    let mut count = 1;
    if sides.len() == 1 && !is_drawn(lines.get(1)?) {
        sides.extend(integers(lines[1])?);
        count = 2;
    }
    // Sides such as 10 and 100 could be rows themselves.
    let below = *lines.get(count)?;
    let is_size = match (count_cells(first), count_cells(below)) {
        (None, _) => true,
        (Some(_), None) => is_drawn(below),
        (Some(own), Some(width)) => own != width && sides.contains(&width),
    };
    (is_size && (1..=2).contains(&sides.len())).then_some((count, sides))
}

/// Rows as one string of bits, in which a set bit is the second of the two symbols.
pub(crate) struct Rectangle {
    width: u64,
    height: u64,
    words: Vec<u64>,
    symbols: Symbols,
    is_first_alive: bool,
}

impl Rectangle {
    /// Reads rows up to the end of the input.
    pub(crate) fn read(
        input: &mut Input<'_>,
        header: &Header,
        options: &ReadOptions,
    ) -> Result<Self> {
        let given = options.live_symbol()?;
        let is_picture =
            Sample::until(input, |sample| Ok(data_lines(sample).next().map(is_drawn)))?;
        let is_picture = is_picture.unwrap_or(false);
        let mut reader = RowReader::for_table(is_picture);
        let mut bits = BitString::new(options.max_memory);
        let mut width = None;
        let mut height = 0;
        while let Some(line) = input.line()? {
            let is_row_of_hashes =
                || is_picture && line.contains(&b'#') && reader.symbols().with_line(line).is_some();
            if is_bang_comment(line) || is_blank(line) && !is_row_of_hashes() {
                pass_over(input, header)?;
                continue;
            }
            let cells = reader.read(input, |_, packed| bits.push(packed))?;
            let expected = *width.get_or_insert(cells);
            if cells != expected && is_picture {
                refuse!(
                    Malformed,
                    "{}: if dead cells are spaces or left out, give --from cells, and --skip past any size",
                    wrong_length(cells, expected)
                );
            }
            if cells != expected {
                refuse!(Malformed, "{}", wrong_length(cells, expected));
            }
            height += 1;
            input.skip_line()?;
        }
        let Some(width) = width else {
            refuse!(Malformed, "the input has no rows of cells")
        };
        let symbols = reader.symbols();
        let given = if is_picture {
            given
        } else {
            given.or(Some('1'))
        };
        Ok(Self {
            width,
            height,
            words: bits.finish()?,
            symbols,
            is_first_alive: symbols.is_first_alive(given)?,
        })
    }
}

impl Decoder for Rectangle {
    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let all = Span {
            x: 0,
            y: 0,
            bits: &self.words,
        };
        let flip = if self.is_first_alive { u64::MAX } else { 0 };
        for y in 0..self.height {
            for x in (0..self.width).step_by(64) {
                let bits = all.word_at(y * self.width + x) ^ flip;
                canvas.paint(x as i64, y as i64, bits & low_bits(self.width - x))?;
            }
        }
        Ok(())
    }
}

/// Bits that grow at the end, within a limit on memory.
struct BitString {
    words: Vec<u64>,
    /// The word being filled, and the number of bits in it.
    last: u64,
    used: usize,
    max_memory: Option<u64>,
}

impl BitString {
    fn new(max_memory: Option<u64>) -> Self {
        Self {
            words: Vec::new(),
            last: 0,
            used: 0,
            max_memory,
        }
    }

    #[inline]
    fn push(&mut self, packed: Packed) -> Result<()> {
        let shifted = u128::from(packed.bits) << self.used;
        self.last |= shifted as u64;
        self.used += packed.cells;
        if self.used >= 64 {
            push_within(&mut self.words, self.last, self.max_memory)?;
            self.last = (shifted >> 64) as u64;
            self.used -= 64;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<u64>> {
        push_within(&mut self.words, self.last, self.max_memory)?;
        Ok(self.words)
    }
}

pub(crate) fn begin(description: &Description) -> RasterEncoder {
    let digits = Pixels::Bytes {
        dead: b'0',
        live: b'1',
    };
    RasterEncoder::new(description.grid.area(), digits, "\n")
}
