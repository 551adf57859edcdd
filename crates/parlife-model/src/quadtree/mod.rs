//! Cells as a tree of squares in which equal squares are stored once.
//!
//! A [`Quadtree`] is finished and never changes. A [`TreeBuilder`] makes one, node by node or from
//! spans. Whatever else stores nodes, as an engine does, can implement [`Nodes`] and be read with
//! the same code.

mod bounds;
mod builder;
mod counter;
mod from_spans;
mod nodes;
mod packing;
mod reshape;
mod spans;
#[cfg(test)]
mod tests;
mod tree;

pub use self::bounds::bounds;
pub use self::builder::TreeBuilder;
pub use self::counter::AreaCounter;
pub use self::from_spans::SpanCollector;
pub use self::nodes::{
    EMPTY, LEAF_LEVEL, LEAF_SIDE, Leaf, MAX_LEVEL, NodeId, Nodes, Point, Quarters, Square, is_alive,
};
pub use self::reshape::Reshape;
pub use self::spans::for_each_span;
pub use self::tree::Quadtree;
