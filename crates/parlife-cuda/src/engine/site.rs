//! A block's place in its grid, and the margin that it needs around it.

use std::ops::Range;

use parlife_model::{Axis, Edges, Grid, Rect};

use crate::frame::{PAD, QUAD, padded};

/// The depth of the halo on an axis that other blocks share.
pub(super) const HALO: u64 = 12;

/// The margin on an axis where a block wraps round to itself. Renewing it takes launches of its
/// own, so it is the deepest that fits a quad and lasts for a whole number of the deepest strips.
const WRAP_MARGIN: u64 = 120;

/// One axis of a [`Site`].
#[derive(Clone, Copy)]
pub(super) struct Line {
    axis: Axis,
    start: u64,
    end: u64,
    /// Whether other blocks lie along it.
    pub(super) shared: bool,
}

impl Line {
    fn wraps(self) -> bool {
        self.axis.edges() == Some(Edges::Wrap)
    }

    /// Whether the block's two ends meet.
    pub(super) fn loops(self) -> bool {
        self.wraps() && !self.shared
    }

    pub(super) fn block(self) -> Range<u64> {
        self.start..self.end
    }

    /// The block and its margins.
    pub(super) fn reach(self) -> Range<u64> {
        match (self.shared, self.loops()) {
            (true, _) => grown(self.block(), HALO),
            (_, true) => grown(self.block(), WRAP_MARGIN),
            _ => self.block(),
        }
    }

    /// Where other blocks' cells are needed.
    pub(super) fn halo(self) -> Range<u64> {
        if self.shared {
            self.reach()
        } else {
            self.block()
        }
    }

    /// What to add, with wrapping, to the grid coordinate of another block's cell to find each place
    /// where it may show up. A thin torus shows a cell more than once.
    pub(super) fn offsets(self) -> impl Iterator<Item = u64> {
        let period = self.axis.size().filter(|_| self.shared && self.wraps());
        let turns = period.map_or(0, |period| HALO.div_ceil(period) as i64);
        (-turns..=turns).map(move |turn| PAD.wrapping_add_signed(turn * period.unwrap_or(0) as i64))
    }

    fn habitat(self) -> Range<u64> {
        match (self.axis.edges(), self.axis.size()) {
            (Some(Edges::Dead), Some(size)) => PAD..PAD + size,
            _ => 0..u64::MAX,
        }
    }

    fn spread(self, live: Range<u64>, distance: u64) -> Range<u64> {
        let (spread, reach) = (grown(live, distance), self.reach());
        if self.loops() && (spread.start < self.start || spread.end > self.end) {
            return reach;
        }
        spread.start.max(reach.start)..spread.end.min(reach.end)
    }
}

/// A block of a grid, in padded coordinates.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) grid: Grid,
    pub(super) block: Rect,
    pub(super) x: Line,
    pub(super) y: Line,
}

impl Site {
    pub(super) fn new(grid: Grid, block: Rect) -> Self {
        let (block, whole) = (padded(block), grid.area());
        let x = Line {
            axis: grid.x,
            start: block.x,
            end: block.right(),
            shared: block.width < whole.width,
        };
        let y = Line {
            axis: grid.y,
            start: block.y,
            end: block.bottom(),
            shared: block.height < whole.height,
        };
        Self { grid, block, x, y }
    }

    pub(super) fn has_neighbours(&self) -> bool {
        self.x.shared || self.y.shared
    }

    /// The generations that the margin lasts.
    pub(super) fn full_pass(&self) -> u64 {
        if self.has_neighbours() {
            HALO
        } else {
            WRAP_MARGIN
        }
    }

    /// The block and its margins.
    pub(super) fn reach(&self) -> Rect {
        rect(self.x.reach(), self.y.reach())
    }

    /// Everything but what lies beyond a dead border.
    pub(super) fn habitat(&self) -> Rect {
        rect(self.x.habitat(), self.y.habitat())
    }

    /// The part of the reach that cells in `live` can affect in so many generations.
    pub(super) fn spread(&self, live: Rect, generations: u64) -> Rect {
        rect(
            self.x.spread(live.x..live.right(), generations),
            self.y.spread(live.y..live.bottom(), generations),
        )
    }

    /// A part of the reach, with room to grow in proportion to its size, so that it is seldom outgrown.
    pub(super) fn with_slack(&self, part: Rect) -> Rect {
        let slack = |start, length| grown(start..start + length, length / 8 + QUAD);
        rect(slack(part.x, part.width), slack(part.y, part.height))
            .intersection(self.reach())
            .unwrap_or(part)
    }
}

pub(super) fn rect(x: Range<u64>, y: Range<u64>) -> Rect {
    Rect {
        x: x.start,
        y: y.start,
        width: x.end.saturating_sub(x.start),
        height: y.end.saturating_sub(y.start),
    }
}

fn grown(range: Range<u64>, distance: u64) -> Range<u64> {
    range.start.saturating_sub(distance)..range.end + distance
}

/// The smallest rectangle around those that there are.
pub(super) fn union(a: Option<Rect>, b: Option<Rect>) -> Option<Rect> {
    a.into_iter().chain(b).reduce(Rect::union)
}

pub(super) fn covers(outer: Rect, inner: Rect) -> bool {
    outer.union(inner) == outer
}
