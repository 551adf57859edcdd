//! The kernels that advance a frame by several generations, and what they share.
//!
//! Both keep cells in registers from one generation to the next, and compute some twice so that no
//! thread block waits for another. [`strips`] wastes least on a large frame, but needs a long
//! run of rows for each thread. [`tiles`] fills the card with far fewer cells, in far fewer launches.

mod choice;
mod lane;
mod operands;
mod rows;
mod strips;
mod tile_shape;
mod tile_thread;
mod tiles;
mod variant;

pub(crate) use self::choice::{KernelChoice, Launch};
pub(crate) use self::operands::{COUNTERS, Operands};
pub(crate) use self::strips::{FEWEST_CELLS_PER_MULTIPROCESSOR, strip_depths};
pub(crate) use self::tile_shape::{ROWS_PER_THREAD, TileShape};
pub(crate) use self::variant::Variant;
#[cfg(test)]
pub(crate) use self::{strips::StripKernel, tiles::TileKernel};
