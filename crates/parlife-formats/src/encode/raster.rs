//! Writing every cell of a rectangle, eight cells at a time.

use parlife_model::{Rect, Result, Span};
use parlife_simd::bytes::spell;

use crate::encode::encoder::Encoder;
use crate::stream::output::Output;

/// How cells are spelled.
#[derive(Clone, Copy)]
pub(crate) enum Pixels {
    /// A byte a cell.
    Bytes { dead: u8, live: u8 },
    /// A bit a cell, the leftmost highest.
    Bits,
}

impl Pixels {
    pub(crate) const DIGITS: Self = Self::Bytes {
        dead: b'0',
        live: b'1',
    };
}

/// Fills in the dead cells between sorted spans. It holds one word, however long a row is.
pub(crate) struct RasterEncoder {
    area: Rect,
    pixels: Pixels,
    row_end: &'static str,
    /// The first cell not yet written, and the 64 cells from there on as far as they are known.
    x: u64,
    y: u64,
    word: u64,
}

impl RasterEncoder {
    pub(crate) fn new(area: Rect, pixels: Pixels, row_end: &'static str) -> Self {
        Self {
            area,
            pixels,
            row_end,
            x: area.x,
            y: area.y,
            word: 0,
        }
    }

    #[inline]
    fn write_word(&mut self, output: &mut Output<'_>) -> Result<()> {
        let word = std::mem::take(&mut self.word);
        let count = (self.area.right() - self.x).min(64);
        self.x += count;
        match self.pixels {
            Pixels::Bytes { dead, live } => {
                let bytes = spell(word, dead, live);
                output.put_start(bytes, count as usize)
            }
            Pixels::Bits => {
                let bytes = word.reverse_bits().to_be_bytes();
                output.put_start(bytes, count.div_ceil(8) as usize)
            }
        }
    }

    fn write_rows_above(&mut self, y: u64, output: &mut Output<'_>) -> Result<()> {
        while self.y < y {
            while self.x < self.area.right() {
                self.write_word(output)?;
            }
            output.put(self.row_end)?;
            self.x = self.area.x;
            self.y += 1;
        }
        Ok(())
    }
}

impl Encoder for RasterEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        let Some(columns) = span.extent() else {
            return Ok(());
        };
        self.write_rows_above(span.y, output)?;
        loop {
            self.word |= span.word_at(self.x);
            if self.x + 64 >= columns.end {
                return Ok(());
            }
            self.write_word(output)?;
        }
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        self.write_rows_above(self.area.bottom(), output)
    }
}
