//! Scattered cells that wait to be put in order.

use parlife_model::{Rect, Span, low_bits, splitmix};
use rustc_hash::FxHashSet;

/// A span with more words or live cells than these is part of a crowd, and does not wait.
const MOST_WORDS: usize = 6;
pub(super) const MOST_CELLS: usize = 16;

/// The fewest cells that the list grows by.
const LEAST_GROWTH: usize = 1 << 10;

/// Cells are stored in stripes of this many rows, each from left to right.
const STRIPE: u64 = 1 << 10;

/// The side of a square of about a small tile's area.
const SQUARE: u64 = 128;
/// With this many cells in each square, tiles take only a few times the memory of the list.
const CROWD: usize = 64;
/// One square in so many is counted.
const COUNTED_ONE_IN: usize = 64;

/// A list of cells, in local coordinates.
///
/// A cell takes 16 bytes here, and a tile of its own 4,000. Stored as they come, shuffled cells
/// would take a tile for each ship until its last cell arrives, and small tiles where large ones
/// would do. Stored in stripes, each part of the block is complete before the next is begun.
#[derive(Default)]
pub(super) struct Backlog {
    cells: Vec<(u64, u64)>,
    /// Some of the squares that the first `looked_at` cells are in.
    squares: FxHashSet<u64>,
    looked_at: usize,
}

impl Backlog {
    pub(super) fn bytes(&self) -> u64 {
        (self.cells.capacity() * size_of::<(u64, u64)>()) as u64
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Adds the cells of `span` within `part` if they are few, and says whether it did.
    #[inline]
    pub(super) fn take(&mut self, span: Span<'_>, part: Rect) -> bool {
        if span.bits.len() > MOST_WORDS || span.population() > MOST_CELLS as u64 {
            return false;
        }
        for offset in (0..part.width).step_by(64) {
            let x = part.x + offset;
            let mut bits = span.word_at(x) & low_bits(part.width - offset);
            while bits != 0 {
                let first = u64::from(bits.trailing_zeros());
                self.cells.push((x + first, part.y));
                bits &= bits - 1;
            }
        }
        true
    }

    /// Adds all cells of `span`.
    pub(super) fn extend(&mut self, span: Span<'_>) {
        self.cells.extend(span.columns().map(|x| (x, span.y)));
    }

    /// Whether it must grow before it takes another span.
    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.cells.len() + MOST_CELLS > self.cells.capacity()
    }

    /// Makes the list a quarter longer, if that takes at most `room` bytes, and says whether it did.
    pub(super) fn grow(&mut self, room: u64) -> bool {
        let more = LEAST_GROWTH.max(self.cells.len() / 4);
        let bytes = (more * size_of::<(u64, u64)>()) as u64;
        bytes <= room && self.cells.try_reserve_exact(more).is_ok()
    }

    /// Whether the cells lie so close together that there is no point in waiting for more.
    pub(super) fn is_crowded(&mut self) -> bool {
        for &(x, y) in &self.cells[self.looked_at..] {
            let square = splitmix(splitmix(0, y / SQUARE), x / SQUARE);
            if square.is_multiple_of(COUNTED_ONE_IN as u64) {
                self.squares.insert(square);
            }
        }
        self.looked_at = self.cells.len();
        // The few squares that are added keep a short list from being judged by chance.
        let squares = COUNTED_ONE_IN * (self.squares.len() + 4);
        self.cells.len() > CROWD * squares
    }

    /// Puts the cells in order, with the first to be stored at the end.
    pub(super) fn sort(&mut self) {
        self.cells.sort_unstable_by_key(|&(_, y)| y / STRIPE);
        for stripe in self.cells.chunk_by_mut(|a, b| a.1 / STRIPE == b.1 / STRIPE) {
            stripe.sort_unstable_by_key(|&(x, _)| x);
        }
        self.cells.reverse();
    }

    /// Up to `count` of the cells that are next to be stored.
    pub(super) fn next_cells(&self, count: usize) -> &[(u64, u64)] {
        &self.cells[self.cells.len().saturating_sub(count)..]
    }

    /// Forgets those cells, and now and then gives their memory back for the tiles to use.
    pub(super) fn discard(&mut self, count: usize) {
        self.cells.truncate(self.cells.len().saturating_sub(count));
        if self.cells.len() <= self.cells.capacity() / 8 * 7 {
            self.cells.shrink_to_fit();
        }
    }
}
