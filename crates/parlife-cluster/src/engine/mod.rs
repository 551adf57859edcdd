//! The ranks' block engines, acting as one engine for the whole grid.
//!
//! `state` has the engine and the essay on it. `moves` places and moves the cuts between blocks,
//! `advance` keeps the blocks in step through `halo` and its `message`, and `interface` puts these behind the
//! [`Engine`](parlife_model::engine::Engine) trait.

mod advance;
mod halo;
mod holding;
mod interface;
mod message;
mod moves;
mod state;

pub use self::holding::Distribution;
pub use self::state::{ClusterEngine, Workload};
