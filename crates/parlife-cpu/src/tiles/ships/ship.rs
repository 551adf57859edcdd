//! One ship.

use parlife_model::{Rect, Result, Span, SpanSink};

use super::bitboard::Bitboard;
use super::catalogue::{Catalogue, Entry, MARGIN, PASS, Phase, REACH, Trajectory};
use crate::tiles::lanes::Heading;
use crate::tiles::tiling::Tiling;

/// A ship, with the top-left corner of its bounds.
#[derive(Clone, Copy)]
pub(super) struct Ship {
    pub(super) x: u64,
    pub(super) y: u64,
    pub(super) entry: Entry,
}

impl Ship {
    #[inline]
    pub(super) fn flight(self, catalogue: &Catalogue) -> Flight<'_> {
        Flight {
            x: self.x,
            y: self.y,
            trajectory: catalogue.trajectory(self.entry),
        }
    }
}

/// Whether the bitboard of a ship at `x`, `y` lies in the block. If so, the ship stays out of the
/// block's border, and no edge, seam or other block has any bearing on it in this pass.
#[inline]
pub(super) fn has_room_to_fly(tiling: &Tiling, x: u64, y: u64) -> bool {
    let block = tiling.block();
    let beyond = Bitboard::SIDE - MARGIN;
    let fits_across = x >= block.x + MARGIN && x + beyond <= block.right();
    let fits_down = y >= block.y + MARGIN && y + beyond <= block.bottom();
    fits_across && fits_down
}

/// A ship with its trajectory at hand.
#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    pub(super) x: u64,
    pub(super) y: u64,
    pub(super) trajectory: &'a Trajectory,
}

impl<'a> Flight<'a> {
    /// The local coordinates of a part of the trajectory's bitboard.
    #[inline]
    fn to_local(self, part: Rect) -> Rect {
        Rect {
            x: self.x + part.x - MARGIN,
            y: self.y + part.y - MARGIN,
            ..part
        }
    }

    #[inline]
    pub(super) fn present_phase(self) -> &'a Phase {
        &self.trajectory.phases[0]
    }

    #[inline]
    pub(super) fn bounds(self) -> Rect {
        self.bounds_after(0)
    }

    /// Its bounds so many generations into the pass.
    #[inline]
    pub(super) fn bounds_after(self, generations: u64) -> Rect {
        self.to_local(self.trajectory.phases[generations as usize].bounds)
    }

    /// The rectangle around all its cells in the next pass.
    #[inline]
    pub(super) fn envelope(self) -> Rect {
        self.to_local(self.trajectory.envelope)
    }

    #[inline]
    pub(super) fn heading(self) -> Heading {
        let end = self.bounds_after(PASS);
        let right = end.x.wrapping_sub(self.x) as i8;
        let down = end.y.wrapping_sub(self.y) as i8;
        (right, down)
    }

    /// The rectangle around all that is in its reach in the next so many passes.
    #[inline]
    pub(super) fn route(self, passes: u64) -> Rect {
        let (right, down) = self.heading();
        let first = self.envelope().grown(REACH);
        let last = Rect {
            x: first
                .x
                .saturating_add_signed(i64::from(right) * passes as i64),
            y: first
                .y
                .saturating_add_signed(i64::from(down) * passes as i64),
            ..first
        };
        first.union(last)
    }

    /// Gives its rows that have live cells.
    pub(super) fn for_each_span(self, sink: &mut SpanSink<'_>) -> Result<()> {
        for (y, row) in (self.y..).zip(self.present_phase().pattern.0) {
            if row != 0 {
                let bits = &[row.into()];
                sink(Span { x: self.x, y, bits })?;
            }
        }
        Ok(())
    }

    /// Its first live cell as `(y, x)` in reading order, from a place in or just right of its bounds.
    pub(super) fn first_cell_from(self, y: u64, x: u64) -> Option<(u64, u64)> {
        let rows = &self.present_phase().pattern.0[(y - self.y) as usize..];
        let mut wanted = u16::MAX << (x - self.x);
        for (y, row) in (y..).zip(rows) {
            if row & wanted != 0 {
                return Some((y, self.x + u64::from((row & wanted).trailing_zeros())));
            }
            wanted = u16::MAX;
        }
        None
    }
}
