//! Fetching the next tile from memory while this one is computed.

use std::ops::Range;

use parlife_simd::Word;

use super::direction::Direction;
use super::shape::{LINE, Line, PAGE, Shape};
use super::visit::{Surroundings, Tile};

/// The addresses that the next visit will touch. They are asked for a few at a time, since a
/// burst would fill the processor's miss queue and stall the work that it should hide behind.
#[derive(Clone, Default)]
pub(crate) struct Lookahead {
    wanted: [Range<usize>; 5],
    finished: usize,
}

impl Lookahead {
    /// Tiles are mostly visited in reading order, so the other rims around are in the cache already.
    pub(crate) fn of(shape: Shape, tile: &Tile, surroundings: &Surroundings<'_>) -> Self {
        let rim =
            |side: Direction| surroundings.around[side as usize].map(|neighbour| neighbour.rim);
        let strip = |side: Direction| rim(side).map(|rim| rim.around_strip(shape, side.opposite()));
        let parts: [Option<&[Line]>; 5] = [
            rim(Direction::East).map(|rim| &*rim.0),
            strip(Direction::SouthEast),
            strip(Direction::NorthEast),
            Some(&tile.cells.0),
            Some(&tile.next_rim.0),
        ];
        let wanted = parts.map(|lines| {
            let range = lines.unwrap_or_default().as_ptr_range();
            range.start.addr()..range.end.addr()
        });
        Self {
            wanted,
            finished: 0,
        }
    }

    /// Asks for one line of each page. The processor then walks the page tables for all of them at
    /// once, where it would otherwise stall on each in turn.
    #[inline(always)]
    pub(super) fn touch_pages<W: Word>(&self) {
        for part in self.wanted.iter().filter(|part| !part.is_empty()) {
            for address in part.clone().step_by(PAGE).chain([part.end - 1]) {
                W::prefetch(std::ptr::without_provenance(address));
            }
        }
    }

    /// Asks for the next `lines` lines, or for what is left of the present part.
    #[inline(always)]
    pub(super) fn fetch<W: Word>(&mut self, lines: usize) {
        let Some(part) = self.wanted.get_mut(self.finished) else {
            return;
        };
        let end = part.end.min(part.start + lines * LINE);
        while part.start < end {
            W::prefetch(std::ptr::without_provenance(part.start));
            part.start += LINE;
        }
        self.finished += usize::from(end == part.end);
    }
}
