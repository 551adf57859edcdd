//! Counting cells down one plane.

use parlife_model::circuit::Sum;
use parlife_simd::Word;

use super::shape::{Line, Shape, clear_lines};

/// The words that are folded into one before bits are counted.
const BATCH: usize = 8;

/// Room for a [`Counter`] to put words aside: one for each row, then clear ones to fill a batch.
pub(super) struct Pending(Box<[Line]>);

impl Pending {
    pub(super) fn new(shape: Shape) -> Self {
        Self(clear_lines(shape.rows().next_multiple_of(BATCH)))
    }
}

/// Counts the set bits of one word for each row of a plane.
///
/// Where counting a word takes many instructions, doing it within a sweep would spill the
/// sweep's registers. So the words are put aside, and full adders fold them afterwards.
pub(super) struct Counter<'a, W> {
    pending: &'a mut [Line],
    columns: W,
    lanes: W,
}

impl<'a, W: Word> Counter<'a, W> {
    /// Counts only under `columns`.
    #[inline(always)]
    pub(super) fn new(pending: &'a mut Pending, rows: usize, columns: W) -> Self {
        Self {
            pending: &mut pending.0[..rows.next_multiple_of(BATCH)],
            columns,
            lanes: W::zero(),
        }
    }

    /// # Safety
    ///
    /// `row` must be below the `rows` that the counter was made for.
    #[inline(always)]
    pub(super) unsafe fn add(&mut self, row: usize, word: W) {
        if W::COUNTS_ONES {
            self.lanes = self.lanes.add((word & self.columns).count_ones());
        } else {
            // SAFETY: there is a line for each row, and a word is no longer than a line.
            unsafe {
                self.pending
                    .as_mut_ptr()
                    .cast::<W>()
                    .add(row)
                    .write_unaligned(word)
            };
        }
    }

    /// The count in each lane, once every row has been added.
    #[inline(always)]
    pub(super) fn total(self) -> W {
        if W::COUNTS_ONES {
            return self.lanes;
        }
        let words = &bytemuck::cast_slice::<_, u8>(self.pending)[..self.pending.len() * W::BYTES];
        let (mut ones, mut twos, mut fours, mut total) =
            (W::zero(), W::zero(), W::zero(), W::zero());
        for batch in words.chunks_exact(BATCH * W::BYTES) {
            let (first, second) = batch.split_at(BATCH / 2 * W::BYTES);
            let (a, b) = (
                add_four(&mut ones, &mut twos, first),
                add_four(&mut ones, &mut twos, second),
            );
            total = total.add((add_two(&mut fours, a, b) & self.columns).count_ones());
        }
        for digit in [fours, twos, ones] {
            total = total.add(total).add((digit & self.columns).count_ones());
        }
        total
    }
}

/// Adds two words to a binary digit and returns the carry.
#[inline(always)]
fn add_two<W: Word>(digit: &mut W, a: W, b: W) -> W {
    let sum = Sum::of(*digit, a, b);
    *digit = sum.ones;
    sum.twos
}

/// Adds four words to two binary digits and returns the carry.
#[inline(always)]
fn add_four<W: Word>(ones: &mut W, twos: &mut W, words: &[u8]) -> W {
    let a = add_two(ones, W::load(words, 0), W::load(words, W::BYTES));
    let b = add_two(
        ones,
        W::load(words, 2 * W::BYTES),
        W::load(words, 3 * W::BYTES),
    );
    add_two(twos, a, b)
}
