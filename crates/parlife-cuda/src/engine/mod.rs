//! The engine: one block of a grid, in a GPU's memory.
//!
//! The kernel knows nothing of tori or ranks. It advances a plain rectangle, which is the block and
//! a *margin* around it, and the margin goes stale from the outside by a cell a generation. A
//! *pass* renews the margin and then launches kernels for as long as it lasts. Only the bounding
//! box of the live cells is stored, which is how the plane fits; within that box, nothing is skipped.

mod counts;
mod gpu_engine;
mod launcher;
mod margin;
mod overlap;
mod rectangles;
mod store;
mod subdomain;

pub(crate) use self::gpu_engine::GpuEngine;
