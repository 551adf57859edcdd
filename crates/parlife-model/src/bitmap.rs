//! A whole grid as one string of bits.

use crate::{Rect, Result, Span, SpanSink, low_bits};

/// The most words in a span that a bitmap gives.
const LONGEST_SPAN: usize = 64;

/// The cell `(x, y)` is bit `y × width + x`. Rows are not padded, so a thin grid takes a bit a cell too.
#[derive(Clone)]
pub struct Bitmap {
    area: Rect,
    /// There is one more than the cells need.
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
        ((u128::from(self.words[first]) | u128::from(self.words[first + 1]) << 64) >> (index % 64))
            as u64
    }

    /// Sets bits from `index` on. Those that are set in `bits` must be cells.
    #[inline(always)]
    pub fn set(&mut self, index: u64, bits: u64) {
        let first = ((index / 64) as usize).min(self.words.len() - 2);
        let shifted = u128::from(bits) << (index % 64);
        self.words[first] |= shifted as u64;
        self.words[first + 1] |= (shifted >> 64) as u64;
    }

    /// Brings to life those cells of `span` that lie in the grid.
    pub fn insert(&mut self, span: Span<'_>) {
        let Rect { width, height, .. } = self.area;
        if span.y < height {
            for (&bits, x) in span.bits.iter().zip((span.x..width).step_by(64)) {
                self.set(span.y * width + x, bits & low_bits(width - x));
            }
        }
    }

    /// Kills those cells of `area` that lie in the grid.
    pub fn clear(&mut self, area: Rect) {
        let Some(area) = area.intersection(self.area) else {
            return;
        };
        for y in area.y..area.bottom() {
            let mut index = y * self.area.width + area.x;
            let end = index + area.width;
            while index < end {
                let count = (end - index).min(64 - index % 64);
                self.words[(index / 64) as usize] &= !(low_bits(count) << (index % 64));
                index += count;
            }
        }
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        Span {
            x: 0,
            y: 0,
            bits: &self.words,
        }
        .population()
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.area) else {
            return Ok(());
        };
        let (width, mut buffer) = (self.area.width, [0; LONGEST_SPAN]);
        let (mut from, end) = (area.y * width, area.bottom() * width);
        while let Some(index) = self.first_live(from, end) {
            let (x, y) = (index % width, index / width);
            if !area.contains(x, y) {
                from = (y + u64::from(x > area.x)) * width + area.x;
                continue;
            }
            let length = (area.right() - x).min(64 * LONGEST_SPAN as u64);
            let bits = &mut buffer[..length.div_ceil(64) as usize];
            for (word, offset) in bits.iter_mut().zip((0..).step_by(64)) {
                *word = self.word_at(index + offset) & low_bits(length - offset);
            }
            sink(Span { x, y, bits })?;
            from = index + length;
        }
        Ok(())
    }

    #[inline]
    fn first_live(&self, mut from: u64, end: u64) -> Option<u64> {
        while from < end {
            match self.word_at(from) {
                0 => from += 64,
                bits => {
                    return Some(from + u64::from(bits.trailing_zeros()))
                        .filter(|&index| index < end);
                }
            }
        }
        None
    }
}
