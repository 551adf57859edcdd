//! Searching for the gates of a function that matters at no more than 128 points.
//!
//! The function is peeled from the outside in. Its last gate combines known signals with a *rest*
//! that is still to be found:
//!
//! ```text
//! function = gate(x, rest)        or, with three inputs, gate(x, y, rest)
//! ```
//!
//! Where the known signals already decide the function, the rest no longer matters. Elsewhere the
//! gate may invert it, so as to make it mostly 0. Either way the rest takes fewer bits to describe
//! than the function did, and the search follows the few gates that save the most. The signal `x`
//! may be a *helper*: a new gate on known signals, which is then known too.

use std::array;
use std::sync::LazyLock;

use super::netlist::{Basis, Netlist, Signal};

/// A signal's value at each point.
pub(super) type Column = u128;

/// The points at which a function must be 1, and those at which it must be 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Goal {
    pub(super) ones: Column,
    pub(super) zeros: Column,
}

/// How many points of a goal must be 1, and how many 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) ones: u32,
    pub(super) zeros: u32,
}

impl Tally {
    /// The bits that it takes to say which of the points are the ones.
    pub(super) fn entropy(self) -> f32 {
        static LOG_FACTORIALS: LazyLock<[f32; 513]> = LazyLock::new(|| {
            let mut sum = 0.0;
            array::from_fn(|n| {
                sum += (n.max(1) as f32).log2();
                sum
            })
        });
        let log_factorial = |n: u32| LOG_FACTORIALS[n as usize];
        log_factorial(self.ones + self.zeros) - log_factorial(self.ones) - log_factorial(self.zeros)
    }

    fn is_decided(self) -> bool {
        self.ones == 0 || self.zeros == 0
    }

    /// What a gate leaves to the rest, if its known inputs divide the points into these parts.
    fn rest_of(parts: &[Self]) -> Self {
        let mut rest = Self::default();
        for part in parts {
            let is_open = u32::from(!part.is_decided());
            rest.ones += part.ones.min(part.zeros);
            rest.zeros += part.ones.max(part.zeros) * is_open;
        }
        rest
    }
}

impl Goal {
    fn within(self, points: Column) -> Self {
        Self {
            ones: self.ones & points,
            zeros: self.zeros & points,
        }
    }

    fn tally(self) -> Tally {
        Tally {
            ones: self.ones.count_ones(),
            zeros: self.zeros.count_ones(),
        }
    }
}

/// The points at which two signals are 00, 01, 10 and 11.
fn quarters(x: Column, y: Column) -> [Column; 4] {
    [!x & !y, !x & y, x & !y, x & y]
}

/// A gate on known signals, given by their indices. Signal 0 is the constant false.
#[derive(Clone, Copy)]
struct Helper {
    inputs: [usize; 3],
    table: u8,
}

impl Helper {
    fn column(self, columns: &[Column]) -> Column {
        let [a, b, c] = self.inputs.map(|input| columns[input]);
        let mut column = 0;
        for (row, quarter) in quarters(b, c).into_iter().enumerate() {
            for (row, half) in [(row, !a), (row + 4, a)] {
                if (self.table >> row) & 1 == 1 {
                    column |= half & quarter;
                }
            }
        }
        column
    }
}

/// One layer of the function.
#[derive(Clone, Copy)]
struct Step {
    helper: Option<Helper>,
    /// The gate's known inputs, and its table on those and the rest.
    inputs: [usize; 2],
    table: u8,
    /// What is left for the rest.
    goal: Goal,
}

