//! A run as a looping GIF.
//!
//! A steady viewport must hold every frame, so it is known only when the run is over. Until then
//! each frame is counted in the view that the run has needed so far, and its counts go to a
//! temporary file. A later view's dots hold an earlier one's whole, so nothing is lost.

use std::io::{self, Write};

use gif::{Encoder, EncodingError, Repeat};
use parlife_model::{CellSource, Error, ErrorKind, Rect, Result};

use super::changes::Changes;
use super::raster::{RowSink, count_rows};
use super::spool::{SPOOL_BYTES, Spool, StoredFrame};
use super::{Framing, View, paint};

/// The default animation's longer side, at most, in pixels.
const ANIMATION_SIDE: u64 = 800;
/// What writing takes: a frame, the one before it, and the frame compressed.
const BYTES_PER_PIXEL: u64 = 3;

/// In hundredths of a second: how long a loop should take, and the limits on one frame.
const LOOP_TIME: usize = 300;
const SHORTEST_FRAME: usize = 4;
const LONGEST_FRAME: usize = 25;

/// Collects frames, and writes them as a GIF.
pub struct Animation {
    framing: Framing,
    /// Around the live cells of all frames.
    bounds: Option<Rect>,
    frames: Vec<StoredFrame>,
    spool: Spool,
}

impl Animation {
    /// An animation with no frames yet.
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            bounds: None,
            frames: Vec::new(),
            spool: Spool::new(),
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
            self.spool.leave_memory()?;
        }

        let start = self.spool.position()?;
        count_rows(cells, view, &mut |_, counts| self.spool.add_row(counts))?;
        self.frames.push(StoredFrame { view, start });
        Ok(())
    }

    /// Writes the frames, of which there must be at least one, and says what they show.
    pub fn write_gif(mut self, out: impl Write) -> Result<View> {
        let &StoredFrame { view, .. } = self
            .frames
            .last()
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "an animation needs a frame"))?;
        let (width, height) = view.pixels();
        let delay = (LOOP_TIME / self.frames.len()).clamp(SHORTEST_FRAME, LONGEST_FRAME) as u16;

        let mut encoder = Encoder::new(out, width, height, &paint::palette()).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        let mut changes = Changes::new(width, height);
        for &stored in &self.frames {
            changes.start_picture();
            let count = |sink: &mut RowSink<'_>| self.spool.replay(stored, view, sink);
            paint::paint(view, count, &mut |pixels| {
                changes.add_row(pixels);
                Ok(())
            })?;
            let frame = changes.finish_picture(delay);
            encoder.write_frame(&frame).map_err(gif_error)?;
        }
        encoder.into_inner().map_err(gif_error)?;
        Ok(view)
    }
}

fn gif_error(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
