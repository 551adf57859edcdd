//! Rules as logic gates, on any type of word: integers, vectors, or the names in generated code.
//!
//! An engine writes its loop once, generic over a [`Circuit`], and wraps it in a task.
//! [`CompiledRule`] picks the cheapest circuit for a rule, and runs the task with it:
//!
//! | Rule | On AVX2 and AVX-512 | On a GPU | On other words |
//! |---|---|---|---|
//! | Life | `life` | `life` | `life` |
//! | Birth/survival | `tailored`, from the rows' sums | `birth_survival` | `birth_survival` |
//! | Any other | `tailored`, from the cells | `tailored`, from the cells | `selections` |
//!
//! A tailored circuit is a list of gates that `synthesis` finds for one rule at run time, and that
//! becomes machine code or part of a GPU's kernel. `cache` keeps it for the next engine.

mod birth_survival;
mod cache;
mod compiled;
mod interface;
mod life;
mod selections;
mod sum;
mod synthesis;
mod tailored;
#[cfg(test)]
mod tests;

pub use compiled::{CircuitTask, CompiledRule, StepTask};
pub use interface::{Circuit, Row, Window};
pub use sum::Sum;
