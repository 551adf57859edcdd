//! Counting cells down one plane.

use parlife_model::circuit::Sum;
use parlife_simd::{Line, Word};

use super::shape::Shape;

/// The words that are folded into one before bits are counted.
const BATCH: usize = 8;

/// Room for a [`Counter`] to put words aside: one for each line, then clear ones to fill a batch.
pub(super) struct Pending(Box<[Line]>);

impl Pending {
    pub(super) fn new(shape: Shape) -> Self {
        let words = shape.plane_lines().next_multiple_of(BATCH);
        Self(Line::clear_lines(words))
    }
}

/// Counts the set bits in one word from each line of a plane.
///
/// Where counting a word takes many instructions, doing it within a sweep would spill the
/// sweep's registers. So the words are put aside, and full adders fold them afterwards.
pub(super) struct Counter<'a, W> {
    pending: &'a mut [W],
    columns: W,
    counts: W,
}

impl<'a, W: Word> Counter<'a, W> {
    /// Counts only under `columns`.
    #[inline(always)]
    pub(super) fn new(pending: &'a mut Pending, lines: usize, columns: W) -> Self {
        Self {
            pending: &mut Line::as_words_mut(&mut pending.0)[..lines.next_multiple_of(BATCH)],
            columns,
            counts: W::zero(),
        }
    }

    /// # Safety
    ///
    /// `line` must be below the `lines` that the counter was made for.
    #[inline(always)]
    pub(super) unsafe fn add(&mut self, line: usize, word: W) {
        if W::COUNTS_ONES {
            self.counts = self.counts.add((word & self.columns).count_ones());
        } else {
            // SAFETY: there is a word for each line.
            unsafe { *self.pending.get_unchecked_mut(line) = word };
        }
    }

    /// The count in each lane, once every line has been added.
    #[inline(always)]
    pub(super) fn total(self) -> W {
        if W::COUNTS_ONES {
            return self.counts;
        }
        // Each bit position has a binary number of three digits. Only its overflow is counted.
        let mut ones = W::zero();
        let mut twos = W::zero();
        let mut fours = W::zero();
        let mut total = W::zero();
        for &[a, b, c, d, e, f, g, h] in self.pending.as_chunks::<BATCH>().0 {
            let first = add_four(&mut ones, &mut twos, [a, b, c, d]);
            let second = add_four(&mut ones, &mut twos, [e, f, g, h]);
            let eights = add_two(&mut fours, first, second);
            total = total.add((eights & self.columns).count_ones());
        }
        for digit in [fours, twos, ones] {
            let doubled = total.add(total);
            total = doubled.add((digit & self.columns).count_ones());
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
fn add_four<W: Word>(ones: &mut W, twos: &mut W, [a, b, c, d]: [W; 4]) -> W {
    let first = add_two(ones, a, b);
    let second = add_two(ones, c, d);
    add_two(twos, first, second)
}
