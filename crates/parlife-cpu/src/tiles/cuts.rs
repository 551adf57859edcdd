//! Cutting one axis of a block into tiles.

use std::ops::{Range, RangeInclusive};

use parlife_model::{Axis, Edges};

/// The depth of a tile's halo and of the block's, and so the generations in a full pass.
pub(super) const HALO: u64 = crate::kernel::HALO as u64;

/// The cuts along one axis.
///
/// ```text
/// tile     0      1        2        …     count    count + 1
///       │ghost│  long  │  long  │   …   │ short │  ghost  │
/// local 0    HALO                         HALO + length
/// ```
///
/// The block's own tiles differ in length by one at most, so none is thinner than a halo unless the
/// whole block is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cuts {
    grid_length: u64,
    wraps: bool,
    /// Where the block starts in the grid.
    pub(super) start: u64,
    /// The length of the block.
    pub(super) length: u64,
    /// The block's own tiles.
    pub(super) count: u64,
    /// The length of the shorter tiles.
    short: u64,
    /// How many tiles, at the start, are a cell longer.
    long_count: u64,
}

/// A place where some cells of the grid show up in a block or its halo.
#[derive(Clone)]
pub(super) struct Image {
    /// The grid coordinate of the first of them that does.
    pub(super) first: u64,
    pub(super) local: Range<u64>,
}

impl Cuts {
    /// A block's side, as a single tile.
    pub(super) fn uncut(axis: Axis, grid_length: u64, start: u64, length: u64) -> Self {
        Self {
            grid_length,
            wraps: axis.edges() == Some(Edges::Wrap),
            start,
            length,
            count: 1,
            short: length,
            long_count: 0,
        }
    }

    /// The same side, in as few tiles as can be with none longer than `longest`.
    pub(super) fn cut(self, longest: usize) -> Self {
        let count = self.length.div_ceil(longest as u64);
        Self {
            count,
            short: self.length / count,
            long_count: self.length % count,
            ..self
        }
    }

    /// The length of the longest tile, ghosts included if there can be any.
    pub(super) fn longest(&self) -> u64 {
        let own = self.length.div_ceil(self.count);
        if self.spans_grid() {
            own
        } else {
            own.max(HALO)
        }
    }

    fn spans_grid(&self) -> bool {
        self.length == self.grid_length
    }

    /// The local coordinates of a tile.
    #[inline]
    pub(super) fn range(&self, index: u64) -> Range<u64> {
        let end = |index: u64| HALO + index * self.short + index.min(self.long_count);
        if index == 0 {
            0..HALO
        } else if index > self.count {
            HALO + self.length..2 * HALO + self.length
        } else {
            end(index - 1)..end(index)
        }
    }

    /// The tile at a local coordinate.
    #[inline]
    pub(super) fn index(&self, local: u64) -> u64 {
        let Some(offset) = local.checked_sub(HALO) else {
            return 0;
        };
        if offset >= self.length {
            return self.count + 1;
        }
        let if_long = (offset, self.short + 1);
        // Without the long tiles' extra cells, all tiles would be short.
        let if_short = (offset.wrapping_sub(self.long_count), self.short);
        // Cells that come in random order would make a branch here guess wrong half the time.
        let is_long = offset < self.long_count * (self.short + 1);
        let (cells, tile_length) = std::hint::select_unpredictable(is_long, if_long, if_short);
        1 + cells / tile_length
    }

    /// The tiles that hold `start..end`, which is not empty.
    #[inline]
    pub(super) fn indices(&self, start: u64, end: u64) -> RangeInclusive<u64> {
        self.index(start)..=self.index(end - 1)
    }

    #[inline]
    pub(super) fn is_ghost(&self, index: u64) -> bool {
        index == 0 || index > self.count
    }

    /// The local coordinates of the block and of as much of its halo as other blocks fill.
    fn reach(&self) -> Range<u64> {
        let halo_depth = |cells_beyond: u64| {
            if self.wraps && !self.spans_grid() {
                HALO
            } else {
                cells_beyond.min(HALO)
            }
        };
        let before = halo_depth(self.start);
        let after = halo_depth(self.grid_length - self.start - self.length);
        HALO - before..HALO + self.length + after
    }

    /// The tile one step on, unless a dead edge or the halo's end is in the way.
    #[inline]
    pub(super) fn step(&self, index: u64, step: i8) -> Option<u64> {
        let next = index.checked_add_signed(step.into())?;
        if !self.is_ghost(next) {
            return Some(next);
        }
        if next > self.count + 1 {
            return None;
        }
        if self.wraps && self.spans_grid() {
            return Some(if next == 0 { self.count } else { 1 });
        }
        let is_filled = if next == 0 {
            self.reach().start < HALO
        } else {
            self.reach().end > HALO + self.length
        };
        is_filled.then_some(next)
    }

    /// The part of a tile and its halo that is in the grid, counted from the halo's start.
    pub(super) fn in_grid(&self, index: u64) -> Range<usize> {
        let own = self.range(index);
        let origin = own.start - HALO;
        let mut part = origin..own.end + HALO;
        if !self.wraps {
            let reach = self.reach();
            part = part.start.max(reach.start)..part.end.min(reach.end);
        }
        (part.start - origin) as usize..(part.end - origin) as usize
    }

    /// The images of the grid's cells `start..start + length`. A torus may show them twice or more.
    pub(super) fn images(
        &self,
        start: u64,
        length: u64,
    ) -> impl Iterator<Item = Image> + Clone + use<> {
        let reach = self.reach();
        let circumference = i128::from(self.grid_length);
        let turns = if self.wraps {
            i128::from(HALO.div_ceil(self.grid_length))
        } else {
            0
        };
        let unturned = i128::from(start) + i128::from(HALO) - i128::from(self.start);
        (-turns..=turns).filter_map(move |turn| {
            let local = unturned + turn * circumference;
            let first = local.max(reach.start.into());
            let end = (local + i128::from(length)).min(reach.end.into());
            (first < end).then(|| Image {
                first: start + (first - local) as u64,
                local: first as u64..end as u64,
            })
        })
    }
}
