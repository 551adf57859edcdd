//! A run as a looping GIF.
//!
//! A steady viewport must hold every frame, so it is known only when the run is over. Until then
//! each frame is counted in the view that the run has needed so far, and its counts go to a
//! temporary file. A later view's dots hold an earlier one's whole, so nothing is lost.

use std::borrow::Cow;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use integer_encoding::{VarIntReader, VarIntWriter};
use parlife_model::{CellSource, Error, ErrorKind, Rect, Result};
use tempfile::SpooledTempFile;

use super::raster::{RowCounter, RowSink, count_rows};
use super::view::Count;
use super::{Framing, View, paint};

/// The default animation's longer side, at most, in pixels.
const ANIMATION_SIDE: u64 = 800;
/// What writing takes: a frame, the one before it, and the frame compressed.
const BYTES_PER_PIXEL: u64 = 3;
/// Frames stay in memory up to this many bytes, if there is room for twice that.
const SPOOL_BYTES: usize = 16 << 20;

/// In hundredths of a second: how long a loop should take, and the limits on one frame.
const LOOP_TIME: usize = 300;
const SHORTEST_FRAME: usize = 4;
const LONGEST_FRAME: usize = 25;

/// Collects frames, and writes them as a GIF.
pub struct Animation {
    framing: Framing,
    /// Around the live cells of all frames.
    bounds: Option<Rect>,
    views: Vec<View>,
    /// For each frame, the dots that are not empty: the step from the one before, and the count.
    /// A step of 0 ends the frame.
    spool: BufWriter<SpooledTempFile>,
}

impl Animation {
    /// An animation with no frames yet.
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            bounds: None,
            views: Vec::new(),
            spool: BufWriter::new(SpooledTempFile::new(SPOOL_BYTES)),
        }
    }

    /// Adds the present generation as the next frame. All frames must be of the same grid.
    ///
    /// It refuses a frame that could not be written in the memory that the cells leave.
    pub fn add_frame(&mut self, cells: &impl CellSource) -> Result<()> {
        let bounds = [self.bounds, cells.bounds()].into_iter().flatten();
        self.bounds = bounds.reduce(Rect::union);
        let view = self
            .framing
            .view(cells.grid(), self.bounds, ANIMATION_SIDE)?;
        let (width, height) = view.pixels();
        let frame_bytes = BYTES_PER_PIXEL * u64::from(width) * u64::from(height);
        cells.check_room(frame_bytes)?;
        let with_spool = frame_bytes + 2 * SPOOL_BYTES as u64;
        if cells.check_room(with_spool).is_err() {
            self.spool.get_mut().roll().map_err(spool_error)?;
        }

        let mut previous = 0;
        count_rows(cells, view, &mut |row, counts| {
            let positions = (row * counts.len()) as u64 + 1..;
            for (position, &count) in positions.zip(counts).filter(|(_, count)| **count > 0.0) {
                self.store(position - previous)?;
                self.store(to_varint(count).into())?;
                previous = position;
            }
            Ok(())
        })?;
        self.store(0)?;
        self.views.push(view);
        Ok(())
    }

    fn store(&mut self, number: u64) -> Result<()> {
        self.spool.write_varint(number).map_err(spool_error)?;
        Ok(())
    }

    /// Writes the frames, of which there must be at least one, and says what they show.
    pub fn write_gif(mut self, out: impl Write) -> Result<View> {
        let &view = self
            .views
            .last()
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "an animation needs a frame"))?;
        let (width, height) = view.pixels();
        self.spool.rewind().map_err(spool_error)?;
        let mut spool = BufReader::new(self.spool.get_mut());

        let mut encoder = Encoder::new(out, width, height, &paint::palette()).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        let mut shown = vec![paint::TRANSPARENT; usize::from(width) * usize::from(height)];
        let mut changes = Vec::with_capacity(shown.len());
        for &stored in &self.views {
            let start = spool.stream_position().map_err(spool_error)?;
            let count = |sink: &mut RowSink<'_>| {
                spool.seek(SeekFrom::Start(start)).map_err(spool_error)?;
                restore(&mut spool, stored, RowCounter::new(view, sink))
            };
            changes.clear();
            paint::paint(view, count, &mut |pixels| {
                // Pixels that are shown already are left transparent, which compresses far better.
                let shown = &mut shown[changes.len()..][..pixels.len()];
                let change = |(&new, &old)| if new == old { paint::TRANSPARENT } else { new };
                changes.extend(pixels.iter().zip(&*shown).map(change));
                shown.copy_from_slice(pixels);
                Ok(())
            })?;
            let frame = Frame {
                width,
                height,
                delay: (LOOP_TIME / self.views.len()).clamp(SHORTEST_FRAME, LONGEST_FRAME) as u16,
                dispose: DisposalMethod::Keep,
                transparent: Some(paint::TRANSPARENT),
                buffer: Cow::Borrowed(&changes),
                ..Frame::default()
            };
            encoder.write_frame(&frame).map_err(gif_error)?;
        }
        encoder.into_inner().map_err(gif_error)?;
        Ok(view)
    }
}

/// Reads a frame that was counted in the `stored` view, and has `counter` count it again in its own.
fn restore(spool: &mut impl Read, stored: View, mut counter: RowCounter<'_, '_>) -> Result<()> {
    let across = stored.dots().0 as u64;
    let mut position = 0;
    while let step @ 1.. = spool.read_varint::<u64>().map_err(spool_error)? {
        position += step;
        let x = stored.area.x + (position - 1) % across * stored.x.cells;
        let y = stored.area.y + (position - 1) / across * stored.y.cells;
        let count = from_varint(spool.read_varint().map_err(spool_error)?);
        counter.add(x, y, count)?;
    }
    counter.finish()
}

/// A count's bits, turned so that a small whole number has few of them.
fn to_varint(count: Count) -> u32 {
    (count.to_bits() - Count::to_bits(1.0)).reverse_bits()
}

fn from_varint(number: u32) -> Count {
    Count::from_bits(number.reverse_bits() + Count::to_bits(1.0))
}

fn spool_error(error: io::Error) -> Error {
    io::Error::other(format!(
        "cannot keep frames in {}: {error}",
        tempfile::env::temp_dir().display()
    ))
    .into()
}

fn gif_error(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
