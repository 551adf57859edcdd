//! One circuit for all birth/survival rules.

use parlife_simd::{Gates, bit_operators};

use super::interface::{Circuit, Window};
use super::sum::Sum;
use crate::Rule;

/// Any birth/survival rule, for words that have no machine code.
///
/// Write the 3×3 total as `odd + 2 × half`. For each `half` from 0 to 4, the rule is one of the
/// sixteen functions of the cell and `odd`. A jump picks that function's gate; it goes the same
/// way all run long, and both cells share it.
#[derive(Clone, Copy, Debug)]
pub(super) struct BirthSurvival {
    /// The truth table for half 0, and what to XOR it with when half has bit 0, is 2 or more,
    /// is 3, and is 4.
    terms: [u8; 5],
}

impl BirthSurvival {
    pub(super) fn new(rule: Rule) -> Self {
        let [f0, f1, f2, f3, f4] = [0, 1, 2, 3, 4].map(|half| truth_table(rule, half));
        Self {
            terms: [f0, f0 ^ f1, f0 ^ f2, f0 ^ f1 ^ f2 ^ f3, f2 ^ f4],
        }
    }
}

/// Bit `2 × cell + odd` is the next state of a cell whose 3×3 total is `odd + 2 × half`.
fn truth_table(rule: Rule, half: u32) -> u8 {
    let mut table = 0;
    for cell in 0..2 {
        for odd in 0..2 {
            let neighbours = (odd + 2 * half).saturating_sub(cell);
            table |= u8::from(rule.next(cell == 1, neighbours)) << (2 * cell + odd);
        }
    }
    table
}

impl Circuit for BirthSurvival {
    type Row<G: Gates> = Sum<G>;

    const ROW_IS_A_COUNT: bool = true;

    #[inline(always)]
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> Sum<G> {
        Sum::of(left, right, centre)
    }

    #[inline(always)]
    fn next<G: Gates>(self, window: Window<Sum<G>, G>) -> [G; 2] {
        let [a, b, c, d] = window.rows;
        let (odd, carry) = add_rows(a.ones, b.ones, c.ones, d.ones);
        let (twos, fours) = add_rows(a.twos, b.twos, c.twos, d.twos);
        let half_is_odd = carry ^ twos;
        let half_is_from_two = (carry & twos) | fours;
        let half_is_four = carry & twos & fours;

        let cell = Both(window.cells[0], window.cells[1]);
        let [base, if_odd, if_from_two, if_three, if_four] = self.terms;
        let mut next = half_is_four & Gates::function(if_four, cell, odd);
        next = next ^ (half_is_odd & Gates::function(if_three, cell, odd));
        next = half_is_from_two & (next ^ Gates::function(if_from_two, cell, odd));
        next = next ^ (half_is_odd & Gates::function(if_odd, cell, odd));
        let Both(upper, lower) = next ^ Gates::function(base, cell, odd);
        [upper, lower]
    }
}

/// The low and the high bit of `a + b + c` for the upper cell, and of `b + c + d` for the lower.
#[inline(always)]
fn add_rows<G: Gates>(a: G, b: G, c: G, d: G) -> (Both<G>, Both<G>) {
    let upper = Sum::of(a, b, c);
    let lower = Sum::of(d, b, c);
    (Both(upper.ones, lower.ones), Both(upper.twos, lower.twos))
}

/// The upper and the lower cell's words, which go through the same gates.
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
