//! A whole grid as one string of bits.

use crate::{Rect, Result, Span, SpanSink, low_bits};

/// The most words in a span that a bitmap gives.
const LONGEST_SPAN: usize = 64;

/// The cells of a bounded grid, a bit each.
///
/// The cell `(x, y)` has the *index* `y × width + x`, and is bit `index mod 64` of word
/// `⌊index / 64⌋`. Rows are not padded to whole words, so a thin grid takes a bit a cell too, and
/// 64 bits from any index on may run into the next rows.
#[derive(Clone)]
pub struct Bitmap {
    area: Rect,
    /// There is one more than the cells need, so that any 64 bits lie in two words.
    words: Vec<u64>,
}

impl Bitmap {
    /// No live cell. `area` starts at the origin.
    pub fn new(area: Rect) -> Self {
        Self {
            area,
            words: vec![0; area.cells().div_ceil(64) as usize + 1],
        }
    }

    /// The rectangle that it covers.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Whether a cell, which must be in the grid, is alive.
    #[inline]
    pub fn is_alive(&self, x: u64, y: u64) -> bool {
        self.word_at(y * self.area.width + x) & 1 == 1
    }

    /// Brings to life a cell, which must be in the grid.
    #[inline]
    pub fn set_cell(&mut self, x: u64, y: u64) {
        let index = y * self.area.width + x;
        self.words[(index / 64) as usize] |= 1 << (index % 64);
    }

    /// The 64 bits from `index` on, or any bits if that is no cell.
    #[inline(always)]
    pub fn word_at(&self, index: u64) -> u64 {
        let first = ((index / 64) as usize).min(self.words.len() - 2);
        shift_pair_down(self.words[first], self.words[first + 1], index % 64)
    }

    /// `count` times 64 bits from `index` on. Each word must begin with a cell.
    #[inline(always)]
    pub fn words_at(&self, index: u64, count: usize) -> impl Iterator<Item = u64> {
        let words = &self.words[(index / 64) as usize..][..count + 1];
        let pairs = words.iter().zip(&words[1..]);
        pairs.map(move |(&low, &high)| shift_pair_down(low, high, index % 64))
    }

    /// Sets bits from `index` on. Those that are set in `bits` must be cells.
    #[inline(always)]
    pub fn set_word(&mut self, index: u64, bits: u64) {
        let first = ((index / 64) as usize).min(self.words.len() - 2);
        let shifted = u128::from(bits) << (index % 64);
        self.words[first] |= shifted as u64;
        self.words[first + 1] |= (shifted >> 64) as u64;
    }

    /// The same for one word after another, each of which must begin with a cell.
    #[inline(always)]
    pub fn set_words(&mut self, index: u64, bits: impl ExactSizeIterator<Item = u64>) {
        let words = &mut self.words[(index / 64) as usize..][..bits.len() + 1];
        let (last, words) = words.split_last_mut().expect("there is one more");
        let shift = index % 64;
        if shift == 0 {
            for (word, bits) in words.iter_mut().zip(bits) {
                *word |= bits;
            }
            return;
        }
        let mut carried = 0;
        for (word, bits) in words.iter_mut().zip(bits) {
            *word |= (bits << shift) | carried;
            carried = bits >> (64 - shift);
        }
        *last |= carried;
    }

    /// Brings to life those cells of `span` that lie in the grid.
    pub fn insert(&mut self, span: Span<'_>) {
        if !self.area.contains(span.x, span.y) {
            return;
        }
        let start = span.y * self.area.width + span.x;
        let room = self.area.width - span.x;
        let whole_words = span.bits.len().min((room / 64) as usize);
        let (whole, rest) = span.bits.split_at(whole_words);
        self.set_words(start, whole.iter().copied());
        if let Some(last) = rest.first() {
            self.set_word(start + 64 * whole_words as u64, last & low_bits(room % 64));
        }
    }

    /// Kills the cells inside `area`.
    pub fn clear(&mut self, area: Rect) {
        let Some(area) = area.intersection(self.area) else {
            return;
        };
        for y in area.y..area.bottom() {
            let start = y * self.area.width + area.x;
            let end = start + area.width;
            let before = low_bits(start % 64);
            let after = !low_bits((end - 1) % 64 + 1);
            match &mut self.words[(start / 64) as usize..end.div_ceil(64) as usize] {
                [first, between @ .., last] => {
                    *first &= before;
                    between.fill(0);
                    *last &= after;
                }
                only => only[0] &= before | after,
            }
        }
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        let counts = self.words.iter().map(|word| word.count_ones());
        counts.map(u64::from).sum()
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.area) else {
            return Ok(());
        };
        let width = self.area.width;
        let end = area.bottom() * width;
        let mut buffer = [0; LONGEST_SPAN];
        let mut y = area.y;
        let mut from = y * width;
        while let Some(index) = self.first_live(from, end) {
            y = self.row_of(index, y);
            let live_x = index - y * width;
            if live_x < area.x {
                from = y * width + area.x;
                continue;
            }
            if live_x >= area.right() {
                from = (y + 1) * width + area.x;
                continue;
            }
            // Whole words from the area's side, so that the rows of a crowd line up.
            let x = live_x - (live_x - area.x) % 64;
            let start = y * width + x;
            let length = (area.right() - x).min(64 * LONGEST_SPAN as u64);
            let bits = self.run_at(start, length, &mut buffer);
            sink(Span { x, y, bits })?;
            from = start + length;
        }
        Ok(())
    }

    /// `length` cells from `start` on. They are copied to `buffer` unless they are whole words already.
    #[inline]
    fn run_at<'a>(&'a self, start: u64, length: u64, buffer: &'a mut [u64]) -> &'a [u64] {
        let count = length.div_ceil(64) as usize;
        if start.is_multiple_of(64) && length.is_multiple_of(64) {
            return &self.words[(start / 64) as usize..][..count];
        }
        let bits = &mut buffer[..count];
        for (word, cells) in bits.iter_mut().zip(self.words_at(start, count)) {
            *word = cells;
        }
        bits[count - 1] &= low_bits((length - 1) % 64 + 1);
        bits
    }

    /// The row of an index that is in row `y` or later. In a crowd it takes no division.
    #[inline]
    fn row_of(&self, index: u64, y: u64) -> u64 {
        let width = self.area.width;
        match index - y * width {
            x if x < width => y,
            x if x < 2 * width => y + 1,
            _ => index / width,
        }
    }

    /// The index of the first live cell in `from..end`.
    #[inline]
    fn first_live(&self, mut from: u64, end: u64) -> Option<u64> {
        while from < end {
            let bits = self.word_at(from);
            if bits != 0 {
                let index = from + u64::from(bits.trailing_zeros());
                return (index < end).then_some(index);
            }
            from += 64;
        }
        None
    }
}

/// The 64 bits of two words from bit `shift` on, which is below 64. In this form it vectorises.
#[inline(always)]
fn shift_pair_down(low: u64, high: u64, shift: u64) -> u64 {
    (low >> shift) | (high << 1 << (63 - shift))
}
