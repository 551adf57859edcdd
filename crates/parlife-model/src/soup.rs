//! Random grids that any thread or rank can generate a part of.

use crate::{Grid, Result, Span, SpanSink, low_bits, refuse, splitmix};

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
/// let soup = parlife_model::Soup::new(0.5, 7)?;
/// let alive = (0..1000).filter(|&x| soup.is_alive(x, 0)).count();
/// assert!((450..550).contains(&alive));
/// # Ok::<(), parlife_model::Error>(())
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
            refuse!(Invalid, "the density must be from 0 to 1, not {density}");
        }
        Ok(Self {
            key: splitmix(seed, 0),
            threshold: (density * 2f64.powi(64)) as u128,
        })
    }

    /// `S(seed, 0)` and the density times 2^64, for generating the cells on another device.
    pub fn key_and_threshold(self) -> (u64, u128) {
        (self.key, self.threshold)
    }

    /// Whether one cell is alive.
    pub fn is_alive(self, x: u64, y: u64) -> bool {
        let [word] = self.words(x / 64, y);
        word >> (x % 64) & 1 == 1
    }

    /// Whether no cell is alive, wherever one looks.
    pub fn is_empty(self) -> bool {
        self.threshold == 0
    }

    /// Gives a rectangle of it as cells of the plane, with its top-left corner at the origin.
    pub fn for_each_span_on_plane(
        self,
        (width, height): (u64, u64),
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        for y in 0..height {
            for word in 0..width.div_ceil(64) {
                sink(Span {
                    x: Grid::PLANE.x.origin() + 64 * word,
                    y: Grid::PLANE.y.origin() + y,
                    bits: &self.cells([word], [y], [low_bits(width - 64 * word)]),
                })?;
            }
        }
        Ok(())
    }

    /// The cells of row `y` from column `64 × first_word` on.
    #[inline(always)]
    pub fn words<const N: usize>(self, first_word: u64, y: u64) -> [u64; N] {
        let words = std::array::from_fn(|index| first_word + index as u64);
        self.cells(words, [y; N], [u64::MAX; N])
    }

    /// The `wanted` cells of some words of some rows. Written so that it vectorises across the words.
    #[inline(always)]
    pub fn cells<const N: usize>(
        self,
        words: [u64; N],
        rows: [u64; N],
        wanted: [u64; N],
    ) -> [u64; N] {
        // The digits of the density that are still to be compared. A density of 1 has too many.
        let Ok(mut rest) = u64::try_from(self.threshold) else {
            return wanted;
        };
        let mut keys = [0; N];
        for index in 0..N {
            keys[index] = splitmix(splitmix(self.key, rows[index]), words[index]);
        }
        // The cells are compared with the density a digit at a time, until none still ties with it.
        let mut less = [0; N];
        let mut tied = wanted;
        let mut digit = 0;
        while rest != 0 && tied.iter().fold(0, |any, word| any | word) != 0 {
            // The density's digit, in every bit.
            let bound = (rest as i64 >> 63) as u64;
            for index in 0..N {
                let drawn = splitmix(keys[index], digit);
                less[index] |= tied[index] & bound & !drawn;
                tied[index] &= !(bound ^ drawn);
            }
            rest <<= 1;
            digit += 1;
        }
        less
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The documented definition, one cell and one digit at a time.
    fn by_definition(density: f64, seed: u64, x: u64, y: u64) -> bool {
        let key = splitmix(splitmix(splitmix(seed, 0), y), x / 64);
        let fraction = (0..64).fold(0, |digits, digit| {
            2 * digits + u128::from(splitmix(key, digit) >> (x % 64) & 1)
        });
        fraction < (density * 2f64.powi(64)) as u128
    }

    #[test]
    fn soups_follow_their_definition() {
        for density in [0.0, 0.004, 0.25, 0.37, 0.5, 0.999, 1.0] {
            let soup = Soup::new(density, 42).unwrap();
            for (x, y) in (0..2000).map(|index| ((1 << 59) + 7 * index, index % 13)) {
                assert_eq!(
                    soup.is_alive(x, y),
                    by_definition(density, 42, x, y),
                    "{density} at {x}, {y}"
                );
            }
        }
    }

    /// Published results depend on these. They come from a separate program written from the definition.
    #[test]
    fn soups_never_change() {
        assert_eq!(
            Soup::new(0.5, 0).unwrap().words(0, 0),
            [0xDECF_8B75_5537_FD97]
        );
        assert_eq!(
            Soup::new(0.37, 1).unwrap().words(3, 1000),
            [0xDC80_EAC0_8088_7A2A]
        );
    }

    #[test]
    fn a_density_outside_0_to_1_is_refused() {
        for density in [-0.1, 1.1, f64::NAN] {
            assert!(Soup::new(density, 0).is_err());
        }
    }
}
