//! Judges other programs' outputs, as `parlife check` does.
//!
//! An [`Assignment`] is the job that the programs were given. Its [`Verdict`] on an output says what
//! is wrong, and names a [`Mistake`] only if making that mistake reproduces the output. [`Marks`]
//! sums up a class.
//!
//! ```
//! use parlife_check::{Assignment, Mistake, Terms};
//! use parlife_core::{Input, Settings, Source};
//!
//! let blinker = Input::text("5 1\n00000\n00000\n01110\n00000\n00000\n");
//! let mut assignment = Assignment::new(blinker, Terms::default(), &Settings::default())?;
//!
//! let right = "00000\n00100\n00100\n00100\n00000\n";
//! assert!(assignment.judge(Source::reader(right.as_bytes()))?.is_right());
//!
//! let unchanged = "00000\n00000\n01110\n00000\n00000\n";
//! let verdict = assignment.judge(Source::reader(unchanged.as_bytes()))?;
//! assert!(verdict.mistakes().contains(&Mistake::OneGenerationTooFew));
//! assert!(verdict.describe("life.out").starts_with("Wrong: life.out is not the grid"));
//! # Ok::<(), parlife_core::Error>(())
//! ```

// Each imports only from those above it:
//
// cells/       sets of cells, and the ways to share a grid among ranks
// runs/        doing the job, rightly and with mistakes
// judging/     reading an output, finding its mistakes, and putting them in words
// assignment   all of it in order
// marks        the verdicts on a class

mod assignment;
mod cells;
mod judging;
mod marks;
mod runs;

pub use assignment::{Assignment, Terms};
pub use cells::partition::Blocks;
pub use judging::mistake::Mistake;
pub use judging::verdict::Verdict;
pub use marks::{Mark, Marks};
