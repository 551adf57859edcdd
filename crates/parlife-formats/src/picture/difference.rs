//! A PNG of the cells that one result lacks, and those that it has too many.

use std::io::{self, Write};
use std::ops::Range;

use parlife_model::{Grid, Rect, Result};
use png::{BitDepth, ColorType, Encoder};

use super::framing::STILL_SIDE;
use super::{Framing, View};

/// How a cell that is alive in either result compares. A dot shows the last that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Alive in both: grey.
    Right = 2,
    /// Alive only in the right result: blue, and hollow where there is room.
    Missing,
    /// Alive only in the other: orange.
    Extra,
}

/// The values of pixels that show no [`Mark`].
const EMPTY: u8 = 0;
const LINE: u8 = 1;

/// The blue and the orange are Okabe and Ito's, which differ to people with any colour blindness.
const PALETTE: [[u8; 3]; 5] = [
    [13, 17, 28],
    [27, 34, 51],
    [84, 90, 102],
    [86, 180, 233],
    [230, 159, 0],
];

/// Cells of at least this many pixels have lines between them, and may be hollow.
const LARGE_CELL: usize = 6;

/// Wrong dots are widened by this many pixels on each side if they are small, and fewer than one in
/// `FEW`. They would otherwise be hard to find.
const WIDENING: usize = 2;
const FEW: usize = 1000;

/// Draws `cells`, given in grid coordinates and in any order. A small grid is shown whole, and a
/// large one around `wrong`, the bounds of the cells that are not right.
pub fn write_difference(
    grid: Grid,
    wrong: Option<Rect>,
    cells: impl Iterator<Item = (u64, u64, Mark)>,
    out: impl Write,
) -> Result<()> {
    let view = Framing::default().view(grid, wrong, STILL_SIDE)?;
    let (across, down) = view.dots();
    let mut dots = vec![None; across * down];
    for (x, y, mark) in cells {
        if let Some(dot) = view.dot_at(x, y) {
            dots[dot] = dots[dot].max(Some(mark));
        }
    }

    let (width, height) = view.pixels();
    let mut encoder = Encoder::new(out, width.into(), height.into());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(PALETTE.as_flattened());
    let mut writer = encoder.write_header().map_err(io::Error::from)?;
    let pixels = paint(view, &dots);
    writer.write_image_data(&pixels).map_err(io::Error::from)?;
    Ok(writer.finish().map_err(io::Error::from)?)
}

/// The pixels, row by row.
fn paint(view: View, dots: &[Option<Mark>]) -> Vec<u8> {
    let (across, down) = view.dots();
    let (dot_width, dot_height) = (view.x.pixels as usize, view.y.pixels as usize);
    let (width, height) = (across * dot_width, down * dot_height);
    let side = dot_width.min(dot_height);
    let is_large = side >= LARGE_CELL;
    let is_wrong = |dot: &Option<Mark>| *dot > Some(Mark::Right);
    let are_few = dots.iter().filter(|dot| is_wrong(dot)).count() * FEW < dots.len();

    let mut pixels = vec![if is_large { LINE } else { EMPTY }; width * height];
    let mut fill = |columns: Range<usize>, rows: Range<usize>, value| {
        for row in rows {
            pixels[row * width..][columns.clone()].fill(value);
        }
    };
    // The wrong dots come last, to lie on top.
    for wrong_ones in [false, true] {
        let chosen = dots.iter().enumerate();
        for (index, &dot) in chosen.filter(|(_, dot)| is_wrong(dot) == wrong_ones) {
            let (left, top) = (index % across * dot_width, index / across * dot_height);
            let right = left + dot_width - usize::from(is_large);
            let bottom = top + dot_height - usize::from(is_large);
            let is_widened = wrong_ones && are_few && !is_large;
            let margin = if is_widened { WIDENING } else { 0 };
            fill(
                left.saturating_sub(margin)..width.min(right + margin),
                top.saturating_sub(margin)..height.min(bottom + margin),
                dot.map_or(EMPTY, |mark| mark as u8),
            );
            if is_large && dot == Some(Mark::Missing) {
                let rim = side.div_ceil(5);
                fill(left + rim..right - rim, top + rim..bottom - rim, EMPTY);
            }
        }
    }
    pixels
}
