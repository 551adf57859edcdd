//! The engines that run on the processor's vector units and threads.
//!
//! [`tiles`] cuts any block into tiles, and skips those that are empty or settled. [`whole`] holds a
//! small or thin grid in one piece.

mod kernel;
pub mod tiles;
pub mod whole;
