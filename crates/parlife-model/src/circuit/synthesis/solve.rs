//! Building a function of a few signals, by cutting it into pieces that a search can manage.

use parlife_simd::Gates;

use super::netlist::{A, AND, B, Basis, C, Netlist, Signal, XOR};
use super::search::{Column, Goal, Tally, search};
use crate::rule::Table;

/// The most bits that a function may take to describe, or else a search would soon be stuck.
const MOST_ENTROPY: f32 = 64.0;

/// Builds functions of the neighbourhood in a netlist.
pub(super) struct Solver<'a> {
    pub(super) netlist: &'a mut Netlist,
    /// The truth tables of the netlist's inputs.
    pub(super) inputs: &'a [Table],
    /// Signals that tell apart any two neighbourhoods that the function does.
    pub(super) features: &'a [Signal],
    pub(super) effort: usize,
}

impl Solver<'_> {
    /// The signal with this truth table.
    pub(super) fn solve(&mut self, function: Table) -> Signal {
        let values = self.netlist.evaluate(self.inputs);
        let tables: Vec<_> = self.features.iter().map(|f| f.value(&values)).collect();
        // One neighbourhood stands for all that have the same features.
        let mut points = Table::EMPTY;
        for class in classes(&tables) {
            points.insert(class.iter().next().expect("no class is empty"));
        }
        self.solve_at(points, function, &mut Vec::new())
    }

    /// A signal that equals `function` at these points. `spare` has signals that were built for
    /// earlier pieces, and so cost nothing.
    fn solve_at(&mut self, points: Table, function: Table, spare: &mut Vec<Signal>) -> Signal {
        let values = self.netlist.evaluate(self.inputs);
        let tally = |points: Table| Tally {
            ones: (points & function).len(),
            zeros: points.and_not(function).len(),
        };
        if points.len() <= Column::BITS
            && tally(points).entropy() <= MOST_ENTROPY
            && let Some(signal) = self.search(points, function, &values, spare)
        {
            return signal;
        }

        let size = |selector: &&Signal| {
            let table = selector.value(&values);
            let halves = [points & table, points.and_not(table)].map(tally);
            let [one, other] = halves.map(|half| half.entropy() + (half.ones + half.zeros) as f32);
            one.max(other) as u32
        };
        let selector = *self
            .features
            .iter()
            .min_by_key(size)
            .expect("there are features");
        let selected = selector.value(&values);
        let if_clear = self.solve_at(points.and_not(selected), function, spare);
        match self.netlist.basis {
            Basis::Ternary => {
                let if_set = self.solve_at(points & selected, function, spare);
                self.netlist
                    .gate(A & B | !A & C, [selector, if_set, if_clear])
            }
            // Selecting would take three gates, and correcting takes two.
            Basis::Binary => {
                let errors = function ^ if_clear.value(&self.netlist.evaluate(self.inputs));
                let correction = self.solve_at(points & selected, errors, spare);
                self.netlist
                    .chain(AND, XOR, [selector, correction, if_clear])
            }
        }
    }

    fn search(
        &mut self,
        points: Table,
        function: Table,
        values: &[Table],
        spare: &mut Vec<Signal>,
    ) -> Option<Signal> {
        let points: Vec<_> = points.iter().collect();
        let column = |table: Table| {
            let append = |column, &point| column << 1 | Column::from(table.contains(point));
            points.iter().fold(0, append)
        };
        let goal = Goal {
            ones: column(function),
            zeros: column(function.not()),
        };
        let most_known = match self.netlist.basis {
            Basis::Binary => 40,
            Basis::Ternary => 16,
        };
        let mut known = vec![(Signal::FALSE, 0)];
        for &signal in self.features.iter().chain(spare.iter().rev()) {
            let column = column(signal.value(values));
            let complement = column ^ (goal.ones | goal.zeros);
            let is_new = known
                .iter()
                .all(|&(_, other)| other != column && other != complement);
            if is_new && known.len() < most_known {
                known.push((signal, column));
            }
        }
        let before = self.netlist.clone();
        let signal = search(self.netlist, &known, goal, self.effort)?;
        spare.extend(
            self.netlist
                .parts_of(signal)
                .filter(|&part| !before.has(part)),
        );
        Some(signal)
    }
}

/// The sets of neighbourhoods that none of these signals tells apart.
pub(super) fn classes(signals: &[Table]) -> Vec<Table> {
    let mut classes = vec![Table::EMPTY.not()];
    for &signal in signals {
        classes = split(&classes, signal).collect();
    }
    classes
}

/// The parts into which a signal divides some sets.
pub(super) fn split(classes: &[Table], signal: Table) -> impl Iterator<Item = Table> {
    let halves = move |&class: &Table| [class & signal, class.and_not(signal)];
    let parts = classes.iter().flat_map(halves);
    parts.filter(|&part| part != Table::EMPTY)
}
