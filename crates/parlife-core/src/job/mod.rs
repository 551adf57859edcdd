//! A run from its input to its files, as `parlife run` makes it.
//!
//! A [`Job`] says what to do. Running it takes three steps:
//!
//! 1. Plan. Every file is opened and every option is checked, so that whatever can be refused is
//!    refused before any work is done. An earlier run in the checkpoint file is found here.
//! 2. Advance. The series, the frames and the checkpoints are written on the way, and an
//!    [`Observer`] may follow the run or stop it.
//! 3. Write the result and the [`Report`]. Neither replaces an old file until both are whole.

mod advance;
mod checkpoint_file;
mod earlier;
mod observer;
mod options;
mod plan;
mod report;
mod run;
mod series_file;

pub use self::observer::{Action, Observer, Progress};
pub use self::options::Job;
pub use self::report::{RankReport, Report, Seconds};
pub use self::run::FinishedJob;
