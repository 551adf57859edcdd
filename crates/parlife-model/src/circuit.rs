//! Rules as logic gates, on any type of word: integers, vectors, or the names in generated code.
//!
//! A cell's fate depends on the total of the 3×3 square around it. Each row's three cells are
//! summed once, and a circuit turns four such sums into the two cells between them, so gates fed
//! only by the middle rows serve both.

use parlife_simd::{Gates, bit_operators};

use crate::Rule;

/// The sum of three bits.
#[derive(Clone, Copy)]
pub struct Sum<G> {
    /// The low bit.
    pub ones: G,
    /// The high bit.
    pub twos: G,
}

impl<G: Gates> Sum<G> {
    /// Adds three bits.
    #[inline(always)]
    pub fn of(a: G, b: G, c: G) -> Self {
        if G::TERNARY {
            let ones = G::table::<0x96>(a, b, c);
            // From `ones` and not from `a`, so that the gate above may overwrite `a`.
            return Self {
                ones,
                twos: G::table::<0xD4>(b, c, ones),
            };
        }
        let odd = b ^ c;
        Self {
            ones: a ^ odd,
            twos: b & c | a & odd,
        }
    }

    /// The sums of the first three and of the last three, whose gates on `b` and `c` are the same, for the compiler to share.
    #[inline(always)]
    pub fn overlapping(a: G, b: G, c: G, d: G) -> [Self; 2] {
        [Self::of(a, b, c), Self::of(d, b, c)]
    }
}

/// Two cells, one above the other, and the horizontal sums from the row above to the row below.
#[derive(Clone, Copy)]
pub struct Window<G> {
    /// From top to bottom.
    pub sums: [Sum<G>; 4],
    /// The upper cell and the lower.
    pub cells: [G; 2],
}

/// A rule, as gates.
pub trait Circuit: Copy {
    /// The next state of the upper and the lower cell.
    fn next<G: Gates>(self, window: Window<G>) -> [G; 2];
}

/// B3/S23. Sums included, it takes 17 two-input gates a cell or 7.5 three-input gates.
///
/// Both circuits came out of a randomised search, so their inner signals have no meaning to name.
#[derive(Clone, Copy)]
pub struct Life;

impl Circuit for Life {
    #[inline(always)]
    fn next<G: Gates>(
        self,
        Window {
            sums: [a, b, c, d],
            cells: [upper, lower],
        }: Window<G>,
    ) -> [G; 2] {
        if G::TERNARY {
            [Self::ternary(upper, a, b, c), Self::ternary(lower, d, b, c)]
        } else {
            [
                Self::binary(upper, a, b.ones, b, c),
                Self::binary(lower, d, c.ones, b, c),
            ]
        }
    }
}

impl Life {
    /// `outer` is the sum of the row that the other cell of the window does not see.
    #[inline(always)]
    fn ternary<G: Gates>(cell: G, outer: Sum<G>, b: Sum<G>, c: Sum<G>) -> G {
        let s1 = G::table::<0x17>(b.twos, c.ones, c.twos);
        let s2 = G::table::<0x17>(b.twos, c.twos, s1);
        let s3 = G::table::<0x2B>(b.ones, c.ones, s2);
        let odd = G::table::<0x96>(outer.ones, b.ones, c.ones);
        let in_range = G::table::<0xB6>(outer.twos, s1, G::table::<0x71>(outer.ones, s2, s3));
        G::table::<0x54>(cell, odd, in_range)
    }

    /// `own` is the low bit of the sum of the cell's own row.
    #[inline(always)]
    fn binary<G: Gates>(cell: G, outer: Sum<G>, own: G, b: Sum<G>, c: Sum<G>) -> G {
        let (s1, s2) = (b.ones ^ c.ones, b.twos ^ c.twos);
        let (s3, s4) = (c.ones ^ s2, b.twos & c.twos);
        let odd = outer.ones ^ s1;
        let t = s1 | own ^ odd;
        (cell | odd) & ((t | s3) ^ s4).and_not(s2 ^ outer.twos ^ t)
    }
}

/// Any birth/survival rule, chosen at run time.
///
/// Write the 3×3 total as `odd + 2 × half`. For each `half` from 0 to 4, the rule is one of the
/// sixteen functions of the cell and `odd`. A jump picks that function's gate; it goes the same
/// way all run long, and both cells share it.
#[derive(Clone, Copy)]
pub struct AnyRule {
    /// The truth table for half 0, and what to XOR it with when half has bit 0, is 2 or more,
    /// is 3, and is 4.
    terms: [u8; 5],
}

