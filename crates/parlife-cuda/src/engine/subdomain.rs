//! A block's place in its grid, and the margin that it needs around it.

use std::ops::Range;

use parlife_model::{Axis, Edges, Grid, Rect};

use super::rectangles::{difference, rect};
use crate::frame::{PAD, QUAD, padded};

/// Renewing a margin takes launches of its own, and a halo also a trip through the host. So this is
/// the deepest that fits a quad and lasts for a whole number of the deepest strips.
const DEEP_MARGIN: u64 = 120;

/// The halo in a grid that is too narrow for a deep one, which would be most of each block's work.
const SHALLOW_HALO: u64 = 12;

/// One axis of a [`Subdomain`].
#[derive(Clone, Copy)]
pub(super) struct Extent {
    axis: Axis,
    start: u64,
    end: u64,
    /// Whether other blocks lie along it.
    is_shared: bool,
    /// The depth of the halo, if they do.
    halo_depth: u64,
}

impl Extent {
    fn wraps(self) -> bool {
        self.axis.edges() == Some(Edges::Wrap)
    }

    /// Whether the block's two ends meet.
    pub(super) fn wraps_onto_itself(self) -> bool {
        self.wraps() && !self.is_shared
    }

    pub(super) fn block(self) -> Range<u64> {
        self.start..self.end
    }

    /// The part of the block that no other block needs. It runs backwards in a thin block.
    fn interior(self) -> Range<u64> {
        let depth = if self.is_shared { self.halo_depth } else { 0 };
        self.start + depth..self.end - depth
    }

    /// The block and its margins.
    pub(super) fn with_margin(self) -> Range<u64> {
        if self.is_shared {
            grown(self.block(), self.halo_depth)
        } else if self.wraps() {
            grown(self.block(), DEEP_MARGIN)
        } else {
            self.block()
        }
    }

    /// Where other blocks' cells are needed.
    pub(super) fn halo(self) -> Range<u64> {
        if self.is_shared {
            self.with_margin()
        } else {
            self.block()
        }
    }

    /// What to add, with wrapping, to the grid coordinate of another block's cell to find each place
    /// where it may show up. A thin torus shows a cell more than once.
    pub(super) fn offsets(self) -> impl Iterator<Item = u64> {
        let (period, turns) = match self.axis.size() {
            Some(period) if self.is_shared && self.wraps() => {
                (period, self.halo_depth.div_ceil(period) as i64)
            }
            _ => (0, 0),
        };
        (-turns..=turns).map(move |turn| PAD.wrapping_add_signed(turn * period as i64))
    }

    fn habitat(self) -> Range<u64> {
        match (self.axis.edges(), self.axis.size()) {
            (Some(Edges::Dead), Some(size)) => PAD..PAD + size,
            _ => 0..u64::MAX,
        }
    }

    fn spread(self, live: Range<u64>, distance: u64) -> Range<u64> {
        let spread = grown(live, distance);
        let with_margin = self.with_margin();
        if self.wraps_onto_itself() && (spread.start < self.start || spread.end > self.end) {
            return with_margin;
        }
        spread.start.max(with_margin.start)..spread.end.min(with_margin.end)
    }
}

/// A block of a grid and the margin around it, in padded coordinates.
///
/// Each axis has one of three margins. Where other blocks lie along it, the margin is a halo, which
/// an exchange fills. Where the block goes all round a torus, it is a copy of the block's own
/// far side. Otherwise there is none.
#[derive(Clone, Copy)]
pub(super) struct Subdomain {
    pub(super) grid: Grid,
    pub(super) block: Rect,
    pub(super) x: Extent,
    pub(super) y: Extent,
}

impl Subdomain {
    pub(super) fn new(grid: Grid, block: Rect) -> Self {
        let block = padded(block);
        let whole = grid.area();
        let halo_depth = if whole.width.min(whole.height) >= 4 * DEEP_MARGIN {
            DEEP_MARGIN
        } else {
            SHALLOW_HALO
        };
        let x = Extent {
            axis: grid.x,
            start: block.x,
            end: block.right(),
            is_shared: block.width < whole.width,
            halo_depth,
        };
        let y = Extent {
            axis: grid.y,
            start: block.y,
            end: block.bottom(),
            is_shared: block.height < whole.height,
            halo_depth,
        };
        Self { grid, block, x, y }
    }

    pub(super) fn has_neighbours(&self) -> bool {
        self.x.is_shared || self.y.is_shared
    }

    /// It is the same for all blocks of a grid.
    pub(super) fn halo_depth(&self) -> u64 {
        self.x.halo_depth
    }

    /// The part of the block that no other block needs, and that needs no halo for a pass.
    pub(super) fn interior(&self) -> Rect {
        rect(self.x.interior(), self.y.interior())
    }

    /// The rest of the block, in up to four rectangles.
    pub(super) fn border_sides(&self) -> Vec<Rect> {
        difference(self.block, self.interior())
    }

    /// The generations that the margin lasts.
    pub(super) fn full_pass(&self) -> u64 {
        if self.has_neighbours() {
            self.halo_depth()
        } else {
            DEEP_MARGIN
        }
    }

    /// The block and its margins.
    pub(super) fn with_margin(&self) -> Rect {
        rect(self.x.with_margin(), self.y.with_margin())
    }

    /// Everything but what lies beyond a dead border.
    pub(super) fn habitat(&self) -> Rect {
        rect(self.x.habitat(), self.y.habitat())
    }

    /// The part of the block and its margin that cells in `live` can affect in so many generations.
    pub(super) fn spread(&self, live: Rect, generations: u64) -> Rect {
        rect(
            self.x.spread(live.x..live.right(), generations),
            self.y.spread(live.y..live.bottom(), generations),
        )
    }

    /// A part of the block and its margin, with room to grow in proportion to its size, so that it is seldom outgrown.
    pub(super) fn with_slack(&self, part: Rect) -> Rect {
        let slack = |start, length| grown(start..start + length, length / 8 + QUAD);
        rect(slack(part.x, part.width), slack(part.y, part.height))
            .intersection(self.with_margin())
            .unwrap_or(part)
    }
}

fn grown(range: Range<u64>, distance: u64) -> Range<u64> {
    range.start.saturating_sub(distance)..range.end + distance
}
