//! Turning shaded dots into pixels.

use super::{BRIGHTEST, Raster};

/// Colours evenly spaced from an empty dot to the brightest.
const RAMP: [[u8; 3]; 6] = [
    [13, 17, 28],
    [28, 52, 104],
    [24, 110, 160],
    [34, 176, 190],
    [140, 232, 204],
    [255, 252, 224],
];
const LINE_COLOUR: [u8; 3] = [27, 34, 51];

/// The palette holds the shades and then these two.
const LINE: u8 = BRIGHTEST + 1;
pub(super) const TRANSPARENT: u8 = BRIGHTEST + 2;

/// Cells of at least this many pixels have lines between them.
const RULED_CELL: u64 = 6;

/// Lone dots grow into discs, up to this radius in pixels and this share of the picture.
const DISC_RADIUS: f64 = 3.0;
const DISC_SHARE: f64 = 0.004;

/// The red, green and blue of a shade.
pub fn colour(shade: u8) -> [u8; 3] {
    let position = f64::from(shade.min(BRIGHTEST)) / f64::from(BRIGHTEST) * (RAMP.len() - 1) as f64;
    let (below, above) = (
        RAMP[position.floor() as usize],
        RAMP[position.ceil() as usize],
    );
    [0, 1, 2].map(|channel| {
        let (below, above) = (f64::from(below[channel]), f64::from(above[channel]));
        (below + (above - below) * position.fract()).round() as u8
    })
}

/// Three bytes for each value that a pixel can have.
pub(super) fn palette() -> Vec<u8> {
    (0..=BRIGHTEST)
        .map(colour)
        .chain([LINE_COLOUR, colour(0)])
        .flatten()
        .collect()
}

/// The picture, row by row, as indices into the [`palette`].
pub(super) fn pixels(raster: &Raster) -> Vec<u8> {
    let view = raster.view();
    let (across, _) = view.dots();
    let mut shades = raster.shades();
    if view.x.cells > 1 && view.y.cells > 1 {
        shades = enlarge_lone_dots(shades, across);
    }
    let (dot_width, dot_height) = (view.x.pixels as usize, view.y.pixels as usize);
    let line = usize::from(view.x.pixels.min(view.y.pixels) >= RULED_CELL);
    let width = across * dot_width;
    let mut pixels = vec![LINE; shades.len() * dot_width * dot_height];
    for (shades, band) in shades
        .chunks(across)
        .zip(pixels.chunks_mut(width * dot_height))
    {
        for (&shade, dot) in shades.iter().zip(band.chunks_mut(dot_width)) {
            dot[..dot_width - line].fill(shade);
        }
        for row in 1..dot_height - line {
            band.copy_within(..width, row * width);
        }
    }
    pixels
}

/// Makes the dots of an almost empty picture large enough to find.
fn enlarge_lone_dots(shades: Vec<u8>, across: usize) -> Vec<u8> {
    let lit = || shades.iter().enumerate().filter(|(_, shade)| **shade > 0);
    let disc_area = DISC_SHARE * shades.len() as f64 / lit().count() as f64;
    let radius = (disc_area / std::f64::consts::PI).sqrt().min(DISC_RADIUS);
    if radius <= 0.5 {
        return shades;
    }
    let reach = |centre: usize, end: usize| {
        centre.saturating_sub(DISC_RADIUS as usize)..end.min(centre + DISC_RADIUS as usize + 1)
    };
    let mut enlarged = shades.clone();
    for (dot, &shade) in lit() {
        let (centre_x, centre_y) = (dot % across, dot / across);
        for y in reach(centre_y, shades.len() / across) {
            for x in reach(centre_x, across) {
                let distance = (x.abs_diff(centre_x) as f64).hypot(y.abs_diff(centre_y) as f64);
                let covered = (radius + 0.5 - distance).clamp(0.0, 1.0);
                let pixel = &mut enlarged[y * across + x];
                *pixel = (*pixel).max((covered * f64::from(shade)) as u8);
            }
        }
    }
    enlarged
}
