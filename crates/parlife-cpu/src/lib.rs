//! The two engines that run on the processor's vector units.
//!
//! | Module | Holds cells | Suits |
//! |---|---|---|
//! | [`tiles`] | In tiles, of which it skips those that are empty or settled | Any grid, on any number of threads and ranks |
//! | [`one_piece`] | All together, with no cell computed twice | A small or thin grid, on one thread |
//!
//! Both are written once, for any [word](parlife_simd::Word) and any
//! [circuit](parlife_model::circuit::Circuit). The private module `kernel` advances a single tile.
//!
//! [`stacked`] is no engine: it advances arrays of bytes by a few generations, and keeps nothing.

mod kernel;
pub mod one_piece;
pub mod stacked;
pub mod tiles;
