//! What a program was asked to do.

use parlife_core::{Grid, Rule};

use crate::cell_set::CellSet;

/// A job, in a form that can be run any number of times.
pub(crate) struct Problem {
    pub(crate) grid: Grid,
    pub(crate) rule: Rule,
    pub(crate) generations: u64,
    /// The input's cells, kept because a pipe cannot be read twice.
    pub(crate) start: CellSet,
    /// Whether they lie all over the grid.
    pub(crate) is_dense: bool,
}
