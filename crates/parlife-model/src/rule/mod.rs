//! Rules, and how people write them.

mod birth_survival;
mod names;
mod spelling;

pub use birth_survival::Rule;
