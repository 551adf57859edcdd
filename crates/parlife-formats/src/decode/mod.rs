//! The parts that readers are made of.

pub(crate) mod canvas;
pub(crate) mod decoder;
pub(crate) mod drawing;
pub(crate) mod memory;
pub(crate) mod packing;
pub(crate) mod pairs;
pub(crate) mod rectangle;
pub(crate) mod row_reader;
