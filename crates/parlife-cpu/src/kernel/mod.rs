//! Advancing one tile, on any instruction set.
//!
//! A *visit* advances a tile by up to twelve generations while it is in the cache:
//!
//! 1. `halo` surrounds the tile's cells with its neighbours' borders.
//! 2. `scratch` runs the generations that a `schedule` lists, each of them a `step`.
//! 3. `changes` compares the cells with those before, which tells whether the tile may sleep.
//! 4. `publish` copies the tile's new `border` out, for the neighbours' next visits.
//!
//! Start with `shape`, which explains how the cells lie in memory, and then `visit`. Between
//! visits, cells are read and edited through `cells`, `rows` and `columns`.

mod border;
mod cells;
mod changes;
mod columns;
mod counter;
mod dead_edge;
mod direction;
mod halo;
mod mask;
mod prefetch;
mod publish;
mod rows;
mod sample;
mod schedule;
mod scratch;
mod shape;
mod spread;
mod step;
mod tile;
mod visit;

pub(crate) use border::Border;
pub(crate) use cells::{Bit, Cells};
pub(crate) use direction::Direction;
pub(crate) use prefetch::Prefetcher;
pub(crate) use rows::RowCutter;
pub(crate) use sample::{TileSample, TileSamples};
pub(crate) use schedule::Visit;
pub(crate) use scratch::Scratch;
pub(crate) use shape::{HALO, Region, Shape, ShapeTask, Size};
pub(crate) use spread::Row;
pub(crate) use tile::{Neighbour, Surroundings, Tile};
pub(crate) use visit::{Kernel, Outcome};
