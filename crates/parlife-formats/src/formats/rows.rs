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

use parlife_model::{Edges, Error, ErrorKind, Grid, Result, quote};

use crate::decode::decoder::Opened;
use crate::decode::rectangle::Rectangle;
use crate::decode::row_reader::count_cells;
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::{Input, LONGEST_LINE};
use crate::stream::preview::Preview;
use crate::syntax::comments::{is_preamble, pass_over};
use crate::syntax::fields::{fields, is_blank, is_separator};
use crate::syntax::numbers::{number, side};
use crate::syntax::symbols::{data_lines, is_drawn, picture_start};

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
    let first_row = picture_start(Preview::first(input)?).map(|start| offset + start as u64);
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
    let found = Preview::until(input, |preview| {
        let lines: Vec<_> = data_lines(preview).take(3).collect();
        let has_enough = lines.len() == 3 || !preview.can_grow;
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

pub(crate) fn begin(description: &Description) -> RasterEncoder {
    RasterEncoder::new(description.grid.area(), Pixels::DIGITS, "\n")
}
