//! Advancing one tile, on any instruction set.
//!
//! Start with `shape`, which explains the layout. `visit` is the entry point: it fills the ring
//! from the neighbours' rims (`rim`), runs generations (`step`, through a [circuit](parlife_model::circuit)), and
//! publishes. All of it is generic over a `word`, of which `isa` has one for each instruction set.

/// Calls a function or method whose first generic parameter is the shape's number of planes.
macro_rules! for_planes {
    ($shape:expr, $($receiver:ident).+ $(::<$word:ty>)? ($($argument:expr),*)) => {
        match $shape.planes() {
            2 => $($receiver).+::<2 $(, $word)?>($($argument),*),
            3 => $($receiver).+::<3 $(, $word)?>($($argument),*),
            _ => $($receiver).+::<6 $(, $word)?>($($argument),*),
        }
    };
}

mod cells;
mod census;
mod counter;
mod direction;
mod lookahead;
mod plot;
mod rim;
mod scratch;
mod shape;
mod step;
mod strip;
mod thin;
mod visit;

pub(crate) use cells::{Bit, Cells, Row};
pub(crate) use census::{Counts, Moments};
pub(crate) use direction::Direction;
pub(crate) use lookahead::Lookahead;
pub(crate) use plot::Plot;
pub(crate) use rim::{Neighbour, Rim};
pub(crate) use scratch::Scratch;
pub(crate) use shape::{HALO, Line, Region, Shape, Size, clear_lines};
pub(crate) use visit::{Errand, Kernel, Outcome, Surroundings, Tile};
