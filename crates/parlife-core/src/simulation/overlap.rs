//! Counting how many cells of a stream are alive in an engine.

use parlife_model::engine::Engine;
use parlife_model::{Rect, Result, Span};

/// The fewest words that a batch has room for.
const LEAST_BATCH: usize = 1 << 12;

/// The 64 cells of row `y` from column `x` on, which is a multiple of 64.
#[derive(Clone, Copy)]
struct Word {
    y: u64,
    x: u64,
    bits: u64,
}

/// Takes spans in any order, and counts their cells that an engine has too.
///
/// An engine is quick to read in order, and slow to ask for one place after another. So the spans
/// are gathered in batches, and each is sorted and merged with one read of the rectangle around it.
/// A batch takes an eighth as much memory as the engine, so there are few.
pub(super) struct Overlap<'a> {
    engine: &'a dyn Engine,
    batch: Vec<Word>,
    batch_size: usize,
    count: u128,
}

impl<'a> Overlap<'a> {
    pub(super) fn new(engine: &'a dyn Engine) -> Self {
        let batch_size = engine.usage().memory as usize / 8 / size_of::<Word>();
        Self {
            engine,
            batch: Vec::new(),
            batch_size: batch_size.max(LEAST_BATCH),
            count: 0,
        }
    }

    pub(super) fn add(&mut self, span: Span<'_>) -> Result<()> {
        let columns = span.extent().unwrap_or_default();
        for x in (columns.start & !63..columns.end).step_by(64) {
            let bits = span.word_at(x);
            if bits == 0 {
                continue;
            }
            self.batch.push(Word { y: span.y, x, bits });
            if self.batch.len() == self.batch_size {
                self.count_batch()?;
            }
        }
        Ok(())
    }

    /// The number of cells in common.
    pub(super) fn finish(mut self) -> Result<u128> {
        self.count_batch()?;
        Ok(self.count)
    }

    fn count_batch(&mut self) -> Result<()> {
        let area_of = |word: &Word| Rect {
            x: word.x,
            y: word.y,
            width: 64,
            height: 1,
        };
        let Some(area) = self.batch.iter().map(area_of).reduce(Rect::union) else {
            return Ok(());
        };
        self.batch.sort_unstable_by_key(|word| (word.y, word.x));
        let mut rest = self.batch.as_slice();
        self.engine.for_each_span(area, &mut |span| {
            let columns = span.extent().unwrap_or_default();
            while let [word, later @ ..] = rest
                && (word.y, word.x + 64) <= (span.y, columns.start)
            {
                rest = later;
            }
            for word in rest
                .iter()
                .take_while(|word| word.y == span.y && word.x < columns.end)
            {
                self.count += u128::from((word.bits & span.word_at(word.x)).count_ones());
            }
            Ok(())
        })?;
        self.batch.clear();
        Ok(())
    }
}
