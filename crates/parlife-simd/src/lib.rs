//! Vector words and logic gates, with the instruction set chosen at run time.
//!
//! An algorithm is written once, as a [`Task`] that is generic over a [`Word`]. [`Isa::run`]
//! compiles it for every instruction set, and runs the copy for the one that was chosen.

pub mod bytes;
mod gates;
mod isa;
mod word;

pub use gates::Gates;
pub use isa::Isa;
pub use word::{Task, Word};
