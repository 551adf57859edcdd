//! Rules as logic gates, on any type of word: integers, vectors, or the names in generated code.
//!
//! An engine writes its loop once, generic over a [`Circuit`], and wraps it in a task.
//! [`CompiledRule`] picks the cheapest circuit for a rule, and runs the task with it. So a new
//! family of rules needs a circuit in this folder and an arm in `compiled.rs`, and every engine
//! then has it.

mod any_table;
mod birth_survival;
mod compiled;
mod interface;
mod life;
mod sum;

pub use compiled::{CircuitTask, CompiledRule, StepTask};
pub use interface::{Circuit, Row, Window};
pub use sum::Sum;
