//! Advancing arrays that have a byte for each cell, without an engine.
//!
//! An engine takes as long to load and unload as to run tens of generations. That is too long for
//! a caller who wants one generation of an array, or a few of many small ones. So here cells stay in
//! their rows and columns, and eight arrays are only *stacked*: each takes one bit of the bytes.
//!
//! | Module | Job |
//! |---|---|
//! | `strips` | Cutting grids into strips, so that even one grid makes eight arrays |
//! | `stack` | Stacking eight strips, advancing them, and taking them apart |

mod stack;
mod strips;

pub use stack::Stack;
pub use strips::Strips;
