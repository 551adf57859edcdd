//! A grid shared among ranks, here threads, behaves exactly as it does on one process.

mod common;
mod failures;
mod sharing;
