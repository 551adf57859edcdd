//! Noticing that a state has come again, and proving it.
//!
//! Equal hashes only ever suggest. Different hashes do prove that two states differ, and everything
//! else is proved by comparing cells.

mod candidate;
mod detector;
mod history;
mod search;

pub(super) use self::candidate::Candidate;
pub(super) use self::detector::{Repeat, RepeatDetector};
pub(super) use self::history::History;
pub(super) use self::search::Search;
