//! Fetching the next tile from memory while this one is computed.

use std::ops::Range;

use parlife_simd::{Line, Word};

use super::direction::Direction;
use super::shape::{PAGE, Shape};
use super::tile::{Surroundings, Tile};

/// The addresses that the next visit will touch. They are asked for a few at a time, since a
/// burst would fill the processor's miss queue and stall the work that it should hide behind.
#[derive(Clone, Default)]
pub(crate) struct Prefetcher {
    wanted: [Range<usize>; 5],
    /// How many of these ranges have been asked for in full.
    finished: usize,
}

impl Prefetcher {
    /// Tiles are mostly visited in reading order, so only the borders to the east are not in the cache yet.
    #[inline]
    pub(crate) fn of(shape: Shape, tile: &Tile, surroundings: &Surroundings<'_>) -> Self {
        let border = |side| Some(surroundings.neighbour(side)?.border);
        let corner = |side: Direction| Some(border(side)?.around_strip(shape, side.opposite()));
        let wanted = [
            addresses(border(Direction::East).map(|border| &*border.0)),
            addresses(corner(Direction::SouthEast)),
            addresses(corner(Direction::NorthEast)),
            addresses(Some(&tile.cells.0)),
            addresses(Some(&tile.next_border.0)),
        ];
        Self {
            wanted,
            finished: 0,
        }
    }

    /// Asks for one line of each page. The processor then walks the page tables for all of them at
    /// once, where it would otherwise stall on each in turn.
    #[inline(always)]
    pub(super) fn touch_pages<W: Word>(&self) {
        for range in self.wanted.iter().filter(|range| !range.is_empty()) {
            for address in range.clone().step_by(PAGE) {
                W::prefetch(std::ptr::without_provenance(address));
            }
            W::prefetch(std::ptr::without_provenance(range.end - 1));
        }
    }

    /// Asks for the next `lines` lines, or for what is left of the present range.
    #[inline(always)]
    pub(super) fn fetch<W: Word>(&mut self, lines: usize) {
        let Some(range) = self.wanted.get_mut(self.finished) else {
            return;
        };
        let end = range.end.min(range.start + lines * Line::BYTES);
        while range.start < end {
            W::prefetch(std::ptr::without_provenance(range.start));
            range.start += Line::BYTES;
        }
        self.finished += usize::from(end == range.end);
    }
}

#[inline(always)]
fn addresses(lines: Option<&[Line]>) -> Range<usize> {
    let range = lines.unwrap_or_default().as_ptr_range();
    range.start.addr()..range.end.addr()
}
