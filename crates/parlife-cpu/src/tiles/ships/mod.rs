//! Ships that fly outside the tiles. All coordinates here are [local](super::tiling::Tiling).
//!
//! `catalogue` tells ships from other objects, by trying them on a `bitboard`. `ship` is one of
//! them, and `list` defines the [`Ships`] of a block. `launch`, `traffic` and `read` add the methods
//! that take ships out of the tiles, keep them from harm, and show their cells.

mod bitboard;
mod catalogue;
mod launch;
mod list;
mod read;
mod ship;
mod squares;
mod traffic;

pub(super) use list::Ships;
