//! Choosing what a picture shows, and how large.

use std::ops::Range;

use parlife_model::{Axis, Grid, Rect, Result, refuse};

use super::view::{Scale, View};

/// The longer side of a default still, at most, in pixels.
pub(super) const STILL_SIDE: u64 = 1600;
/// A side of the grid up to this long is shown whole, however little lives on it.
const SMALL_SIDE: u64 = 256;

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

impl Framing {
    /// Refuses a framing that cannot show live cells within `bounds`, without drawing anything.
    pub fn check(self, grid: Grid, bounds: Option<Rect>) -> Result<()> {
        let area = self.area(grid, bounds)?;
        self.exact_view(grid, area, STILL_SIDE).checked()?;
        Ok(())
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
            if grid.area().intersection(area) != Some(area) {
                refuse!(OutsideGrid, "the crop reaches outside {grid}");
            }
            return Ok(area);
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
            size => {
                let limit = size.unwrap_or(u64::MAX);
                start.saturating_sub(margin)..limit.min(end + margin)
            }
        };
        Ok(rect(
            shown(grid.x, live.x, live.right()),
            shown(grid.y, live.y, live.bottom()),
        ))
    }
}

/// Widens a range to multiples of the dot's length, but not beyond `limit`.
fn whole_dots(range: Range<u64>, scale: Scale, limit: u64) -> Range<u64> {
    let start = range.start - range.start % scale.cells;
    let end = range.end.next_multiple_of(scale.cells);
    start..end.min(limit)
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
