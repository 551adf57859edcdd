//! One generation as a PNG.

use std::io::{self, Write};

use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};

use super::{Framing, Raster, View, paint};
use crate::{Result, Simulation};

/// The default picture's longer side, at most, in pixels.
pub(super) const SIDE: u64 = 1600;

/// Writes the present generation as a PNG, and says what it shows.
pub fn write_png(simulation: &Simulation, framing: Framing, out: impl Write) -> Result<View> {
    let view = framing.view(simulation.grid(), simulation.bounds(), SIDE)?;
    let pixels = paint::pixels(&Raster::of(simulation, view)?);
    let (width, height) = view.pixels();

    let mut encoder = Encoder::new(out, width.into(), height.into());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(paint::palette());
    encoder.set_compression(Compression::Balanced);
    encoder.set_filter(Filter::NoFilter);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&pixels)?;
        writer.finish()
    });
    Ok(written.map(|()| view).map_err(|error| match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })?)
}
