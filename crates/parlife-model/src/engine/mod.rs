//! The interface between a simulation and whatever holds and advances its cells.
//!
//! An [`Engine`] holds a grid. A [`BlockEngine`] can also hold one block of a grid beside others,
//! which is what a cluster is made of.

mod advance;
mod block;
mod grid;
mod settings;

pub use self::advance::{Request, Sample, Tally};
pub use self::block::{BlockEngine, Exchange, Parcel, Part, Patch};
pub use self::grid::{Engine, Usage};
pub use self::settings::{Device, EngineChoice, Settings};
