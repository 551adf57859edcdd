//! The engine that cuts a block into tiles, and computes only those in which something happens.
//!
//! It advances in *passes* of up to twelve generations. In each, the kernel visits every tile that is
//! awake. From the bottom up:
//!
//! | Module | Job |
//! |---|---|
//! | `cuts`, `tiling` | Where the tiles lie |
//! | `map` | The stored tiles: their memory, their sleep, their cells, and a pass over them on threads |
//! | `ships`, `lanes` | Gliders and their like, which leave the tiles and fly as mere positions |
//! | `rescale` | Changing among small, medium and large tiles |
//! | `load`, `backlog` | Taking in cells, in any order |
//! | `advance` | The loop over passes |
//! | `engine` | The [`TiledEngine`], made of all these |

mod advance;
mod backlog;
mod cuts;
mod engine;
mod lanes;
mod load;
mod map;
mod rescale;
mod ships;
mod sums;
mod tiling;

pub use engine::TiledEngine;
pub use tiling::{THIN, with_halos};
