//! Drawing a soup into a bitmap.

use parlife_model::{Bitmap, Rect, Soup, Span, low_bits};
use parlife_simd::{Isa, Task, Word};

/// The words that are drawn together.
const BATCH: usize = 32;

/// Brings to life a soup's cells.
pub fn fill(bitmap: &mut Bitmap, soup: Soup, isa: Isa) {
    isa.run(Fill { bitmap, soup });
}

/// A task only so that the compiler may use the instruction set's registers for it.
struct Fill<'a> {
    bitmap: &'a mut Bitmap,
    soup: Soup,
}

impl Task for Fill<'_> {
    type Output = ();

    /// A batch runs along a row or down a column of words, whichever fills it better.
    #[inline(always)]
    fn run<W: Word>(self) {
        let area = self.bitmap.area();
        if area.width.div_ceil(64) > area.height {
            self.along_rows();
        } else {
            self.down_columns();
        }
    }
}

impl Fill<'_> {
    #[inline(always)]
    fn along_rows(self) {
        let Rect { width, height, .. } = self.bitmap.area();
        for y in 0..height {
            for x in (0..width).step_by(64 * BATCH) {
                let bits = &self.soup.words::<BATCH>(x / 64, y);
                self.bitmap.insert(Span { x, y, bits });
            }
        }
    }

    #[inline(always)]
    fn down_columns(self) {
        let Rect { width, height, .. } = self.bitmap.area();
        // Narrow rows are joined first, since each store to the same word would wait for the last.
        let rows_a_word = (64 / width).max(1);
        for top in (0..height).step_by(BATCH) {
            let rows: [u64; BATCH] = std::array::from_fn(|row| top + row as u64);
            let rows_in_grid = (height - top).min(BATCH as u64) as usize;
            for x in (0..width).step_by(64) {
                let wanted = low_bits(width - x);
                let drawn = self.soup.cells([x / 64; BATCH], rows, [wanted; BATCH]);
                let mut index = top * width + x;
                for group in drawn[..rows_in_grid].chunks(rows_a_word as usize) {
                    let mut joined = 0;
                    for row in group.iter().rev() {
                        joined = (joined << (width % 64)) | row;
                    }
                    self.bitmap.set_word(index, joined);
                    index += rows_a_word * width;
                }
            }
        }
    }
}
