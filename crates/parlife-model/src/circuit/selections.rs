//! One circuit for all rules.

use std::array;

use parlife_simd::Gates;

use super::interface::{Circuit, Window};
use crate::Rule;

/// Any rule, as a fixed tree with two gates at each of its 127 forks. It is for words that have no
/// machine code, which would take longer to interpret a shorter list of gates.
///
/// Each fork is `if_dead ^ (cell & change)`, for one of the first seven cells. Each leaf is one of
/// the sixteen functions of the last two, and only the choice of those depends on the rule.
#[derive(Debug)]
pub(super) struct Selections {
    /// The leaves' truth tables.
    leaves: [[u8; 8]; 16],
}

impl Selections {
    pub(super) fn new(rule: Rule) -> Self {
        let mut tables: [u8; 128] = array::from_fn(|first_seven| {
            let entry = |last_two| rule.next_state((first_seven as u16) << 2 | last_two);
            (0..4)
                .map(|last_two| u8::from(entry(last_two)) << last_two)
                .sum()
        });
        // Where a cell is alive, the tree wants the change that this makes.
        for cell in (0..7).map(|bit| 1 << bit) {
            for leaf in (0..tables.len()).filter(|leaf| leaf & cell != 0) {
                tables[leaf] ^= tables[leaf ^ cell];
            }
        }
        Self {
            leaves: bytemuck::cast(tables),
        }
    }

    #[inline(never)]
    fn next_state<G: Gates>(&self, [top, middle, bottom]: [[G; 3]; 3]) -> G {
        let functions = all_functions(bottom[1], bottom[2]);
        let branches: [G; 16] = array::from_fn(|branch| {
            let leaves = self.leaves[branch].map(|table| functions[usize::from(table % 16)]);
            three_forks([middle[1], middle[2], bottom[0]], leaves)
        });
        let boughs =
            array::from_fn(|bough| fork(middle[0], branches[2 * bough], branches[2 * bough + 1]));
        three_forks(top, boughs)
    }
}

/// The functions of two cells, by their truth tables.
#[inline(always)]
fn all_functions<G: Gates>(a: G, b: G) -> [G; 16] {
    let mut functions = [a.and_not(a); 16];
    let rows = [(a | b).not(), b.and_not(a), a.and_not(b), a & b];
    for (index, row) in rows.into_iter().enumerate() {
        for without_row in 0..1 << index {
            functions[without_row | 1 << index] = functions[without_row] | row;
        }
    }
    functions
}

#[inline(always)]
fn fork<G: Gates>(cell: G, if_dead: G, change: G) -> G {
    if_dead ^ (cell & change)
}

/// Three levels of the tree. The first cell decides at the top.
#[inline(always)]
fn three_forks<G: Gates>([x, y, z]: [G; 3], [a, b, c, d, e, f, g, h]: [G; 8]) -> G {
    let if_dead = fork(y, fork(z, a, b), fork(z, c, d));
    fork(x, if_dead, fork(y, fork(z, e, f), fork(z, g, h)))
}

impl Circuit for &Selections {
    type Row<G: Gates> = [G; 3];

    #[inline(always)]
    fn row<G: Gates>(self, left: G, centre: G, right: G) -> [G; 3] {
        [left, centre, right]
    }

    #[inline(always)]
    fn next<G: Gates>(self, window: Window<[G; 3], G>) -> [G; 2] {
        let [a, b, c, d] = window.rows;
        [self.next_state([a, b, c]), self.next_state([b, c, d])]
    }
}
