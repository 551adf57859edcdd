//! Sets of cells, and the ways in which programs divide a grid.

pub(crate) mod area;
pub(crate) mod partition;
pub(crate) mod set;
