//! One circuit for all rules.

use parlife_simd::Gates;

use super::interface::{Circuit, Window};
use crate::rule::Table;

/// Any rule, as a tree of selections among the entries of its table.
#[derive(Clone, Copy)]
pub(super) struct AnyTable<'a>(pub(super) &'a Table);

impl Circuit for AnyTable<'_> {
    type Row<G: Gates> = [G; 3];

    #[inline(always)]
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> [G; 3] {
        [left, centre, right]
    }

    #[inline(always)]
    fn next<G: Gates>(self, window: Window<[G; 3], G>) -> [G; 2] {
        let [a, b, c, d] = window.rows;
        let upper = self.select([a, b, c].as_flattened(), 0);
        [upper, self.select([b, c, d].as_flattened(), 0)]
    }
}

impl AnyTable<'_> {
    /// The next state, given the states of the first cells and the words of the others.
    fn select<G: Gates>(self, cells: &[G], first: u16) -> G {
        if let [a, b] = *cells {
            let entry = |last: u16| u8::from(self.0.contains(first << 2 | last)) << last;
            return G::function((0..4).map(entry).sum(), a, b);
        }
        let if_alive = self.select(&cells[1..], first << 1 | 1);
        G::select(cells[0], if_alive, self.select(&cells[1..], first << 1))
    }
}