impl Step {
    /// The best gate on two known signals.
    fn new(goal: Goal, helper: Option<Helper>, inputs: [usize; 2], [x, y]: [Column; 2]) -> Self {
        let mut table = 0;
        let mut rest = Goal { ones: 0, zeros: 0 };
        for (row, quarter) in quarters(x, y).into_iter().enumerate() {
            let part = goal.within(quarter);
            let tally = part.tally();
            // The gate's outputs when the rest is 1 and when it is 0, and what the rest must be.
            let (outputs, ones, zeros) = match () {
                _ if tally.ones == 0 => (0b00, 0, 0),
                _ if tally.zeros == 0 => (0b11, 0, 0),
                _ if tally.ones > tally.zeros => (0b01, part.zeros, part.ones),
                _ => (0b10, part.ones, part.zeros),
            };
            table |= outputs << (2 * row);
            rest.ones |= ones;
            rest.zeros |= zeros;
        }
        Self {
            helper,
            inputs,
            table,
            goal: rest,
        }
    }
}

/// The items with the least entropy of those offered, the least first.
struct Shortlist<T> {
    items: Vec<(f32, T)>,
    length: usize,
}

impl<T> Shortlist<T> {
    fn new(length: usize) -> Self {
        let items = Vec::new();
        Self { items, length }
    }

    fn would_take(&self, entropy: f32) -> bool {
        self.items.len() < self.length || entropy < self.items[self.length - 1].0
    }

    fn insert(&mut self, entropy: f32, item: T) {
        let place = self.items.partition_point(|(other, _)| *other <= entropy);
        self.items.insert(place, (entropy, item));
        self.items.truncate(self.length);
    }
}

/// A search gives up beyond this many gates.
const MOST_GATES: usize = 24;

/// A beam search. It keeps the best few lists of steps for each number of gates.
struct Search<'a> {
    basis: Basis,
    known: &'a [Column],
    goal: Goal,
    width: usize,
    by_gates: Vec<Shortlist<Vec<Step>>>,
    /// The shortest complete list so far, and its gates.
    best: Option<(usize, Vec<Step>)>,
}

/// Builds a signal that meets `goal`, unless the search fails. The first of the `known` signals is
/// the constant false. `effort` is about the number of helpers to try for each gate.
pub(super) fn search(
    netlist: &mut Netlist,
    known: &[(Signal, Column)],
    goal: Goal,
    effort: usize,
) -> Option<Signal> {
    let (signals, columns): (Vec<_>, Vec<_>) = known.iter().copied().unzip();
    // The helpers that are found on the way add to the known signals.
    let count = known.len() + 3;
    let helpers = match netlist.basis {
        Basis::Binary => count.pow(2) / 2,
        Basis::Ternary => count.pow(3) / 3,
    };
    let width = (effort / helpers).max(1);
    let mut search = Search {
        basis: netlist.basis,
        known: &columns,
        goal,
        width,
        by_gates: (0..MOST_GATES + 2).map(|_| Shortlist::new(width)).collect(),
        best: None,
    };
    search.by_gates[0].insert(0.0, Vec::new());
    for gates in 0..MOST_GATES {
        for (_, steps) in std::mem::take(&mut search.by_gates[gates].items) {
            if search.best.as_ref().is_none_or(|(best, _)| gates < *best) {
                search.extend(gates, &steps);
            }
        }
    }
    let (_, steps) = search.best?;
    Some(build(netlist, signals, &steps))
}

