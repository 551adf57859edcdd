//! Writing any format.

use std::io::Write;

use parlife_model::{Rect, Result, Span, refuse};

use crate::encode::encoder::Encoder;
use crate::formats::{
    cells, coords, life105, life106, listing, matrix, netpbm, npy, pairs, rle, rows,
};
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::stream::output::Output;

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
            Format::Rows => Some(Box::new(rows::begin(description))),
            Format::Pairs => Some(Box::new(pairs::begin(description))),
            Format::Rle => Some(Box::new(rle::begin(description, &mut output)?)),
            Format::Cells => Some(Box::new(cells::begin(description, &mut output)?)),
            Format::Life105 => Some(Box::new(life105::begin(description, &mut output)?)),
            Format::Life106 => Some(Box::new(life106::begin(description, &mut output)?)),
            Format::Npy => Some(Box::new(npy::begin(description, &mut output)?)),
            Format::Pbm => Some(Box::new(netpbm::begin_pbm(description, &mut output)?)),
            Format::Pgm => Some(Box::new(netpbm::begin_pgm(description, &mut output)?)),
            Format::None => None,
            Format::Macrocell | Format::Dblife | Format::Mcell | Format::Png | Format::Gif => {
                refuse!(UnfitFormat, "{format} is not written cell by cell")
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
                Invalid,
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
