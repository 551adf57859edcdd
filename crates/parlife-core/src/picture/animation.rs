//! A run as a looping GIF.
//!
//! A steady viewport must hold every frame, so it is known only when the run is over. Until then
//! each frame is counted in the view that the run has needed so far, and its counts go to a
//! temporary file. A later view's dots hold an earlier one's whole, so nothing is lost.

use std::borrow::Cow;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use integer_encoding::{VarIntReader, VarIntWriter};
use tempfile::SpooledTempFile;

use super::{Framing, Raster, View, paint};
use crate::{Error, Rect, Result, Simulation};

/// The default animation's longer side, at most, in pixels.
const SIDE: u64 = 800;
/// Frames stay in memory up to this many bytes.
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
    pub fn add_frame(&mut self, simulation: &Simulation) -> Result<()> {
        self.bounds = self
            .bounds
            .into_iter()
            .chain(simulation.bounds())
            .reduce(Rect::union);
        let view = self.framing.view(simulation.grid(), self.bounds, SIDE)?;
        self.store(&Raster::of(simulation, view)?)
            .map_err(spool_error)?;
        self.views.push(view);
        Ok(())
    }

    fn store(&mut self, raster: &Raster) -> io::Result<()> {
        let mut previous = 0;
        for (position, &count) in (1u64..)
            .zip(raster.counts())
            .filter(|(_, count)| **count > 0)
        {
            self.spool.write_varint(position - previous)?;
            self.spool.write_varint(count)?;
            previous = position;
        }
        self.spool.write_varint(0u64).map(drop)
    }

    /// Writes the frames, of which there must be at least one, and says what they show.
    pub fn write_gif(mut self, out: impl Write) -> Result<View> {
        let &view = self
            .views
            .last()
            .ok_or_else(|| Error::Invalid("an animation needs a frame".into()))?;
        let (width, height) = view.pixels();
        self.spool.rewind().map_err(spool_error)?;
        let mut spool = BufReader::new(self.spool.get_mut());

        let mut encoder = Encoder::new(out, width, height, &paint::palette()).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        let mut shown = Vec::new();
        for &stored in &self.views {
            let pixels = paint::pixels(&restore(&mut spool, stored, view).map_err(spool_error)?);
            let frame = Frame {
                width,
                height,
                delay: (LOOP_TIME / self.views.len()).clamp(SHORTEST_FRAME, LONGEST_FRAME) as u16,
                dispose: DisposalMethod::Keep,
                transparent: Some(paint::TRANSPARENT),
                buffer: Cow::Owned(changes(&shown, &pixels)),
                ..Frame::default()
            };
            encoder.write_frame(&frame).map_err(gif_error)?;
            shown = pixels;
        }
        encoder.into_inner().map(|_| view).map_err(gif_error)
    }
}

/// Reads a frame that was counted in the `stored` view, and counts it again in `view`.
fn restore(spool: &mut impl Read, stored: View, view: View) -> io::Result<Raster> {
    let (mut raster, across) = (Raster::empty(view), stored.dots().0 as u64);
    let mut position = 0;
    while let step @ 1.. = spool.read_varint::<u64>()? {
        position += step;
        let (column, row) = ((position - 1) % across, (position - 1) / across);
        let (x, y) = (
            stored.area.x + column * stored.x.cells,
            stored.area.y + row * stored.y.cells,
        );
        raster.add(x, y, spool.read_varint()?);
    }
    Ok(raster)
}

/// The pixels, but transparent where they are shown already, which compresses far better.
fn changes(shown: &[u8], pixels: &[u8]) -> Vec<u8> {
    let mut changes = pixels.to_vec();
    for (pixel, shown) in changes.iter_mut().zip(shown) {
        *pixel = if pixel == shown {
            paint::TRANSPARENT
        } else {
            *pixel
        };
    }
    changes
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
