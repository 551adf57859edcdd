//! Choosing what a picture shows, and how large.

use std::fmt;
use std::num::{NonZeroU16, NonZeroU64};
use std::ops::Range;
use std::str::FromStr;

use parlife_model::{Axis, Error, ErrorKind, Grid, Rect, Result};

/// The most pixels in a picture, which bounds its memory.
const MAX_PIXELS: u128 = 1 << 26;
/// A side of the grid up to this long is shown whole, however little lives on it.
const SMALL_SIDE: u64 = 256;
/// The most pixels that a cell gets by default, along each side.
const LARGEST_CELL: u64 = 32;
/// By default a picture thinner than this many pixels is stretched.
const THINNEST: u64 = 32;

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
    fn fitting(length: u64, side: u64) -> Self {
        Self {
            cells: length.div_ceil(side).next_power_of_two(),
            pixels: (side / length).clamp(1, LARGEST_CELL),
        }
    }

    /// About half this scale. Its dots hold those of this one whole.
    fn halved(self) -> Self {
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
    fn stretched(self, length: u64) -> Self {
        let visible = length.div_ceil(self.cells) * self.pixels > THINNEST;
        if visible {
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
        match text.strip_prefix("1/") {
            Some(cells) => cells.parse().map(Self::reduced),
            None => text.parse().map(Self::magnified),
        }
        .map_err(|_| {
            Error::new(
                ErrorKind::Invalid,
                "expected pixels a cell, such as 4 or 1/16",
            )
        })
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

/// The part of the grid to show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Crop {
    /// The whole grid if it is small or well filled, and otherwise as [`Crop::Live`].
    #[default]
    Auto,
    /// The live cells and a margin.
    Live,
    /// A rectangle in grid coordinates.
    Area(Rect),
}

/// What a picture should show, and how large. The default suits any pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Framing {
    /// The part of the grid.
    pub crop: Crop,
    /// The scale, or `None` for one that fits a screen. It is lowered if the picture would be too large.
    pub scale: Option<Scale>,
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
        self.area.contains(x, y).then(|| {
            let (column, row) = (
                (x - self.area.x) / self.x.cells,
                (y - self.area.y) / self.y.cells,
            );
            row as usize * self.dots().0 + column as usize
        })
    }

    /// The width and height of the picture, which [`Framing::view`] has checked.
    pub(super) fn pixels(self) -> (u16, u16) {
        let (across, down) = self.dots();
        (
            across as u16 * self.x.pixels as u16,
            down as u16 * self.y.pixels as u16,
        )
    }

    fn checked(self) -> Result<Self> {
        let side = |length: u64, scale: Scale| {
            u128::from(length.div_ceil(scale.cells)) * u128::from(scale.pixels)
        };
        let (width, height) = (
            side(self.area.width, self.x),
            side(self.area.height, self.y),
        );
        if width.max(height) > u16::MAX.into() || width * height > MAX_PIXELS {
            return Err(Error::new(
                ErrorKind::Limit,
                format!(
                    "a picture of {width} x {height} pixels is above the limit of 65535 a side and 2^26 in all: \
                 crop it or lower its scale"
                ),
            ));
        }
        Ok(self)
    }
}

impl Framing {
    /// Refuses a framing that cannot show live cells within `bounds`, without drawing anything.
    pub fn check(self, grid: Grid, bounds: Option<Rect>) -> Result<()> {
        self.exact_view(grid, self.area(grid, bounds)?, super::still::SIDE)
            .checked()
            .map(drop)
    }

    /// The view of live cells within `bounds`, by default at most about `side` pixels long. A
    /// scale that the cells have outgrown is halved until they fit, so that no run is lost to it.
    pub(super) fn view(mut self, grid: Grid, bounds: Option<Rect>, side: u64) -> Result<View> {
        let area = self.area(grid, bounds)?;
        loop {
            match (self.exact_view(grid, area, side).checked(), self.scale) {
                (Err(_), Some(scale)) => self.scale = Some(scale.halved()),
                (view, _) => return view,
            }
        }
    }

