//! Lists of gates that are known only at run time, and running them at the speed of compiled code.
//!
//! | Module | Job |
//! |---|---|
//! | `gate` | One gate, and interpreting a list of them on any type of word |
//! | `registers` | Fitting a list's signals into registers |
//! | `x86` | Machine code for AVX2 and AVX-512 |
//! | `runnable` | The [`Program`] that has all of those |

mod gate;
#[cfg(target_arch = "x86_64")]
mod registers;
mod runnable;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;

pub use gate::{Gate, Operation};
pub use runnable::{Program, Runnable};
