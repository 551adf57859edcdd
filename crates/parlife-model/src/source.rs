//! Cells that can be looked at, whatever holds them.

use crate::{Grid, Quadtree, Rect, Result, SpanSink};

/// One generation of a grid, as pictures and writers see it.
pub trait CellSource {
    /// The grid.
    fn grid(&self) -> Grid;

    /// The smallest rectangle around the live cells, if there are any.
    fn bounds(&self) -> Option<Rect>;

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()>;

    /// The cells as a tree, if they are held as one. They may then be far too many to read as spans.
    fn held_tree(&self) -> Result<Option<Quadtree>> {
        Ok(None)
    }

    /// Fails unless the memory limit leaves `bytes` to spare beside the cells.
    fn check_room(&self, bytes: u64) -> Result<()>;
}
