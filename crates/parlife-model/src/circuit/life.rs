//! The circuits for Conway's rule.

use parlife_simd::Gates;

use super::interface::{Circuit, Window};
use super::sum::Sum;

/// B3/S23. Sums included, it takes 17 two-input gates a cell or 7.5 three-input gates.
///
/// Both circuits came out of a randomised search, so their inner signals have no meaning to name.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl Circuit for Life {
    type Row<G: Gates> = Sum<G>;

    const ROW_IS_A_COUNT: bool = true;

    #[inline(always)]
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> Sum<G> {
        Sum::of(left, right, centre)
    }

    #[inline(always)]
    fn next<G: Gates>(self, window: Window<Sum<G>, G>) -> [G; 2] {
        let [a, b, c, d] = window.rows;
        let [upper, lower] = window.cells;
        if G::TERNARY {
            [ternary(upper, a, b, c), ternary(lower, d, b, c)]
        } else {
            [
                binary(upper, a, b.ones, b, c),
                binary(lower, d, c.ones, b, c),
            ]
        }
    }
}

/// `b` and `c` are the rows that both cells of the window see, and `outer` is this cell's third.
#[inline(always)]
fn ternary<G: Gates>(cell: G, outer: Sum<G>, b: Sum<G>, c: Sum<G>) -> G {
    let s1 = G::table::<0x17>(b.twos, c.ones, c.twos);
    let s2 = G::table::<0x17>(b.twos, c.twos, s1);
    let s3 = G::table::<0x2B>(b.ones, c.ones, s2);
    let odd = G::table::<0x96>(outer.ones, b.ones, c.ones);
    let in_range = G::table::<0xB6>(outer.twos, s1, G::table::<0x71>(outer.ones, s2, s3));
    G::table::<0x54>(cell, odd, in_range)
}

/// As [`ternary`]. `own` is the low bit of the sum of the cell's own row.
#[inline(always)]
fn binary<G: Gates>(cell: G, outer: Sum<G>, own: G, b: Sum<G>, c: Sum<G>) -> G {
    let s1 = b.ones ^ c.ones;
    let s2 = b.twos ^ c.twos;
    let s3 = c.ones ^ s2;
    let s4 = b.twos & c.twos;
    let odd = outer.ones ^ s1;
    let t = s1 | (own ^ odd);
    (cell | odd) & ((t | s3) ^ s4).and_not(s2 ^ outer.twos ^ t)
}
