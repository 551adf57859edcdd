//! How a rectangle of cells is divided into dots, and how large those are painted.

use std::fmt;
use std::num::{NonZeroU16, NonZeroU64};
use std::str::FromStr;

use parlife_model::{Error, Rect, Result, refuse};

/// The most pixels in a picture, which bounds its memory.
const MAX_PIXELS: u128 = 1 << 26;

/// The most pixels that a cell gets by default, along each side.
const LARGEST_CELL: u64 = 32;

/// By default a picture thinner than this many pixels is stretched.
const THINNEST: u64 = 32;

/// The live cells of a dot. There may be 2^120, so they are counted exactly and then rounded, which
/// gives the same picture however they were counted.
pub(super) type Count = f32;

/// The column and the count of each dot in a row that is not empty.
///
/// In a soup no processor could predict which those are. So they are marked 64 at a time, without
/// a branch for each.
pub(super) fn lit_dots(counts: &[Count]) -> impl Iterator<Item = (usize, Count)> {
    counts.chunks(64).enumerate().flat_map(|(index, chunk)| {
        let mark = |marks: u64, &count: &Count| marks << 1 | u64::from(count > 0.0);
        let mut marks = chunk.iter().rfold(0, mark);
        std::iter::from_fn(move || {
            let place = NonZeroU64::new(marks)?.trailing_zeros() as usize;
            marks &= marks - 1;
            Some((64 * index + place, chunk[place]))
        })
    })
}

/// How cells map to pixels along one axis: a dot covers some cells and is painted as some pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub(super) cells: u64,
    pub(super) pixels: u64,
}

impl Scale {
    /// Each cell is `pixels` pixels long.
    pub fn magnified(pixels: NonZeroU16) -> Self {
        Self {
            cells: 1,
            pixels: pixels.get().into(),
        }
    }

    /// Each pixel is `cells` cells long.
    pub fn reduced(cells: NonZeroU64) -> Self {
        Self {
            cells: cells.get(),
            pixels: 1,
        }
    }

    /// The largest scale at which `length` cells take at most `side` pixels. Dots are a power of
    /// two long, so that those of a growing animation nest.
    pub(super) fn fitting(length: u64, side: u64) -> Self {
        Self {
            cells: length.div_ceil(side).next_power_of_two(),
            pixels: (side / length).clamp(1, LARGEST_CELL),
        }
    }

    /// About half this scale. Its dots hold those of this one whole.
    pub(super) fn halved(self) -> Self {
        match self.pixels {
            1 => Self {
                cells: self.cells.saturating_mul(2),
                pixels: 1,
            },
            pixels => Self {
                cells: 1,
                pixels: pixels / 2,
            },
        }
    }

    /// This scale, or a larger one if `length` cells would be too thin to see.
    pub(super) fn stretched(self, length: u64) -> Self {
        let is_visible = length.div_ceil(self.cells) * self.pixels > THINNEST;
        if is_visible {
            self
        } else {
            Self::fitting(length, 2 * THINNEST)
        }
    }
}

/// `8` for eight pixels a cell, or `1/8` for eight cells a pixel.
impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let scale = match text.strip_prefix("1/") {
            Some(cells) => cells.parse().map(Self::reduced),
            None => text.parse().map(Self::magnified),
        };
        scale.or_else(|_| refuse!(Invalid, "expected pixels a cell, such as 4 or 1/16"))
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.cells == 1 {
            write!(f, "{}", self.pixels)
        } else {
            write!(f, "1/{}", self.cells)
        }
    }
}

/// A rectangle of the grid, divided into dots from its top-left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// The cells.
    pub area: Rect,
    /// The scale from left to right.
    pub x: Scale,
    /// The scale from top to bottom.
    pub y: Scale,
}

impl View {
    /// The number of dots across and down.
    pub fn dots(self) -> (usize, usize) {
        (
            self.area.width.div_ceil(self.x.cells) as usize,
            self.area.height.div_ceil(self.y.cells) as usize,
        )
    }

    /// The index, row by row, of the dot that holds a cell, if the cell is in view.
    pub fn dot_at(self, x: u64, y: u64) -> Option<usize> {
        if !self.area.contains(x, y) {
            return None;
        }
        let column = (x - self.area.x) / self.x.cells;
        let row = (y - self.area.y) / self.y.cells;
        let (across, _) = self.dots();
        Some(row as usize * across + column as usize)
    }

    /// The width and height of the picture, which must have passed [`View::checked`].
    pub(super) fn pixels(self) -> (u16, u16) {
        let (across, down) = self.dots();
        (
            across as u16 * self.x.pixels as u16,
            down as u16 * self.y.pixels as u16,
        )
    }

    /// Refuses a view that has too many pixels.
    pub(super) fn checked(self) -> Result<Self> {
        let side = |length: u64, scale: Scale| {
            u128::from(length.div_ceil(scale.cells)) * u128::from(scale.pixels)
        };
        let width = side(self.area.width, self.x);
        let height = side(self.area.height, self.y);
        if width.max(height) > u128::from(u16::MAX) || width * height > MAX_PIXELS {
            refuse!(
                Limit,
                "a picture of {width} x {height} pixels is above the limit of 65535 a side and \
                 2^26 in all: crop it or lower its scale"
            );
        }
        Ok(self)
    }
}
