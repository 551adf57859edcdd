//! Doing the job, as it was set and with mistakes.

mod births;
mod corners;
mod in_place;
pub(crate) mod outcome;
pub(crate) mod problem;
mod runner;
pub(crate) mod solver;
