//! `mc`: Golly's quadtree, a node a line, quarters first. A node may be used many times, so the
//! cells can be far more than the file has bytes. They are read and written as a tree.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$
//! 4 0 0 0 1
//! ```
//!
//! The smallest nodes are *bitmaps* of 8 × 8 cells, on level 3. Four make a leaf of parlife's trees.

mod decode;
mod encode;

pub(crate) use self::decode::{is_signature, open};
pub(crate) use self::encode::{begin, write};
