//! Writing PTX, NVIDIA's portable assembly language, as Rust expressions.
//!
//! A value is the name of a register, and an operator on values appends an instruction to
//! their [`Code`] and names its result. So a Rust function that seems to compute leaves behind a
//! kernel that does, with Rust's own loops unrolled. Nothing is optimised here: the driver folds
//! the constants, drops what is unused and allocates the registers.
//!
//! All numbers are unsigned and wrap. A warp takes each branch as one, and a thread stays out of
//! memory that is not its own by a guard on the access.

mod code;
mod control;
mod memory;
mod target;
mod value;

pub(crate) use self::code::Code;
pub(crate) use self::memory::Reduction;
pub(crate) use self::target::{ENTRY, OLDEST_ARCHITECTURE, THREADS_PER_BLOCK, WARP};
pub(crate) use self::value::{Flag, Long, Word};
