//! Turning matrices of bits on their sides.

use crate::gates::Gates;
use crate::word::{Task, Word};

/// Transposes a matrix of 64 by 64 bits in each lane: bit `i` of word `j` trades places with bit
/// `j` of word `i`.
#[inline(always)]
pub fn transpose<W: Word>(matrix: &mut [W; 64]) {
    W::call(Transpose(matrix));
}

/// A task only so that it is compiled once, and not into each caller.
struct Transpose<'a, W>(&'a mut [W; 64]);

impl<W: Word> Task for Transpose<'_, W> {
    type Output = ();

    /// Blocks of side 32, 16, 8, 4, 2 and 1 trade places across the diagonal. Eight words are
    /// enough for three of these rounds, and fit in registers.
    #[inline(always)]
    fn run<Same: Word>(self) {
        for first in 0..8 {
            three_rounds::<W, 8>(self.0, first);
        }
        for first in (0..64).step_by(8) {
            three_rounds::<W, 1>(self.0, first);
        }
    }
}

/// Swaps blocks of 4, 2 and 1 times `STEP` among eight words that are `STEP` apart.
#[inline(always)]
fn three_rounds<W: Word, const STEP: usize>(matrix: &mut [W; 64], first: usize) {
    let mut words = [W::zero(); 8];
    for (index, word) in words.iter_mut().enumerate() {
        *word = matrix[first + index * STEP];
    }
    swap_blocks::<W, 4, STEP>(&mut words);
    swap_blocks::<W, 2, STEP>(&mut words);
    swap_blocks::<W, 1, STEP>(&mut words);
    for (index, word) in words.into_iter().enumerate() {
        matrix[first + index * STEP] = word;
    }
}

/// Swaps each high block of a word with the low block of the word that is `APART` later.
#[inline(always)]
fn swap_blocks<W: Word, const APART: usize, const STEP: usize>(words: &mut [W; 8]) {
    let side = APART * STEP;
    let low_blocks = W::splat(u64::MAX / ((1 << side) + 1));
    for pair in 0..4 {
        let index = pair / APART * 2 * APART + pair % APART;
        let upper = words[index];
        let lower = words[index + APART];
        words[index] = Gates::select(low_blocks, upper, lower.shift_up(side));
        words[index + APART] = Gates::select(low_blocks, upper.shift_down(side), lower);
    }
}