impl AnyRule {
    /// The circuit for `rule`.
    pub fn new(rule: Rule) -> Self {
        let [f0, f1, f2, f3, f4] = [0, 1, 2, 3, 4].map(|half| {
            (0..4).fold(0, |table, entry: u32| {
                let (cell, total) = (entry >> 1, 2 * half + entry % 2);
                table | u8::from(rule.next(cell == 1, total.saturating_sub(cell))) << entry
            })
        });
        Self {
            terms: [f0, f0 ^ f1, f0 ^ f2, f0 ^ f1 ^ f2 ^ f3, f2 ^ f4],
        }
    }
}

impl Circuit for AnyRule {
    #[inline(always)]
    fn next<G: Gates>(
        self,
        Window {
            sums: [a, b, c, d],
            cells,
        }: Window<G>,
    ) -> [G; 2] {
        let [upper, lower] = Sum::overlapping(a.ones, b.ones, c.ones, d.ones);
        let (odd, carry) = (Both(upper.ones, lower.ones), Both(upper.twos, lower.twos));
        let [upper, lower] = Sum::overlapping(a.twos, b.twos, c.twos, d.twos);
        let (twos, fours) = (Both(upper.ones, lower.ones), Both(upper.twos, lower.twos));
        let (half_odd, half_from_two, half_four) =
            (carry ^ twos, carry & twos | fours, carry & twos & fours);

        let (cell, [base, if_odd, if_from_two, if_three, if_four]) =
            (Both(cells[0], cells[1]), self.terms);
        let mut next = half_four & Gates::function(if_four, cell, odd);
        next = next ^ half_odd & Gates::function(if_three, cell, odd);
        next = half_from_two & (next ^ Gates::function(if_from_two, cell, odd));
        next = next ^ half_odd & Gates::function(if_odd, cell, odd);
        let Both(upper, lower) = next ^ Gates::function(base, cell, odd);
        [upper, lower]
    }
}

/// Two words that go through the same gates.
#[derive(Clone, Copy)]
struct Both<G>(G, G);

bit_operators!(impl[G: Gates] Both<G>, |a, b|
    Self(a.0 & b.0, a.1 & b.1), Self(a.0 | b.0, a.1 | b.1), Self(a.0 ^ b.0, a.1 ^ b.1));

impl<G: Gates> Gates for Both<G> {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0.and_not(other.0), self.1.and_not(other.1))
    }

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.not(), self.1.not())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plain integers that claim either kind of gate, so that any machine tests both circuits.
    #[derive(Clone, Copy)]
    struct Bits<const TERNARY: bool>(u64);

    bit_operators!(impl[const TERNARY: bool] Bits<TERNARY>, |a, b|
        Self(a.0 & b.0), Self(a.0 | b.0), Self(a.0 ^ b.0));

    impl<const TERNARY: bool> Gates for Bits<TERNARY> {
        const TERNARY: bool = TERNARY;

        fn and_not(self, other: Self) -> Self {
            Self(self.0 & !other.0)
        }

        fn not(self) -> Self {
            Self(!self.0)
        }
    }

    /// Tries every state of the 3×4 cells that a window sees, 64 at a time.
    fn check<const TERNARY: bool>(circuit: impl Circuit, rule: Rule) {
        for batch in (0..1u32 << 12).step_by(64) {
            let lanes = |of: &dyn Fn(u32) -> bool| {
                (0..64)
                    .map(|lane| u64::from(of(batch + lane)) << lane)
                    .sum()
            };
            let cell = |index: u32| Bits::<TERNARY>(lanes(&|state| state >> index & 1 == 1));
            let sums = [0, 3, 6, 9].map(|row| Sum::of(cell(row), cell(row + 1), cell(row + 2)));
            let window = Window {
                sums,
                cells: [cell(4), cell(7)],
            };
            let expected = [0, 3].map(|top| {
                lanes(&|state| {
                    rule.next(
                        state >> top & 0o020 != 0,
                        (state >> top & 0o757).count_ones(),
                    )
                })
            });
            assert_eq!(circuit.next(window).map(|bits| bits.0), expected, "{rule}");
        }
    }

    #[test]
    fn both_life_circuits_are_right_on_every_input() {
        check::<false>(Life, Rule::LIFE);
        check::<true>(Life, Rule::LIFE);
    }

    #[test]
    fn rules_chosen_at_run_time_are_right_on_every_input() {
        let single_counts = (0..18).map(|bit| 1 << bit);
        for masks in single_counts.chain((0..1u32 << 18).step_by(1013)) {
            let rule = Rule::from_masks(masks as u16, (masks >> 9) as u16);
            check::<false>(AnyRule::new(rule), rule);
            check::<true>(AnyRule::new(rule), rule);
        }
    }
}
