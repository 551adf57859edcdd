//! Drawing a soup into a bitmap.

use parlife_model::{Bitmap, Rect, Soup, Span, low_bits};
use parlife_simd::{Isa, Task, Word};

/// The words that are drawn together.
const BATCH: usize = 32;

/// Brings to life a soup's cells.
pub fn fill(bitmap: &mut Bitmap, soup: Soup, isa: Isa) {
    isa.run(Fill(bitmap, soup));
}

struct Fill<'a>(&'a mut Bitmap, Soup);

impl Task for Fill<'_> {
    type Output = ();

    /// A batch runs along a row or down a column of words, whichever fills it better.
    #[inline(always)]
    fn run<W: Word>(self) {
        let Self(bitmap, soup) = self;
        let Rect { width, height, .. } = bitmap.area();
        let row_words = width.div_ceil(64);
        if row_words > height {
            for y in 0..height {
                for first in (0..row_words).step_by(BATCH) {
                    let bits: [u64; BATCH] = soup.words(first, y);
                    bitmap.insert(Span {
                        x: 64 * first,
                        y,
                        bits: &bits,
                    });
                }
            }
            return;
        }
        for top in (0..height).step_by(BATCH) {
            let rows: [u64; BATCH] = std::array::from_fn(|row| top + row as u64);
            for word in 0..row_words {
                let drawn = soup.cells([word; BATCH], rows, [low_bits(width - 64 * word); BATCH]);
                // Narrow rows are joined first, since each store to the same word would wait for the last.
                let drawn = &drawn[..(height - top).min(BATCH as u64) as usize];
                let (together, mut index) = ((64 / width).max(1), top * width + 64 * word);
                for group in drawn.chunks(together as usize) {
                    bitmap.set(
                        index,
                        group
                            .iter()
                            .rfold(0, |below, row| below << (width % 64) | row),
                    );
                    index += together * width;
                }
            }
        }
    }
}
