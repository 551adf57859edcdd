//! Moving cells between ranks, in batches of bounded size.

mod batch;
mod merge;
mod shuffle;
