//! Which cells the screen shows. A pixel is the upper or the lower half of a character.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;

use parlife_core::picture::{Scale, View};
use parlife_core::{Axis, Grid, Rect};

/// The least and the greatest power of two that a pixel's side can be, in cells.
const CLOSEST: i32 = -2;
const FURTHEST: i32 = 60;
/// This many presses of a key pan by a whole screen.
const PANS_PER_SCREEN: i32 = 8;

/// A centre and a magnification, which map the screen's pixels to cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Camera {
    grid: Grid,
    /// The screen's width and height in pixels.
    width: i32,
    height: i32,
    /// The cell in the middle of the screen, in grid coordinates.
    x: u64,
    y: u64,
    /// A pixel is 2^level cells long.
    level: i32,
    /// Whether it keeps the live cells on the screen, until it is moved by hand.
    pub(super) is_following: bool,
}

impl Camera {
    pub(super) fn new(grid: Grid) -> Self {
        Self {
            grid,
            width: 0,
            height: 0,
            x: grid.x.origin(),
            y: grid.y.origin(),
            level: 0,
            is_following: false,
        }
    }

    pub(super) fn resize(&mut self, columns: u16, rows: u16) {
        self.width = columns.into();
        self.height = 2 * i32::from(rows);
    }

    /// Shows the whole grid if each cell can have a pixel, and otherwise the cells in `bounds`.
    pub(super) fn fit(&mut self, bounds: Option<Rect>) {
        let whole = self.grid.area();
        if !self.try_to_show(whole, CLOSEST..=0) {
            self.try_to_show(bounds.unwrap_or(whole), 0..=FURTHEST);
        }
    }

    /// Fits the cells in `bounds`, if it is following and they have left the screen or shrunk to
    /// a small part of it. Between such moves it holds still, so that their own motion shows.
    pub(super) fn follow(&mut self, bounds: Option<Rect>) {
        let Some(live) = bounds.filter(|_| self.is_following) else {
            return;
        };
        let mut fitted = *self;
        fitted.fit(bounds);
        if !self.shows(live) || fitted.level < self.level - 1 {
            *self = fitted;
        }
    }

    /// Takes the place that a copy of it has followed the cells to.
    pub(super) fn catch_up_with(&mut self, copy: Self) {
        if self.is_following && copy.is_following {
            self.x = copy.x;
            self.y = copy.y;
            self.level = copy.level;
        }
    }

    fn shows(&self, area: Rect) -> bool {
        self.view().and_then(|view| view.area.intersection(area)) == Some(area)
    }

    /// Centres on `area`, at the closest of `levels` that shows all of it, or else at the last.
    fn try_to_show(&mut self, area: Rect, levels: RangeInclusive<i32>) -> bool {
        self.x = area.x + area.width / 2;
        self.y = area.y + area.height / 2;
        for level in levels {
            self.level = level;
            if self.shows(area) {
                return true;
            }
        }
        false
    }

    /// Moves right and down by some steps, and stops at the ends of the grid.
    pub(super) fn pan(&mut self, right: i32, down: i32) {
        self.is_following = false;
        let whole = self.grid.area();
        self.x = self.panned(self.x, right, self.width, whole.width);
        self.y = self.panned(self.y, down, self.height, whole.height);
    }

    /// Where `centre` gets to along an axis of `length` cells, on a screen that is `pixels` long.
    fn panned(&self, centre: u64, steps: i32, pixels: i32, length: u64) -> u64 {
        let step = self.cells(pixels / PANS_PER_SCREEN).max(1);
        let moved = i128::from(centre) + i128::from(steps) * step;
        moved.clamp(0, i128::from(length - 1)) as u64
    }

    pub(super) fn zoom_in(&mut self) {
        self.is_following = false;
        self.level = CLOSEST.max(self.level - 1);
    }

    pub(super) fn zoom_out(&mut self) {
        self.is_following = false;
        self.level = FURTHEST.min(self.level + 1);
    }

    /// The length of some pixels in cells, rounded down.
    fn cells(&self, pixels: i32) -> i128 {
        if self.level >= 0 {
            i128::from(pixels) << self.level
        } else {
            i128::from(pixels) >> -self.level
        }
    }

    /// The length of a pixel in cells, or 1 if a cell has several pixels.
    fn dot(&self) -> u64 {
        1 << self.level.max(0)
    }

    /// The first cell under a pixel, which may be off the grid.
    fn corner(&self, x: i32, y: i32) -> (i128, i128) {
        // Pixels keep to multiples of their length, so that panning does not change their shades.
        let aligned = |centre: u64| i128::from(centre - centre % self.dot());
        (
            aligned(self.x) + self.cells(x - self.width / 2),
            aligned(self.y) + self.cells(y - self.height / 2),
        )
    }

    /// The first cell under a pixel, if it is on the grid.
    pub(super) fn cell_at(&self, x: i32, y: i32) -> Option<(u64, u64)> {
        let (x, y) = self.corner(x, y);
        let x = x.try_into().ok()?;
        let y = y.try_into().ok()?;
        self.grid.area().contains(x, y).then_some((x, y))
    }

    /// The part of the grid that is on the screen, if the screen has room for any.
    pub(super) fn view(&self) -> Option<View> {
        let (first_x, first_y) = self.corner(0, 0);
        let (last_x, last_y) = self.corner(self.width - 1, self.height - 1);
        let dot = i128::from(self.dot());
        let clip = |cell: i128| cell.clamp(0, u64::MAX.into()) as u64;
        let screen = Rect {
            x: clip(first_x),
            y: clip(first_y),
            width: clip(last_x + dot) - clip(first_x),
            height: clip(last_y + dot) - clip(first_y),
        };
        let scale = Scale::reduced(NonZeroU64::new(self.dot())?);
        Some(View {
            area: screen.intersection(self.grid.area())?,
            x: scale,
            y: scale,
        })
    }

    /// The centre, as a listing would give it, and the scale, as `--scale` would.
    pub(super) fn describe(&self) -> String {
        let listed = |axis: Axis, position: u64| position as i64 - axis.zero() as i64;
        let x = listed(self.grid.x, self.x);
        let y = listed(self.grid.y, self.y);
        let power = 1u64 << self.level.abs();
        if self.level > 0 {
            format!("at {x}, {y}  scale 1/{power}")
        } else {
            format!("at {x}, {y}  scale {power}")
        }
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
    fn following_moves_only_when_the_cells_leave_or_shrink() {
        let square = |offset: u64, side| Rect {
            x: Grid::PLANE.x.origin() + offset,
            y: Grid::PLANE.y.origin(),
            width: side,
            height: side,
        };
        let mut camera = camera(Grid::PLANE);
        camera.is_following = true;
        for (live, place) in [
            (square(30, 4), "at 0, 0  scale 1"),
            (square(38, 4), "at 40, 2  scale 1"),
            (square(0, 1000), "at 500, 500  scale 1/32"),
            (square(0, 500), "at 500, 500  scale 1/32"),
            (square(0, 100), "at 50, 50  scale 1/4"),
        ] {
            camera.follow(Some(live));
            assert_eq!(camera.describe(), place);
        }
        camera.zoom_in();
        camera.follow(Some(square(0, 1000)));
        assert_eq!(camera.describe(), "at 50, 50  scale 1/2");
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
                assert!(view.area.contains(camera.x, camera.y));
                assert!(view.dots().0 <= 80 && view.dots().1 <= 44);
            }
        }
    }
}
