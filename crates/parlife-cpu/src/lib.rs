//! The engines that run on the processor's vector units and threads.
//!
//! [`tiles`] cuts any block into tiles, and skips those that are empty or settled. [`one_piece`] holds a
//! small or thin grid in one piece.

mod kernel;
pub mod one_piece;
pub mod tiles;
