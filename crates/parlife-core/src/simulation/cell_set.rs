//! Cells on their way into or out of a simulation.

use parlife_model::quadtree::Point;
use parlife_model::{Quadtree, Result, SpanSink, SpanSource};

use super::cells::{Cells, check_bounds_admitted};
use super::snapshot::{Content, Snapshot};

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

impl Cells {
    /// The present cells, in the form in which to save them.
    pub(super) fn to_save(&self) -> Result<CellSet<'_>> {
        Ok(match self.held_tree()? {
            Some(tree) => self.tree_to_save(tree),
            None => CellSet::Spans(Box::new(|sink| {
                self.engine().for_each_span(self.grid.area(), sink)
            })),
        })
    }

    /// The same for those of a snapshot.
    pub(super) fn snapshot_to_save<'a>(&'a self, snapshot: &'a Snapshot) -> CellSet<'a> {
        let own_spans = |sink: &mut SpanSink<'_>| snapshot.for_each_span(sink);
        match (&snapshot.content, &snapshot.partition) {
            (Content::Tree(tree), _) => self.tree_to_save(tree.clone()),
            (_, Some(partition)) => CellSet::Spans(Box::new(move |sink| {
                self.cluster.merge(partition, own_spans, sink)
            })),
            (_, None) => CellSet::Spans(Box::new(own_spans)),
        }
    }

    /// A tree is saved as one only where that gains much, or where spans could not be loaded again.
    /// So small patterns and soups are saved in the same bytes by every engine.
    fn tree_to_save(&self, tree: Quadtree) -> CellSet<'static> {
        const MOST_CELLS_AS_SPANS: u128 = 1 << 20;
        let is_compact = || 2 * u128::from(tree.memory()) < tree.expanded_memory();
        let is_far_out = check_bounds_admitted(self.grid, &tree).is_err();
        if is_far_out || (tree.population() > MOST_CELLS_AS_SPANS && is_compact()) {
            // Any alignment can be read back, so a lack of memory need not stop the save.
            let centred = tree.centred_on(Point::centre_of(self.grid), self.spare_memory());
            return CellSet::Tree(centred.unwrap_or(tree));
        }
        let area = self.grid.area();
        CellSet::Spans(Box::new(move |sink| tree.for_each_span(area, sink)))
    }
}
