//! Choosing the circuit for a rule.

use std::sync::Arc;

use parlife_simd::{Isa, Task, Word};

use super::any_table::AnyTable;
use super::birth_survival::BirthSurvival;
use super::interface::Circuit;
use super::life::Life;
use crate::Rule;

/// A rule's circuit, whose type is known only at run time. Clones share it, and are cheap.
#[derive(Clone, Debug)]
pub struct CompiledRule(Choice);

#[derive(Clone, Debug)]
enum Choice {
    Life,
    BirthSurvival(BirthSurvival),
    AnyTable(Arc<Rule>),
}

/// Work that is written once and compiled for each circuit, such as generating a GPU's kernel.
pub trait CircuitTask {
    /// The result.
    type Output;

    /// Does the work with this circuit.
    fn run<C: Circuit>(self, circuit: C) -> Self::Output;
}

/// Work that is compiled for each circuit and each instruction set. As in a [`Task`], `run` and all
/// that it does with words must be `#[inline(always)]`.
pub trait StepTask {
    /// The result.
    type Output;

    /// Does the work with this circuit, on words of type `W`.
    fn run<W: Word, C: Circuit>(self, circuit: C) -> Self::Output;
}

impl CompiledRule {
    /// The cheapest circuit for `rule`.
    pub fn new(rule: Rule) -> Self {
        if rule == Rule::LIFE {
            Self(Choice::Life)
        } else if rule.masks().is_some() {
            Self(Choice::BirthSurvival(BirthSurvival::new(rule)))
        } else {
            Self(Choice::AnyTable(Arc::new(rule)))
        }
    }

    /// Runs `task` with the circuit.
    #[inline(always)]
    pub fn run<T: CircuitTask>(&self, task: T) -> T::Output {
        match &self.0 {
            Choice::Life => task.run(Life),
            Choice::BirthSurvival(circuit) => task.run(*circuit),
            Choice::AnyTable(rule) => task.run(AnyTable(&rule.table)),
        }
    }

    /// Runs `task` with the circuit, on the words of `isa`.
    #[inline(always)]
    pub fn run_on<T: StepTask>(&self, isa: Isa, task: T) -> T::Output {
        self.run(WithIsa { isa, task })
    }
}

/// A step that still lacks its circuit.
struct WithIsa<T> {
    isa: Isa,
    task: T,
}

impl<T: StepTask> CircuitTask for WithIsa<T> {
    type Output = T::Output;

    #[inline(always)]
    fn run<C: Circuit>(self, circuit: C) -> T::Output {
        let task = self.task;
        self.isa.run(WithCircuit { circuit, task })
    }
}

/// A step that still lacks its type of word.
struct WithCircuit<C, T> {
    circuit: C,
    task: T,
}

impl<C: Circuit, T: StepTask> Task for WithCircuit<C, T> {
    type Output = T::Output;

    #[inline(always)]
    fn run<W: Word>(self) -> T::Output {
        self.task.run::<W, C>(self.circuit)
    }
}

#[cfg(test)]
mod tests {
    use parlife_simd::{Gates, bit_operators};

    use super::*;
    use crate::circuit::interface::Window;

    /// Plain integers that claim either kind of gate, so that any machine tests both circuits.
    #[derive(Clone, Copy)]
    struct Bits<const TERNARY: bool>(u64);

    bit_operators!(impl[const TERNARY: bool] Bits<TERNARY>, |a, b|
        Self(a.0 & b.0), Self(a.0 | b.0), Self(a.0 ^ b.0));

    impl<const TERNARY: bool> Gates for Bits<TERNARY> {
        const TERNARY: bool = TERNARY;

        fn and_not(self, other: Self) -> Self {
            Self(self.0 & !other.0)
        }

        fn not(self) -> Self {
            Self(!self.0)
        }
    }

    /// Tries every state of the 3×4 cells that a window sees, 64 at a time.
    fn check<const TERNARY: bool>(circuit: impl Circuit, rule: Rule) {
        for batch in (0..1u32 << 12).step_by(64) {
            let lanes = |of: &dyn Fn(u32) -> bool| {
                (0..64)
                    .map(|lane| u64::from(of(batch + lane)) << lane)
                    .sum()
            };
            let cell = |index: u32| Bits::<TERNARY>(lanes(&|state| state >> index & 1 == 1));
            let row = |first| circuit.row(cell(first), cell(first + 1), cell(first + 2));
            let window = Window {
                rows: [0, 3, 6, 9].map(row),
                cells: [cell(4), cell(7)],
            };
            let expected = [0, 3].map(|top| {
                lanes(&|state| {
                    let square = state >> top;
                    rule.next(square & 0o020 != 0, (square & 0o757).count_ones())
                })
            });
            assert_eq!(circuit.next(window).map(|bits| bits.0), expected, "{rule}");
        }
    }

    #[test]
    fn both_life_circuits_are_right_on_every_input() {
        check::<false>(Life, Rule::LIFE);
        check::<true>(Life, Rule::LIFE);
    }

    #[test]
    fn rules_chosen_at_run_time_are_right_on_every_input() {
        let single_counts = (0..18).map(|bit| 1 << bit);
        for masks in single_counts.chain((0..1u32 << 18).step_by(1013)) {
            let rule = Rule::from_masks(masks as u16, (masks >> 9) as u16);
            check::<false>(BirthSurvival::new(rule), rule);
            check::<true>(BirthSurvival::new(rule), rule);
        }
    }
}
