//! Which cells the screen shows. A pixel is the upper or the lower half of a character.

use std::num::NonZeroU64;

use parlife_core::picture::{Scale, View};
use parlife_core::{Axis, Grid, Rect};

/// The least and the greatest power of two that a pixel's side can be, in cells.
const CLOSEST: i32 = -2;
const FURTHEST: i32 = 60;
/// A key pans by this fraction of the screen.
const PANS_A_SCREEN: i32 = 8;

pub(super) struct Camera {
    grid: Grid,
    /// The screen's width and height in pixels.
    pixels: (i32, i32),
    /// The cell in the middle of the screen, in grid coordinates.
    centre: (u64, u64),
    /// A pixel is 2^level cells long.
    level: i32,
}

impl Camera {
    pub(super) fn new(grid: Grid) -> Self {
        Self {
            grid,
            pixels: (0, 0),
            centre: (grid.x.origin(), grid.y.origin()),
            level: 0,
        }
    }

    pub(super) fn resize(&mut self, columns: u16, rows: u16) {
        self.pixels = (columns.into(), 2 * i32::from(rows));
    }

    /// Shows the whole grid if each cell can have a pixel, and otherwise the cells in `bounds`.
    pub(super) fn fit(&mut self, bounds: Option<Rect>) {
        let whole = self.grid.area();
        if !self.try_to_show(whole, CLOSEST..=0) {
            self.try_to_show(bounds.unwrap_or(whole), 0..=FURTHEST);
        }
    }

    /// Centres on `area`, at the closest of `levels` that shows all of it, or else at the last.
    fn try_to_show(&mut self, area: Rect, mut levels: impl Iterator<Item = i32>) -> bool {
        self.centre = (area.x + area.width / 2, area.y + area.height / 2);
        levels.any(|level| {
            self.level = level;
            self.view()
                .is_some_and(|view| view.area.intersection(area) == Some(area))
        })
    }

    /// Moves right and down by some steps, and stops at the ends of the grid.
    pub(super) fn pan(&mut self, right: i32, down: i32) {
        let pan = |centre: u64, steps: i32, pixels: i32, length: u64| {
            let step = self.cells(pixels / PANS_A_SCREEN).max(1);
            (i128::from(centre) + i128::from(steps) * step).clamp(0, i128::from(length - 1)) as u64
        };
        let whole = self.grid.area();
        self.centre = (
            pan(self.centre.0, right, self.pixels.0, whole.width),
            pan(self.centre.1, down, self.pixels.1, whole.height),
        );
    }

    pub(super) fn zoom_in(&mut self) {
        self.level = CLOSEST.max(self.level - 1);
    }

    pub(super) fn zoom_out(&mut self) {
        self.level = FURTHEST.min(self.level + 1);
    }

    /// The length of some pixels in cells, rounded down.
    fn cells(&self, pixels: i32) -> i128 {
        (i128::from(pixels) << self.level.max(0)) >> (-self.level).max(0)
    }

    /// The first cell under a pixel, which may be off the grid. Pixels keep to multiples of
    /// their length, so that panning does not change their shades.
    fn corner(&self, x: i32, y: i32) -> (i128, i128) {
        let along = |centre: u64, pixel: i32, pixels: i32| {
            i128::from(centre >> self.level.max(0) << self.level.max(0))
                + self.cells(pixel - pixels / 2)
        };
        (
            along(self.centre.0, x, self.pixels.0),
            along(self.centre.1, y, self.pixels.1),
        )
    }

    /// The first cell under a pixel, if it is on the grid.
    pub(super) fn cell_at(&self, x: i32, y: i32) -> Option<(u64, u64)> {
        let (x, y) = self.corner(x, y);
        let (x, y) = (x.try_into().ok()?, y.try_into().ok()?);
        self.grid.area().contains(x, y).then_some((x, y))
    }

    /// The part of the grid that is on the screen, if the screen has room for any.
    pub(super) fn view(&self) -> Option<View> {
        let dot = 1u64 << self.level.max(0);
        let (first, last) = (
            self.corner(0, 0),
            self.corner(self.pixels.0 - 1, self.pixels.1 - 1),
        );
        let clip = |cell: i128| cell.clamp(0, u64::MAX.into()) as u64;
        let (x, y) = (clip(first.0), clip(first.1));
        let (right, bottom) = (
            clip(last.0 + i128::from(dot)),
            clip(last.1 + i128::from(dot)),
        );
        let screen = Rect {
            x,
            y,
            width: right - x,
            height: bottom - y,
        };
        let scale = Scale::reduced(NonZeroU64::new(dot)?);
        Some(View {
            area: screen.intersection(self.grid.area())?,
            x: scale,
            y: scale,
        })
    }

    /// The centre, as a listing would give it, and the scale, as `--scale` would.
    pub(super) fn describe(&self) -> String {
        let listed = |axis: Axis, position: u64| position as i64 - axis.zero() as i64;
        let (x, y) = (
            listed(self.grid.x, self.centre.0),
            listed(self.grid.y, self.centre.1),
        );
        let power = 1u64 << self.level.abs();
        format!(
            "at {x}, {y}  scale {}{power}",
            if self.level > 0 { "1/" } else { "" }
        )
    }
}

#[cfg(test)]
mod tests {
    use parlife_core::Edges;

    use super::*;

    fn camera(grid: Grid) -> Camera {
        let mut camera = Camera::new(grid);
        camera.resize(80, 22);
        camera
    }

    #[test]
    fn fitting_takes_the_closest_scale_that_shows_everything() {
        for (side, scale) in [(10, "4"), (44, "1"), (45, "1/2"), (1000, "1/32")] {
            let grid = Grid::new(side, side, Edges::Wrap).unwrap();
            let mut camera = camera(grid);
            camera.fit(Some(grid.area()));
            assert_eq!(
                camera.describe(),
                format!("at {0}, {0}  scale {scale}", side / 2)
            );
            assert_eq!(camera.view().unwrap().area, grid.area());
        }
    }

    #[test]
    fn the_centre_stays_in_view_at_every_extreme() {
        for grid in [Grid::PLANE, Grid::new(1, 1 << 60, Edges::Dead).unwrap()] {
            let mut camera = camera(grid);
            for step in 0..280 {
                if step / 70 % 2 == 0 {
                    camera.zoom_out()
                } else {
                    camera.zoom_in()
                }
                camera.pan(if step < 140 { 1 } else { -1 }, 1);
                let view = camera.view().unwrap();
                assert!(view.area.contains(camera.centre.0, camera.centre.1));
                assert!(view.dots().0 <= 80 && view.dots().1 <= 44);
            }
        }
    }
}
