//! Random grids that any thread or rank can generate a part of.

use crate::hash::splitmix;
use crate::{Error, Result};

/// A random grid: a function of the seed, the density and a cell's position that never changes.
///
/// Let `S(s, i)` be output `i`, counted from 0, of SplitMix64 seeded with `s`. Each cell draws a
/// 64-digit binary fraction, whose digit `d` (0 is worth a half) is bit `x mod 64` of
/// `S(S(S(S(seed, 0), y), ⌊x / 64⌋), d)`. The cell is alive if that fraction is less than the
/// density, rounded down to 64 binary places.
///
/// So a soup is the top-left corner of every larger one with the same seed, and is contained in
/// every denser one.
///
/// ```
/// let soup = parlife_core::Soup::new(0.5, 7)?;
/// let alive = (0..1000).filter(|&x| soup.is_alive(x, 0)).count();
/// assert!((450..550).contains(&alive));
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    key: u64,
    /// The density times 2^64.
    threshold: u128,
}

impl Soup {
    /// A soup in which each cell is alive with probability `density`, from 0 to 1.
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Invalid(format!("the density must be from 0 to 1, not {density}")));
        }
        Ok(Self { key: splitmix(seed, 0), threshold: (density * 2f64.powi(64)) as u128 })
    }

    /// Whether one cell is alive.
    pub fn is_alive(self, x: u64, y: u64) -> bool {
        let mut word = [0];
        self.fill_words(x / 64, y, &mut word);
        word[0] >> (x % 64) & 1 == 1
    }

    /// Whether no cell is alive, wherever one looks.
    pub fn is_empty(self) -> bool {
        self.threshold == 0
    }

    /// Fills `words` with the cells of row `y` from column `64 * first_word` on.
    #[inline(always)]
    pub(crate) fn fill_words(self, first_word: u64, y: u64, words: &mut [u64]) {
        let Ok(threshold) = u64::try_from(self.threshold) else {
            return words.fill(u64::MAX);
        };
        let row = splitmix(self.key, y);
        for (word, index) in words.iter_mut().zip(first_word..) {
            let key = splitmix(row, index);
            // All 64 cells are compared a digit at a time, until none still ties with the density.
            let (mut less, mut tied, mut rest, mut digit) = (0, u64::MAX, threshold, 0);
            while rest != 0 && tied != 0 {
                let (drawn, wanted) = (splitmix(key, digit), (rest as i64 >> 63) as u64);
                less |= tied & wanted & !drawn;
                tied &= !(wanted ^ drawn);
                (rest, digit) = (rest << 1, digit + 1);
            }
            *word = less;
        }
    }
}
