//! Signals that say much about a neighbourhood for few gates.

use parlife_simd::Gates;

use super::netlist::{A, AND, B, Basis, C, Logic, Netlist, OR, Signal, XOR};
use super::solve::{classes, split};
use crate::rule::Table;

/// About what each further feature adds to the rest of the circuit.
const GATES_TO_USE_A_FEATURE: usize = 4;

/// The nine cells, in the order of reading.
pub(super) type Cells = [Signal; 9];

/// The low and the high bit of a sum. Two sums with the same `b` and `c` share the gates on those.
fn add(netlist: &mut Netlist, [a, b, c]: [Signal; 3]) -> [Signal; 2] {
    let ones = netlist.chain(XOR, XOR, [b, c, a]);
    let twos = match netlist.basis {
        // From `ones` and not from `a`, so that the gate above may overwrite `a`.
        Basis::Ternary => netlist.gate(B & C | (B ^ C) & !A, [ones, b, c]),
        Basis::Binary => {
            let with_a = netlist.chain(XOR, AND, [b, c, a]);
            netlist.chain(AND, OR, [b, c, with_a])
        }
    };
    [ones, twos]
}

/// Whether three bits are not all equal. With the low bit of their sum, it says as much as the high one.
fn differ(netlist: &mut Netlist, [a, b, c]: [Signal; 3]) -> Signal {
    let first = netlist.pair(XOR, b, c);
    netlist.chain(XOR, OR, [a, b, first])
}

/// Some ways to give the total of three rows' sums. Which is the cheapest depends on the rule.
pub(super) fn totals_of_sums(netlist: &mut Netlist, sums: [[Signal; 2]; 3]) -> Vec<Vec<Signal>> {
    let [low_bits, high_bits] = [0, 1].map(|bit| sums.map(|sum| sum[bit]));
    let [odd, carry] = add(netlist, low_bits);
    let [twos, fours] = add(netlist, high_bits);
    let mut totals = vec![vec![odd, carry, twos, fours]];
    if netlist.basis == Basis::Binary {
        let second_digit = netlist.pair(XOR, carry, twos);
        let second_carry = netlist.pair(AND, carry, twos);
        let third_digit = netlist.pair(XOR, second_carry, fours);
        let [low_differ, high_differ] = [low_bits, high_bits].map(|bits| differ(netlist, bits));
        totals.extend([
            vec![
                odd,
                carry,
                twos,
                fours,
                second_digit,
                second_carry,
                third_digit,
            ],
            vec![odd, carry, twos, high_differ, second_digit],
            vec![odd, low_differ, twos, high_differ],
        ]);
    }
    totals
}

/// The same for the cells.
pub(super) fn totals(netlist: &mut Netlist, cells: Cells) -> Vec<Vec<Signal>> {
    let sums = [0, 3, 6].map(|at| add(netlist, [cells[at + 1], cells[at], cells[at + 2]]));
    totals_of_sums(netlist, sums)
}

/// The four neighbours that share an edge with the centre, clockwise from north.
fn edges(cells: Cells) -> [Signal; 4] {
    [1, 5, 7, 3].map(|index| cells[index])
}

/// The other four, clockwise from north-east.
fn corners(cells: Cells) -> [Signal; 4] {
    [2, 8, 6, 0].map(|index| cells[index])
}

/// Combines each cell of a ring of four with the opposite one, and then the two results. Turning
/// or reflecting the ring does not change that.
fn across(netlist: &mut Netlist, [a, b, c, d]: [Signal; 4], inner: Logic, outer: Logic) -> Signal {
    let first = netlist.pair(inner, a, c);
    netlist.chain(inner, outer, [b, d, first])
}

/// Signals that tell the shape of the live edges, and that of the live corners.
pub(super) fn shapes(netlist: &mut Netlist, cells: Cells) -> Vec<Signal> {
    let mut signals = Vec::new();
    for ring in [edges(cells), corners(cells)] {
        for (inner, outer) in [(XOR, XOR), (XOR, AND), (AND, OR), (AND, AND)] {
            signals.push(across(netlist, ring, inner, outer));
        }
    }
    signals
}

/// Signals that no turn or reflection changes. They tell the shapes of the edges and of the
/// corners, and how one lies towards the other, and so can tell all of Hensel's letters apart.
pub(super) fn invariants(netlist: &mut Netlist, cells: Cells) -> Vec<Signal> {
    let (edges, corners) = (edges(cells), corners(cells));
    let mut signals = Vec::new();
    // Each cell of `ring` lies between the cell of `other` that is `turn` places on, and the next.
    for (ring, other, turn) in [(corners, edges, 0), (edges, corners, 3)] {
        for inner in [AND, OR, XOR] {
            for outer in [AND, OR, XOR] {
                signals.push(across(netlist, ring, inner, outer));
            }
            for middle in [AND, OR, XOR] {
                let [a, b, c, d] = [0, 1, 2, 3].map(|place| {
                    let beside = [0, 1].map(|side| other[(place + turn + side) % 4]);
                    netlist.chain(inner, middle, [beside[0], beside[1], ring[place]])
                });
                for outer in [AND, OR, XOR] {
                    signals.push(across(netlist, [a, b, c, d], outer, outer));
                }
            }
        }
    }
    signals
}

/// Adds `candidates` to the `features` until those decide the rule, each time the one that removes the
/// most doubt for its gates. Says whether they do decide it.
pub(super) fn complete(
    netlist: &Netlist,
    inputs: &[Table],
    rule: Table,
    features: &mut Vec<Signal>,
    candidates: &[Signal],
) -> bool {
    let values = netlist.evaluate(inputs);
    // The pairs of neighbourhoods in a class that the rule tells apart, and the features do not yet.
    let doubt = |class: Table| (class & rule).len() * class.and_not(rule).len();
    let tables: Vec<_> = features.iter().map(|f| f.value(&values)).collect();
    let mut undecided = classes(&tables);
    loop {
        undecided.retain(|&class| doubt(class) > 0);
        if undecided.is_empty() {
            return true;
        }
        let weigh = |classes: &mut dyn Iterator<Item = Table>| -> f32 {
            classes.map(|class| (doubt(class) as f32).sqrt()).sum()
        };
        let doubt_before = weigh(&mut undecided.iter().copied());
        let cost_before = netlist.cost(features);
        let mut best = None;
        let mut best_worth = 0.0;
        for &candidate in candidates {
            let parts: Vec<_> = split(&undecided, candidate.value(&values)).collect();
            if parts.len() == undecided.len() {
                continue;
            }
            // Any split is worth something, since the next may build on it.
            let gain = doubt_before - weigh(&mut parts.iter().copied()) + 0.01;
            let cost = netlist.cost(&[features, &[candidate][..]].concat()) - cost_before;
            let worth = gain / (cost + GATES_TO_USE_A_FEATURE) as f32;
            if worth > best_worth {
                best_worth = worth;
                best = Some((candidate, parts));
            }
        }
        let Some((candidate, parts)) = best else {
            return false;
        };
        features.push(candidate);
        undecided = parts;
    }
}