    fn exact_view(self, grid: Grid, area: Rect, side: u64) -> View {
        let fitting = Scale::fitting(area.width.max(area.height), side);
        let x = self.scale.unwrap_or(fitting.stretched(area.width));
        let y = self.scale.unwrap_or(fitting.stretched(area.height));
        let area = match self.crop {
            Crop::Area(_) => area,
            Crop::Auto | Crop::Live => rect(
                whole_dots(area.x..area.right(), x, grid.area().width),
                whole_dots(area.y..area.bottom(), y, grid.area().height),
            ),
        };
        View { area, x, y }
    }

    fn area(self, grid: Grid, bounds: Option<Rect>) -> Result<Rect> {
        if let Crop::Area(area) = self.crop {
            let inside = grid
                .area()
                .intersection(area)
                .filter(|&inside| inside == area);
            return inside.ok_or_else(|| {
                Error::new(
                    ErrorKind::OutsideGrid,
                    format!("the crop reaches outside {grid}"),
                )
            });
        }
        let live = bounds.unwrap_or(Rect {
            x: grid.x.origin(),
            y: grid.y.origin(),
            width: 1,
            height: 1,
        });
        let longer = live.width.max(live.height);
        let margin = 3 + longer / 32;
        let shown = |axis: Axis, start: u64, end: u64| match axis.size() {
            Some(size) if self.crop == Crop::Auto && size <= SMALL_SIDE.max(2 * longer) => 0..size,
            size => start.saturating_sub(margin)..size.unwrap_or(u64::MAX).min(end + margin),
        };
        Ok(rect(
            shown(grid.x, live.x, live.right()),
            shown(grid.y, live.y, live.bottom()),
        ))
    }
}

/// Widens a range to multiples of the dot's length, but not beyond `limit`.
fn whole_dots(range: Range<u64>, scale: Scale, limit: u64) -> Range<u64> {
    range.start - range.start % scale.cells..range.end.next_multiple_of(scale.cells).min(limit)
}

fn rect(columns: Range<u64>, rows: Range<u64>) -> Rect {
    Rect {
        x: columns.start,
        y: rows.start,
        width: columns.end - columns.start,
        height: rows.end - rows.start,
    }
}

#[cfg(test)]
mod tests {
    use parlife_model::Edges;
    use proptest::prelude::*;

    use super::*;

    fn torus(width: u64, height: u64) -> Grid {
        Grid::new(width, height, Edges::Wrap).unwrap()
    }

    #[test]
    fn a_small_grid_is_shown_whole_and_a_vast_one_around_its_cells() {
        let glider = Some(rect(10..13, 1..4));
        let area = |grid| Framing::default().view(grid, glider, 1000).unwrap().area;
        assert_eq!(area(torus(100, 50)), rect(0..100, 0..50));
        assert_eq!(area(torus(1 << 40, 1 << 40)), rect(7..16, 0..7));
    }

    #[test]
    fn a_scale_that_is_too_large_is_refused() {
        let grid = torus(1 << 60, 1 << 60);
        let framing = Framing {
            crop: Crop::Auto,
            scale: Some("65535".parse().unwrap()),
        };
        assert!(framing.check(grid, Some(grid.area())).is_err());
    }

    /// A side of the grid, and a range of it, at any order of magnitude.
    fn side_and_range() -> impl Strategy<Value = (u64, Range<u64>)> {
        (0..=60u32, any::<[u64; 3]>(), 0..64u32).prop_map(|(bits, [side, start, length], shift)| {
            let side = 1 + side % (1 << bits);
            let start = start % side;
            (side, start..start + 1 + (length >> shift) % (side - start))
        })
    }

    proptest! {
        #[test]
        fn the_default_shows_every_cell_at_a_useful_size(x in side_and_range(), y in side_and_range()) {
            let (grid, live) = (torus(x.0, y.0), rect(x.1, y.1));
            let view = Framing::default().view(grid, Some(live), 1000).unwrap();
            prop_assert_eq!(view.area.intersection(live), Some(live));
            prop_assert_eq!(view.area.intersection(grid.area()), Some(view.area));
            let (width, height) = view.pixels();
            prop_assert!(width.min(height) >= 32 && width.max(height) <= 1001, "{} x {}", width, height);
        }
    }
}
