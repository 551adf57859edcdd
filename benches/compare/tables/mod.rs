//! The two ways to measure a row, each with a table of its own.

pub(crate) mod against_baseline;
pub(crate) mod against_peers;
mod statistics;
