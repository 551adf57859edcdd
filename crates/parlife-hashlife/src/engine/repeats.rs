//! Noticing that the cells have come again.
//!
//! On the plane, ever longer jumps get anywhere soon. Beside a dead border and on most tori, jumps
//! stay short, and only this keeps a ship or an oscillator from taking one after another for ever.

use parlife_model::quadtree::{Point, Reshape, Square};
use parlife_model::{Axis, Edges, Grid, Rect, Result, U256};

use super::edges::{self, Pattern};
use crate::store::{LOWEST_BRANCH, Store};

/// So many generations after any state, the cells are the same again, and have moved so far,
/// unless they have come to a dead border.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub(super) generations: u64,
    pub(super) births: U256,
    right: i128,
    down: i128,
}

impl Repeat {
    /// The periods for which cells inside `bounds` surely keep clear of dead borders.
    ///
    /// Along an axis on which they stay in place, the period that was seen has shown that they do.
    /// Along another, each period must begin further from both borders than it is long.
    pub(super) fn most_periods(self, grid: Grid, bounds: Rect) -> u64 {
        let along = |axis: Axis, step: i128, first: u64, end: u64| {
            let (Some(Edges::Dead), Some(length), true) = (axis.edges(), axis.size(), step != 0)
            else {
                return u64::MAX;
            };
            let (before, after) = (first, length - end);
            if before.min(after) < self.generations {
                return 0;
            }
            let ahead = if step < 0 { before } else { after };
            (ahead - self.generations) / step.unsigned_abs() as u64
        };
        let across = along(grid.x, self.right, bounds.x, bounds.right());
        across.min(along(grid.y, self.down, bounds.y, bounds.bottom()))
    }

    /// The pattern after so many periods.
    pub(super) fn apply(
        self,
        store: &mut Store,
        grid: Grid,
        root: Square,
        periods: u64,
    ) -> Result<Pattern> {
        let [right, down] = [(grid.x, self.right), (grid.y, self.down)].map(|(axis, step)| {
            let distance = step * i128::from(periods);
            edges::circumference(axis).map_or(distance, |length| distance.rem_euclid(length.into()))
        });
        edges::land(store, grid, edges::moved(root, right, down))
    }
}

/// Brent's search for a cycle, among the states at which jumps end. Equal cells are one node, so
/// comparing two states takes no time, and proves what it finds.
#[derive(Default)]
pub(super) struct RepeatSearch {
    /// The smallest node around the cells of an earlier state.
    pub(super) bookmark: Option<Square>,
    /// What has gone by since.
    jumps: u64,
    generations: u64,
    births: U256,
    /// The jumps after which the bookmark moves on.
    wait: u64,
    pub(super) found: Option<Repeat>,
}

impl RepeatSearch {
    /// Takes note of a jump that ended in `pattern`.
    pub(super) fn note(
        &mut self,
        store: &mut Store,
        pattern: Pattern,
        generations: u64,
        births: U256,
    ) {
        self.jumps += 1;
        self.generations += generations;
        self.births += births;
        if self.found.is_some() {
            return;
        }
        let Some(shape) = shape(store, pattern) else {
            return;
        };
        if let Some(earlier) = self.bookmark
            && (earlier.level, earlier.node) == (shape.level, shape.node)
        {
            self.found = Some(Repeat {
                generations: self.generations,
                births: self.births,
                right: shape.corner.x - earlier.corner.x,
                down: shape.corner.y - earlier.corner.y,
            });
            return;
        }
        if self.jumps > self.wait {
            *self = Self {
                bookmark: Some(shape),
                wait: 2 * self.jumps,
                ..Self::default()
            };
        }
    }
}

/// A small node around the live cells, whose quarters the tree has already. There is none if they
/// are all dead, or if the store is full.
fn shape(store: &mut Store, pattern: Pattern) -> Option<Square> {
    let bounds = pattern.bounds?;
    let level =
        (bounds.width.max(bounds.height).next_power_of_two().ilog2() + 1).max(LOWEST_BRANCH);
    let centre = edges::centre(pattern.root);
    let round_down = |place: u64, centre: i128| {
        i128::from(place) - (i128::from(place) - centre).rem_euclid(1 << (level - 1))
    };
    let corner = Point {
        x: round_down(bounds.x, centre.x),
        y: round_down(bounds.y, centre.y),
    };
    store.cut(pattern.root, level, corner).ok()
}
