//! What a program was asked to do.

use parlife_core::{Grid, Rule};

use crate::cells::set::CellSet;

/// A job, in a form that can be run any number of times.
pub(crate) struct Problem {
    pub(crate) grid: Grid,
    pub(crate) rule: Rule,
    pub(crate) generations: u64,
    /// The input's cells, kept because a pipe cannot be read twice.
    pub(crate) start: CellSet,
    /// Whether they lie all over the grid.
    pub(crate) is_dense: bool,
    /// Whether the statistics alone are judged, so that a result may have too many cells to hold.
    pub(crate) is_summary: bool,
}
