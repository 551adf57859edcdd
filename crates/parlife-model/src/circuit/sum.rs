//! The full adder.

use parlife_simd::Gates;

use super::interface::Row;

/// The sum of three bits.
#[derive(Clone, Copy)]
pub struct Sum<G> {
    /// The low bit.
    pub ones: G,
    /// The high bit.
    pub twos: G,
}

impl<G: Gates> Sum<G> {
    /// Adds three bits. Two sums with the same `b` and `c` can share the gates on those.
    #[inline(always)]
    pub fn of(a: G, b: G, c: G) -> Self {
        if G::TERNARY {
            let ones = G::table::<0x96>(a, b, c);
            // From `ones` and not from `a`, so that the gate above may overwrite `a`.
            let twos = G::table::<0xD4>(b, c, ones);
            return Self { ones, twos };
        }
        let odd = b ^ c;
        Self {
            ones: a ^ odd,
            twos: (b & c) | (a & odd),
        }
    }
}

impl<G: Gates> Row<G> for Sum<G> {
    const WORDS: usize = 2;

    #[inline(always)]
    fn word(self, index: usize) -> G {
        [self.ones, self.twos][index]
    }

    #[inline(always)]
    fn from_words(mut word: impl FnMut(usize) -> G) -> Self {
        Self {
            ones: word(0),
            twos: word(1),
        }
    }
}
