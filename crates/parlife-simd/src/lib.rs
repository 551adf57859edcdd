//! Vector words and logic gates, with the instruction set chosen at run time.
//!
//! An algorithm is written once, as a [`Task`] that is generic over a [`Word`]. [`Isa::run`]
//! compiles it for every instruction set, and runs the copy for the one that was chosen.
//!
//! ```
//! use parlife_simd::{Isa, Line, Task, Word};
//!
//! struct CountOnes<'a>(&'a [Line]);
//!
//! impl Task for CountOnes<'_> {
//!     type Output = u64;
//!
//!     #[inline(always)]
//!     fn run<W: Word>(self) -> u64 {
//!         let mut counts = W::zero();
//!         for word in Line::as_words::<W>(self.0) {
//!             counts = counts.add(word.count_ones());
//!         }
//!         counts.sum()
//!     }
//! }
//!
//! for isa in Isa::available() {
//!     assert_eq!(isa.run(CountOnes(&[Line([0b101; 64]); 3])), 384);
//! }
//! ```

pub mod bytes;
mod gates;
mod isa;
mod line;
mod prefetch;
mod program;
mod transpose;
mod word;
mod words;

pub use gates::Gates;
pub use isa::Isa;
pub use line::Line;
pub use prefetch::prefetch;
pub use program::{Gate, Operation, Program, Runnable};
pub use transpose::transpose;
pub use word::{Task, Word};
