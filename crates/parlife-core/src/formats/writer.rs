//! Writing any format.

use std::io::Write;

use super::output::Output;
use super::{Format, cells, coords, life105, life106, listing, matrix, npy, pbm, rle};
use crate::error::refuse;
use crate::{Grid, Rect, Result, Rule, Span, Totals};

/// What a file may say about its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    /// The grid.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
    /// The generation that the cells belong to, counted from the pattern's very first.
    pub generation: u64,
    /// The generations that a summary says were run, or that `coords` and `matrix` ask for.
    pub cycles: u64,
    /// The number of live cells. Used only where [`Format::shows_births`].
    pub population: u64,
    /// The births and deaths. Required where [`Format::shows_births`].
    pub totals: Option<Totals>,
    /// The smallest rectangle around the live cells, or `None` if there are none. Used only
    /// where [`Format::needs_bounds`].
    pub bounds: Option<Rect>,
}

impl Description {
    /// An empty grid under Life, at generation 0.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            rule: Rule::LIFE,
            generation: 0,
            cycles: 0,
            population: 0,
            totals: None,
            bounds: None,
        }
    }

    /// The bounds, which for no cells are an empty rectangle at the origin.
    pub(super) fn bounds_or_origin(&self) -> Rect {
        self.bounds.unwrap_or(Rect {
            x: self.grid.x.origin(),
            y: self.grid.y.origin(),
            width: 0,
            height: 0,
        })
    }
}

/// The second half of a format's writer, made by the half that writes the header.
pub(super) trait Encoder {
    /// The spans are in order, and inside the grid and any bounds that the format needs.
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()>;

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()>;
}

/// Writes cells as they come. The file is whole only after [`Writer::finish`].
pub struct Writer<'a> {
    format: Format,
    output: Output<'a>,
    encoder: Option<Box<dyn Encoder>>,
    /// Where cells may be.
    area: Rect,
    /// The row and column after the last cell so far.
    next: (u64, u64),
}

impl<'a> Writer<'a> {
    /// Starts a file. The destination needs no buffering.
    pub fn new(
        format: Format,
        destination: impl Write + 'a,
        description: &Description,
    ) -> Result<Self> {
        Self::begin(format, description, || Output::new(destination, false))
    }

    /// Starts a file that is compressed with gzip.
    pub fn gzipped(
        format: Format,
        destination: impl Write + 'a,
        description: &Description,
    ) -> Result<Self> {
        Self::begin(format, description, || Output::new(destination, true))
    }

    fn begin(
        format: Format,
        description: &Description,
        open: impl FnOnce() -> Output<'a>,
    ) -> Result<Self> {
        format.check_writable(description.grid)?;
        let mut output = open();
        let encoder: Option<Box<dyn Encoder>> = match format {
            Format::Coords => Some(Box::new(coords::begin(description, &mut output)?)),
            Format::Listing | Format::Summary => Some(Box::new(listing::begin(description)?)),
            Format::Matrix => Some(Box::new(matrix::begin(description, &mut output)?)),
            Format::Rows => Some(Box::new(matrix::begin_rows(description))),
            Format::Rle => Some(Box::new(rle::begin(description, &mut output)?)),
            Format::Cells => Some(Box::new(cells::begin(description, &mut output)?)),
            Format::Life105 => Some(Box::new(life105::begin(description, &mut output)?)),
            Format::Life106 => Some(Box::new(life106::begin(description, &mut output)?)),
            Format::Npy => Some(Box::new(npy::begin(description, &mut output)?)),
            Format::Pbm => Some(Box::new(pbm::begin(description, &mut output)?)),
            Format::None => None,
            Format::Macrocell | Format::Png | Format::Gif => {
                refuse!("{format} is not written cell by cell")
            }
        };
        let area = if format.needs_bounds() {
            description.bounds_or_origin()
        } else {
            description.grid.area()
        };
        Ok(Self {
            format,
            output,
            encoder,
            area,
            next: (0, 0),
        })
    }

    /// Writes live cells, which must come sorted by y and then x, each once.
    pub fn put(&mut self, span: Span<'_>) -> Result<()> {
        let (Some(encoder), Some(columns)) = (&mut self.encoder, span.extent()) else {
            return Ok(());
        };
        let inside = self.area.contains(columns.start, span.y) && columns.end <= self.area.right();
        if !inside || (span.y, columns.start) < self.next {
            refuse!(
                "cell {}, {} reached the writer out of order or out of bounds",
                columns.start,
                span.y
            );
        }
        self.next = (span.y, columns.end);
        if self.format.needs_cells() {
            encoder.put(span, &mut self.output)
        } else {
            Ok(())
        }
    }

    /// Writes the end of the file, and flushes the destination.
    pub fn finish(mut self) -> Result<()> {
        if let Some(encoder) = &mut self.encoder {
            encoder.finish(&mut self.output)?;
        }
        self.output.finish()
    }
}
