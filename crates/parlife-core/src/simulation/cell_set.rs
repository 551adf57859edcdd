//! Cells on their way into or out of a simulation.

use parlife_model::{Quadtree, Result, SpanSink, SpanSource};

/// A set of live cells, in whichever form it is at hand. On a cluster, it is rank 0's.
pub(crate) enum CellSet<'a> {
    Spans(SpanSource<'a>),
    Tree(Quadtree),
}

impl CellSet<'_> {
    /// What the ranks other than 0 have.
    pub(crate) fn empty() -> Self {
        Self::Spans(Box::new(|_| Ok(())))
    }

    /// Gives the cells in no set order. A tree is refused at once if they would take more than
    /// `max_memory` bytes.
    pub(crate) fn expand(self, max_memory: u64, sink: &mut SpanSink<'_>) -> Result<()> {
        match self {
            Self::Spans(source) => source(sink),
            Self::Tree(tree) => tree.expand(max_memory, sink),
        }
    }
}
