//! The gates for both cells of a window.

use parlife_simd::Program;

use super::features::{self, Cells};
use super::netlist::{Basis, Netlist, Signal};
use super::solve::Solver;
use crate::Rule;
use crate::rule::Table;

/// How hard to search. See [`search`](super::search::search).
const EFFORT: usize = 1500;

/// The program for a birth/survival rule. Its inputs are the low and the high bit of the sums of
/// rows 0 and 1, then the upper and the lower cell, and then the same bits for rows 2 and 3.
pub(in crate::circuit) fn from_sums(rule: Rule, basis: Basis) -> Program<10> {
    let sum_bit = |row: u32, bit: u32| {
        Table::from_fn(|cells| ((cells & 0o700 >> (3 * row)).count_ones() >> bit) & 1 == 1)
    };
    let mut tables: Vec<_> = (0..6).map(|index| sum_bit(index / 2, index % 2)).collect();
    tables.push(cell_table(4));

    let (mut netlist, [a1, a2, b1, b2, c1, c2, cell]) = Netlist::new(basis);
    let totals = features::totals_of_sums(&mut netlist, [[a1, a2], [b1, b2], [c1, c2]]);
    let effort = EFFORT / totals.len();
    let mut solutions = Vec::new();
    for mut features in totals {
        features.push(cell);
        let mut solver = Solver {
            netlist: &mut netlist,
            inputs: &tables,
            features: &features,
            effort,
        };
        solutions.push(solver.solve(rule.table));
    }
    let cheapest = solutions
        .into_iter()
        .min_by_key(|&next| netlist.cost(&[next]));
    let next = cheapest.expect("there is a form of the total");

    let (mut window, [a1, a2, b1, b2, upper, lower, c1, c2, d1, d2]) = Netlist::new(basis);
    let upper = window.include(&netlist, next, &[a1, a2, b1, b2, c1, c2, upper]);
    let lower = window.include(&netlist, next, &[d1, d2, b1, b2, c1, c2, lower]);
    window.program([upper, lower])
}

/// The program for any rule. Its inputs are the window's twelve cells, in the order of reading.
pub(in crate::circuit) fn from_cells(rule: Rule, basis: Basis) -> Program<12> {
    let tables: [Table; 9] = std::array::from_fn(cell_table);
    let (mut netlist, cells) = Netlist::new(basis);
    let mut windows = Vec::new();
    for features in feature_sets(&mut netlist, cells, &tables, rule) {
        let mut solver = Solver {
            netlist: &mut netlist,
            inputs: &tables,
            features: &features,
            effort: EFFORT,
        };
        let next = solver.solve(rule.table);

        let (mut window, cells) = Netlist::new::<12>(basis);
        let row = |index: usize| &cells[3 * index..][..3];
        // As a mirror image of the upper cell, the lower shares the most gates with it.
        let lower_rows = if rule.upside_down() == rule {
            [3, 2, 1]
        } else {
            [1, 2, 3]
        };
        let outputs = [[0, 1, 2], lower_rows]
            .map(|rows| window.include(&netlist, next, &rows.map(row).concat()));
        windows.push((window, outputs));
    }
    let cheapest = windows
        .iter()
        .min_by_key(|(window, outputs)| window.cost(outputs));
    let (window, outputs) = cheapest.expect("the cells themselves decide any rule");
    window.program(*outputs)
}

/// Sets of signals, each of which decides the rule.
fn feature_sets(
    netlist: &mut Netlist,
    cells: Cells,
    tables: &[Table; 9],
    rule: Rule,
) -> Vec<Vec<Signal>> {
    let matters = |index: usize| rule.table != rule.table.after(|all| all ^ (0o400 >> index));
    // Cells that the rule ignores count as dead, and so take no gates.
    let cells: Cells = std::array::from_fn(|index| {
        if matters(index) {
            cells[index]
        } else {
            Signal::FALSE
        }
    });
    // There are more points than in a birth/survival rule, and so time for only one form of the total.
    let mut sets = Vec::from_iter(features::totals(netlist, cells).pop());
    let mut candidates = Vec::new();
    if rule.is_isotropic() {
        sets.push(features::shapes(netlist, cells));
        candidates = features::invariants(netlist, cells);
    }
    sets.retain_mut(|features| {
        features.push(cells[4]);
        features::complete(netlist, tables, rule.table, features, &candidates)
    });
    if sets.is_empty() || cells.contains(&Signal::FALSE) {
        sets.push(cells.to_vec());
    }
    sets
}

/// The truth table of one of the nine cells.
fn cell_table(index: usize) -> Table {
    Table::from_fn(|cells| cells & (0o400 >> index) != 0)
}
