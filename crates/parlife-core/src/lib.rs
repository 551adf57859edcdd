//! An exact Game of Life simulator for large grids.

pub mod circuit;
pub mod cluster;
pub mod engine;
mod error;
pub mod formats;
mod geometry;
mod hash;
mod kernel;
pub mod machine;
pub mod picture;
pub mod reference;
mod rule;
mod simulation;
mod soup;
mod span;

pub use error::{Error, Result};
pub use geometry::{Axis, Edges, Grid, Rect};
pub use hash::CellHash;
pub use kernel::Isa;
pub use rule::Rule;
pub use simulation::{MAX_GENERATIONS, Settings, Simulation, Totals};
pub use soup::Soup;
pub use span::{Span, SpanSink};
