//! Writing any format.

use std::io::Write;

use parlife_model::{Quadtree, Rect, Result, Span, refuse};

use crate::encode::encoder::Encoder;
use crate::formats;
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::stream::output::Output;

/// Writes cells as they come. The file is whole only after [`Writer::finish`].
pub struct Writer<'a> {
    output: Output<'a>,
    /// `None` for the format `none`.
    encoder: Option<Box<dyn Encoder>>,
    needs_cells: bool,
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
        Self::begin(format, description, || Output::plain(destination))
    }

    /// Starts a file that is compressed with gzip.
    pub fn gzipped(
        format: Format,
        destination: impl Write + 'a,
        description: &Description,
    ) -> Result<Self> {
        Self::begin(format, description, || Output::gzipped(destination))
    }

    fn begin(
        format: Format,
        description: &Description,
        open: impl FnOnce() -> Output<'a>,
    ) -> Result<Self> {
        format.check_writable(description.grid)?;
        let mut output = open();
        let encoder = match format {
            Format::None => None,
            _ => Some(formats::begin(format, description, &mut output)?),
        };
        let area = if format.needs_bounds() {
            description.bounds_or_origin()
        } else {
            description.grid.area()
        };
        Ok(Self {
            output,
            encoder,
            needs_cells: format.needs_cells(),
            area,
            next: (0, 0),
        })
    }

    /// Writes live cells, which must come sorted by y and then x, each once.
    pub fn put(&mut self, span: Span<'_>) -> Result<()> {
        let (Some(encoder), Some(columns)) = (&mut self.encoder, span.extent()) else {
            return Ok(());
        };
        let is_inside =
            self.area.contains(columns.start, span.y) && columns.end <= self.area.right();
        if !is_inside || (span.y, columns.start) < self.next {
            refuse!(
                Invalid,
                "cell {}, {} reached the writer out of order or out of bounds",
                columns.start,
                span.y
            );
        }
        self.next = (span.y, columns.end);
        if self.needs_cells {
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

/// Writes a tree as a macrocell file, without expanding it. The bytes are those that a [`Writer`]
/// makes of the same cells. It takes at most `max_memory` bytes beside the tree.
pub fn write_macrocell(
    tree: &Quadtree,
    description: &Description,
    max_memory: u64,
    destination: impl Write,
) -> Result<()> {
    let mut output = Output::plain(destination);
    formats::macrocell::write(tree, description, max_memory, &mut output)?;
    output.finish()
}
