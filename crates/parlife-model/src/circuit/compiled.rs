//! Choosing the circuit for a rule.

use std::sync::Arc;

use parlife_simd::{Isa, Task, Word};

use super::cache::Circuits;
use super::interface::Circuit;
use super::life::Life;
use super::synthesis::Basis;
use super::tailored::{FromCells, FromSums};
use crate::Rule;

/// A rule's circuit, whose type is known only at run time. Clones share it, and are cheap.
#[derive(Clone, Debug)]
pub struct CompiledRule(Choice);

#[derive(Clone, Debug)]
enum Choice {
    Life,
    Other(Arc<Circuits>),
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
        } else {
            Self(Choice::Other(Circuits::of(rule)))
        }
    }

    /// Runs `task` with the circuit, on words that write code for a device with three-input gates.
    /// It is right on any other words too, but slow.
    pub fn run<T: CircuitTask>(&self, task: T) -> T::Output {
        let Choice::Other(circuits) = &self.0 else {
            return task.run(Life);
        };
        if let Some(circuit) = circuits.birth_survival {
            // Its choices are made as the code is written, and the device's assembler merges the rest.
            return task.run(circuit);
        }
        let program = circuits.program_on_cells(Basis::Ternary);
        task.run(FromCells(program.interpreted()))
    }

    /// Runs `task` with the circuit, on the words of `isa`.
    #[inline(always)]
    pub fn run_on<T: StepTask>(&self, isa: Isa, task: T) -> T::Output {
        match &self.0 {
            Choice::Life => isa.run(WithCircuit {
                circuit: Life,
                task,
            }),
            Choice::Other(circuits) => isa.run(WithCircuits { circuits, task }),
        }
    }
}

/// A step whose circuit depends on its type of word.
struct WithCircuits<'a, T> {
    circuits: &'a Circuits,
    task: T,
}

impl<T: StepTask> Task for WithCircuits<'_, T> {
    type Output = T::Output;

    /// The tests of `W` are constants, so the step is compiled only with the circuits that `W` can get.
    #[inline(always)]
    fn run<W: Word>(self) -> T::Output {
        let Self { circuits, task } = self;
        if W::HAS_MACHINE_CODE {
            let basis = if W::TERNARY {
                Basis::Ternary
            } else {
                Basis::Binary
            };
            if circuits.birth_survival.is_some() {
                if let Some(code) = circuits.program_on_sums(basis).compiled::<W>() {
                    let circuit = FromSums(code);
                    return W::call(WithCircuit { circuit, task });
                }
            } else if let Some(code) = circuits.program_on_cells(basis).compiled::<W>() {
                let circuit = FromCells(code);
                return W::call(WithCircuit { circuit, task });
            }
        } else if let Some(circuit) = circuits.birth_survival {
            return W::call(WithCircuit { circuit, task });
        }
        let circuit = circuits.selections();
        W::call(WithCircuit { circuit, task })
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
