//! Rules that do more than count neighbours, and need not be symmetric.

use parlife_core::{Edges, Rule};

use crate::common::{HALO, check};
use crate::harness::Action::{Advance, Fill, Set};
use crate::harness::{BOTH_EDGES, random_table, soup, soup_cells};

/// In one piece, these lie upright and transposed, in broad and in slim layouts.
const SIZES: [(u64, u64); 6] = [(64, 64), (70, 9), (9, 70), (3, 600), (600, 3), (400, 130)];

#[test]
fn random_tables_in_every_layout() {
    for ((width, height), seed) in SIZES.into_iter().zip(0..) {
        let actions = [Fill(soup(0.5, seed)), Advance(HALO + 3)];
        let edges = BOTH_EDGES[seed as usize % 2];
        check(width, height, edges, random_table(seed / 2), &actions);
    }
}

#[test]
fn every_notation() {
    for rule in ["B2-a/S12", "B3/S2-i34q", "B02n/S8", "B2/S34H", "B13/S012V"] {
        let actions = [Set(soup_cells(110, 70, soup(0.3, 5))), Advance(HALO + 1)];
        check(110, 70, Edges::Dead, rule.parse().unwrap(), &actions);
    }
}

/// A lone cell flies in one direction at the speed of light, and cells that touch act as in Life.
#[test]
fn ships_that_fly_only_one_way() {
    for from in [0o400, 0o200, 0o010, 0o004] {
        let rule = Rule::from_fn(|cells| cells == from || Rule::LIFE.next_state(cells));
        let mut cells = soup_cells(420, 330, soup(0.0004, from.into()));
        cells.extend([(200, 150), (201, 150), (200, 151), (201, 151)]);
        check(
            420,
            330,
            Edges::Wrap,
            rule,
            &[Set(cells), Advance(7 * HALO)],
        );
    }
}
