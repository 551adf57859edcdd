//! Judges another program's output, as `parlife check` does.
//!
//! An [`Assignment`] is the job that the program was given. Its [`Verdict`] on an output says what
//! is wrong, and names a [`Mistake`] only if making that mistake reproduces the output.
//!
//! ```
//! use parlife_check::{Assignment, Mistake};
//! use parlife_core::{Input, Settings, Source};
//!
//! let blinker = Input::text("5 1\n00000\n00000\n01110\n00000\n00000\n");
//! let assignment = Assignment::new(blinker, None, &Settings::default())?;
//!
//! let right = "00000\n00100\n00100\n00100\n00000\n";
//! assert!(assignment.judge(Source::reader(right.as_bytes()), None)?.is_right());
//!
//! let unchanged = "00000\n00000\n01110\n00000\n00000\n";
//! let verdict = assignment.judge(Source::reader(unchanged.as_bytes()), None)?;
//! assert!(verdict.mistakes().contains(&Mistake::OneGenerationTooFew));
//! assert!(verdict.describe("life.out").starts_with("Wrong: life.out is not the grid"));
//! # Ok::<(), parlife_core::Error>(())
//! ```

// Each module imports only from those above it:
//
// cell_set     a set of cells that can be looked into
// submission   what the program wrote
// problem      the job, and its first cells
// solver       doing the job, rightly or not
// mistake      the mistakes that have a name
// diagnosis    trying them against a submission
// verdict      the comparison, in words
// assignment   all of it in order

mod assignment;
mod cell_set;
mod diagnosis;
mod mistake;
mod problem;
mod solver;
mod submission;
mod verdict;

pub use assignment::Assignment;
pub use mistake::Mistake;
pub use verdict::Verdict;
