//! The form in which cells travel between files, engines and ranks.

use crate::{Rect, Result};

/// Part of one row, packed 64 cells to a word: bit `i` of word `w` is the cell `x + 64w + i`.
///
/// A span lists live cells. A clear bit says nothing, so spans may overlap and may hang over the
/// grid's right edge, as long as their set bits do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    /// The column of the first word's lowest bit.
    pub x: u64,
    /// The row.
    pub y: u64,
    /// The cells.
    pub bits: &'a [u64],
}

/// Takes spans one at a time. An error stops whoever is producing them.
pub type SpanSink<'a> = dyn FnMut(Span<'_>) -> Result<()> + 'a;

/// Gives its spans to a sink, once.
pub type SpanSource<'a> = Box<dyn FnOnce(&mut SpanSink<'_>) -> Result<()> + 'a>;

/// Calls `look` with each span of a source that fails only if its sink does.
pub fn inspect_spans(
    source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
    mut look: impl FnMut(Span<'_>),
) {
    let read = source(&mut |span| {
        look(span);
        Ok(())
    });
    read.expect("only the sink can fail");
}

impl<'a> Span<'a> {
    /// A single live cell.
    pub fn cell(x: u64, y: u64) -> Self {
        Self { x, y, bits: &[1] }
    }

    /// The columns of the live cells, from left to right.
    pub fn columns(self) -> impl Iterator<Item = u64> + 'a {
        let words = self.bits.iter().zip((self.x..).step_by(64));
        words.flat_map(|(&word, x)| set_bits(word).map(move |bit| x + bit))
    }

    /// The columns from the first live cell to the last, if there is one.
    #[inline]
    pub fn extent(self) -> Option<std::ops::Range<u64>> {
        let first = self.bits.iter().position(|&word| word != 0)?;
        let last = self.bits.iter().rposition(|&word| word != 0)?;
        let start = 64 * first as u64 + u64::from(self.bits[first].trailing_zeros());
        let end = 64 * (last as u64 + 1) - u64::from(self.bits[last].leading_zeros());
        Some(self.x.saturating_add(start)..self.x.saturating_add(end))
    }

    /// The smallest rectangle around the live cells, if there is one.
    #[inline]
    pub fn live_part(self) -> Option<Rect> {
        let columns = self.extent()?;
        Some(Rect {
            x: columns.start,
            y: self.y,
            width: columns.end - columns.start,
            height: 1,
        })
    }

    /// The smallest rectangle around its live cells and `bounds`.
    #[inline]
    pub fn widen(self, bounds: Option<Rect>) -> Option<Rect> {
        match (self.live_part(), bounds) {
            (Some(part), Some(bounds)) => Some(bounds.union(part)),
            (part, bounds) => part.or(bounds),
        }
    }

    /// The 64 cells from column `x` on, which may lie partly or wholly outside the span.
    #[inline]
    pub fn word_at(self, x: u64) -> u64 {
        let offset = x.wrapping_sub(self.x) as i64;
        // A negative index wraps round to one that is too large.
        let word = |index: i64| self.bits.get(index as usize).copied().unwrap_or(0);
        let pair = u128::from(word(offset >> 6)) | u128::from(word((offset >> 6) + 1)) << 64;
        (pair >> (offset & 63)) as u64
    }

    /// The number of live cells.
    pub fn population(self) -> u64 {
        self.bits
            .iter()
            .map(|word| u64::from(word.count_ones()))
            .sum()
    }
}

/// A word whose lowest `count` bits are set, or all of them from 64 up.
#[inline]
pub fn low_bits(count: u64) -> u64 {
    if count < 64 {
        (1 << count) - 1
    } else {
        u64::MAX
    }
}

/// The places of a word's set bits, from the lowest up.
#[inline]
fn set_bits(mut word: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let place = word.trailing_zeros();
        word &= word - 1;
        Some(place.into())
    })
}
