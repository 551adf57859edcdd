//! Turning shaded dots into pixels.

use std::collections::VecDeque;

use parlife_model::Result;

use super::raster::RowSink;
use super::shading::Shading;
use super::{BRIGHTEST, View};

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
    let below = RAMP[position.floor() as usize];
    let above = RAMP[position.ceil() as usize];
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

/// Takes each row of pixels from top to bottom, as indices into the [`palette`].
pub(super) type PixelSink<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

/// Paints a picture, holding only a few rows at a time. `count` gives the rows of dots, and is
/// called twice if the shades depend on the whole picture.
pub(super) fn paint(
    view: View,
    mut count: impl FnMut(&mut RowSink<'_>) -> Result<()>,
    sink: &mut PixelSink<'_>,
) -> Result<()> {
    let mut shading = Shading::new(view);
    if shading.is_relative() {
        count(&mut |row, counts| {
            shading.measure(row, counts);
            Ok(())
        })?;
    }
    let mut discs = Discs::new(view, &shading);
    count(
        &mut |row, counts| match discs.push(shading.shades(row, counts)) {
            Some(shades) => paint_row(view, &shades, sink),
            None => Ok(()),
        },
    )?;
    while let Some(shades) = discs.pop() {
        paint_row(view, &shades, sink)?;
    }
    Ok(())
}

/// Paints one row of dots, which may be several rows of pixels.
fn paint_row(view: View, shades: &[u8], sink: &mut PixelSink<'_>) -> Result<()> {
    let dot_width = view.x.pixels as usize;
    let dot_height = view.y.pixels as usize;
    let is_ruled = view.x.pixels.min(view.y.pixels) >= RULED_CELL;
    let line_width = usize::from(is_ruled);
    if dot_width == 1 {
        return (0..dot_height).try_for_each(|_| sink(shades));
    }
    let mut empty_dot = vec![LINE; dot_width];
    empty_dot[..dot_width - line_width].fill(0);
    let mut pixels = empty_dot.repeat(shades.len());
    for (column, &shade) in shades.iter().enumerate().filter(|(_, shade)| **shade > 0) {
        pixels[column * dot_width..][..dot_width - line_width].fill(shade);
    }
    for row in 0..dot_height {
        if row == dot_height - line_width {
            pixels.fill(LINE);
        }
        sink(&pixels)?;
    }
    Ok(())
}

/// Makes the dots of an almost empty picture large enough to find. Rows of shades pass through it,
/// and each comes out once those that can spread into it have gone in.
struct Discs {
    radius: f64,
    /// How many dots a disc can reach beyond its centre, or 0 if dots stay as they are.
    reach: usize,
    /// The rows that are still to come out, and as many as `reach` before them.
    rows: VecDeque<Vec<u8>>,
    /// The index in `rows` of the next to come out.
    next: usize,
}

impl Discs {
    fn new(view: View, shading: &Shading) -> Self {
        let area = DISC_SHARE / shading.lit_share();
        let radius = (area / std::f64::consts::PI).sqrt().min(DISC_RADIUS);
        let is_needed = view.x.cells > 1 && view.y.cells > 1 && radius > 0.5;
        Self {
            radius,
            reach: if is_needed { DISC_RADIUS as usize } else { 0 },
            rows: VecDeque::new(),
            next: 0,
        }
    }

    /// Takes the next row, and gives the one that this completes.
    fn push(&mut self, shades: Vec<u8>) -> Option<Vec<u8>> {
        if self.reach == 0 {
            return Some(shades);
        }
        self.rows.push_back(shades);
        if self.rows.len() > self.next + self.reach {
            self.pop()
        } else {
            None
        }
    }

    /// The next row, with the discs of the rows that have gone in.
    fn pop(&mut self) -> Option<Vec<u8>> {
        let mut enlarged = self.rows.get(self.next)?.clone();
        for (y, shades) in self.rows.iter().enumerate() {
            for (centre, &shade) in shades.iter().enumerate().filter(|(_, shade)| **shade > 0) {
                let start = centre.saturating_sub(self.reach);
                let end = shades.len().min(centre + self.reach + 1);
                for (x, pixel) in (start..).zip(&mut enlarged[start..end]) {
                    let distance = (x.abs_diff(centre) as f64).hypot(y.abs_diff(self.next) as f64);
                    let covered = (self.radius + 0.5 - distance).clamp(0.0, 1.0);
                    *pixel = (*pixel).max((covered * f64::from(shade)) as u8);
                }
            }
        }
        if self.next < self.reach {
            self.next += 1;
        } else {
            self.rows.pop_front();
        }
        Some(enlarged)
    }
}
