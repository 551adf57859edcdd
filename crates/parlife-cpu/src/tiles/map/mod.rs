//! The stored tiles of a block. All coordinates here are [local](super::tiling::Tiling).
//!
//! `store` defines the [`TileMap`]. Each of `sleep`, `read`, `edit`, `visit`, `exchange` and `pass`
//! adds the methods for one job, and calls only those before it. Spans go in through a [`SpanWriter`].
//! `workers` shares tiles among threads, a `portion` at a time.

mod edit;
mod exchange;
mod pass;
mod portion;
mod read;
mod record;
mod sleep;
mod store;
mod visit;
mod workers;
mod writer;

pub(super) use edit::CELLS_AT_ONCE;
pub(super) use record::Slot;
pub(super) use store::{Budget, TileMap};
pub(super) use writer::SpanWriter;
