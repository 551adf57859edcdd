//! The circuits whose gates were found for one rule, by [`synthesis`](super::synthesis).

use parlife_simd::{Gates, Runnable};

use super::interface::{Circuit, Window};
use super::sum::Sum;

/// A birth/survival rule.
#[derive(Clone, Copy)]
pub(super) struct FromSums<'a, W>(pub(super) Runnable<'a, W, 10>);

impl<W: Copy> Circuit for FromSums<'_, W> {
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
        self.0.run([
            a.ones, a.twos, b.ones, b.twos, upper, lower, c.ones, c.twos, d.ones, d.twos,
        ])
    }
}

/// Any rule.
#[derive(Clone, Copy)]
pub(super) struct FromCells<'a, W>(pub(super) Runnable<'a, W, 12>);

impl<W: Copy> Circuit for FromCells<'_, W> {
    type Row<G: Gates> = [G; 3];

    #[inline(always)]
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> [G; 3] {
        [left, centre, right]
    }

    #[inline(always)]
    fn next<G: Gates>(self, window: Window<[G; 3], G>) -> [G; 2] {
        let [a, b, c, d] = window.rows;
        self.0.run([
            a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2], d[0], d[1], d[2],
        ])
    }
}
