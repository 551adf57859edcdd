//! One generation as a PNG.

use std::io::{self, Write};

use parlife_model::{CellSource, Result};
use png::{BitDepth, ColorType, Compression, Encoder, Filter};

use super::framing::STILL_SIDE;
use super::raster::{RowSink, count_rows};
use super::shading::Shading;
use super::view::Count;
use super::{Framing, Raster, View, paint};

/// The most bytes of counts to keep. Those of a default picture fit.
const MOST_KEPT_BYTES: u64 = 16 << 20;

/// The size of the file's chunks of image data.
const CHUNK_BYTES: usize = 64 << 10;

/// Writes the present generation as a PNG, and says what it shows.
pub fn write_png(cells: &impl CellSource, framing: Framing, out: impl Write) -> Result<View> {
    let view = framing.view(cells.grid(), cells.bounds(), STILL_SIDE)?;
    let mut out = FirstError { out, error: None };
    let encoded = encode(cells, view, &mut out);
    match out.error {
        Some(error) => Err(error.into()),
        None => encoded.map(|()| view),
    }
}

fn encode(cells: &impl CellSource, view: View, out: impl Write) -> Result<()> {
    let (width, height) = view.pixels();
    let mut encoder = Encoder::new(out, width.into(), height.into());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(paint::palette());
    encoder.set_compression(Compression::Balanced);
    encoder.set_filter(Filter::NoFilter);
    let mut writer = encoder.write_header().map_err(io::Error::other)?;
    let mut image = writer
        .stream_writer_with_size(CHUNK_BYTES)
        .map_err(io::Error::other)?;

    let raster = keep_counts(cells, view)?;
    let count = |sink: &mut RowSink<'_>| match &raster {
        Some(raster) => raster
            .rows()
            .try_for_each(|(row, counts)| sink(row, counts)),
        None => count_rows(cells, view, sink),
    };
    paint::paint(view, count, &mut |pixels| Ok(image.write_all(pixels)?))?;
    image.finish().map_err(io::Error::other)?;
    writer.finish().map_err(io::Error::other)?;
    Ok(())
}

/// The counts of a picture that needs them twice, if they are few enough to keep. That saves reading the cells again.
fn keep_counts(cells: &impl CellSource, view: View) -> Result<Option<Raster>> {
    let (across, down) = view.dots();
    let bytes = (across * down * size_of::<Count>()) as u64;
    let is_worth_it = Shading::new(view).is_relative() && bytes <= MOST_KEPT_BYTES;
    if is_worth_it && cells.check_room(bytes).is_ok() {
        Raster::of(cells, view).map(Some)
    } else {
        Ok(None)
    }
}

/// Keeps the first error in writing. The streaming encoder would lose its kind, or drop it with its last chunk.
struct FirstError<W> {
    out: W,
    error: Option<io::Error>,
}

impl<W> FirstError<W> {
    fn keep(&mut self, error: io::Error) -> io::Error {
        let kind = error.kind();
        if kind != io::ErrorKind::Interrupted {
            self.error.get_or_insert(error);
        }
        kind.into()
    }
}

impl<W: Write> Write for FirstError<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|error| self.keep(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|error| self.keep(error))
    }
}
