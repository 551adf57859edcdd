//! What every kernel assumes of the GPU and of its launch.

/// The threads in a warp, which run in lockstep.
pub(crate) const WARP: u64 = 32;

/// The threads in each thread block of every launch.
pub(crate) const THREADS_PER_BLOCK: u64 = 4 * WARP;

/// The name of the one kernel in a text of PTX.
pub(crate) const ENTRY: &str = "parlife";

/// The compute capability that brought `lop3`.
pub(crate) const OLDEST_ARCHITECTURE: i32 = 5;