impl Search<'_> {
    /// Tries each next step after `steps`, which have so many gates.
    fn extend(&mut self, gates: usize, steps: &[Step]) {
        let goal = steps.last().map_or(self.goal, |step| step.goal);
        let mut columns = self.known.to_vec();
        for helper in steps.iter().filter_map(|step| step.helper) {
            columns.push(helper.column(&columns));
        }
        for y in 0..columns.len() {
            self.try_gates(gates, steps, goal, None, &columns[..=y]);
        }
        for helper in self.best_helpers(goal, &columns) {
            columns.push(helper.column(&columns));
            self.try_gates(gates + 1, steps, goal, Some(helper), &columns);
            columns.pop();
        }
    }

    /// The known signals that a gate's first input can be, of so many. With two inputs, it has none.
    fn first_inputs(&self, count: usize) -> std::ops::Range<usize> {
        match self.basis {
            Basis::Binary => 0..1,
            Basis::Ternary => 0..count.max(1),
        }
    }

    /// Tries the gates that use the last of the `columns`.
    fn try_gates(
        &mut self,
        gates: usize,
        steps: &[Step],
        goal: Goal,
        helper: Option<Helper>,
        columns: &[Column],
    ) {
        let y = columns.len() - 1;
        let before = goal.tally().entropy();
        for x in self.first_inputs(y) {
            let step = Step::new(goal, helper, [x, y], [columns[x], columns[y]]);
            let with_step = || [steps, &[step]].concat();
            let rest = step.goal.tally();
            if rest.is_decided() {
                // With no rest and one input, it is no gate at all.
                let gates = gates + usize::from(x != 0);
                if self.best.as_ref().is_none_or(|(best, _)| gates < *best) {
                    self.best = Some((gates, with_step()));
                }
                continue;
            }
            let entropy = rest.entropy();
            let rivals = &mut self.by_gates[gates + 1];
            let is_same = |(_, other): &(_, Vec<Step>)| other[other.len() - 1].goal == step.goal;
            if entropy < before && rivals.would_take(entropy) && !rivals.items.iter().any(is_same) {
                rivals.insert(entropy, with_step());
            }
        }
    }

    /// The new gates that would save the most as the only known input of a step.
    fn best_helpers(&self, goal: Goal, columns: &[Column]) -> Vec<Helper> {
        let total = goal.tally();
        let mut best = Shortlist::new(self.width.clamp(2, 12));
        for c in 2..columns.len() {
            for b in 1..c {
                let parts = quarters(columns[b], columns[c]).map(|quarter| goal.within(quarter));
                let whole = parts.map(Goal::tally);
                for a in self.first_inputs(b) {
                    let mut rows = [Tally::default(); 8];
                    for row in 0..4 {
                        if a != 0 {
                            rows[row + 4] = parts[row].within(columns[a]).tally();
                        }
                        rows[row].ones = whole[row].ones - rows[row + 4].ones;
                        rows[row].zeros = whole[row].zeros - rows[row + 4].zeros;
                    }
                    let rows = if a == 0 { &rows[..4] } else { &rows };
                    let tests: [fn(Tally) -> bool; 3] = [
                        |row| row.ones == 0,
                        |row| row.zeros == 0,
                        |row| row.ones > row.zeros,
                    ];
                    for test in tests {
                        let (table, entropy) = rate(rows, total, test);
                        if best.would_take(entropy) {
                            let inputs = [a, b, c];
                            best.insert(entropy, Helper { inputs, table });
                        }
                    }
                }
            }
        }
        best.items.into_iter().map(|(_, helper)| helper).collect()
    }
}

/// The table of the helper that is 1 in the rows that pass `test`, and the entropy that it leaves.
#[inline]
fn rate(rows: &[Tally], total: Tally, test: impl Fn(Tally) -> bool) -> (u8, f32) {
    let mut table = 0;
    let mut inside = Tally::default();
    for (index, &row) in rows.iter().enumerate() {
        let passes = test(row);
        table |= u8::from(passes) << index;
        inside.ones += row.ones * u32::from(passes);
        inside.zeros += row.zeros * u32::from(passes);
    }
    let outside = Tally {
        ones: total.ones - inside.ones,
        zeros: total.zeros - inside.zeros,
    };
    (table, Tally::rest_of(&[inside, outside]).entropy())
}

/// Adds the helpers from the outside in, and then the steps' gates from the inside out.
fn build(netlist: &mut Netlist, mut signals: Vec<Signal>, steps: &[Step]) -> Signal {
    for helper in steps.iter().filter_map(|step| step.helper) {
        signals.push(netlist.gate(helper.table, helper.inputs.map(|input| signals[input])));
    }
    steps.iter().rev().fold(Signal::FALSE, |rest, step| {
        let [x, y] = step.inputs.map(|input| signals[input]);
        netlist.gate(step.table, [x, y, rest])
    })
}
