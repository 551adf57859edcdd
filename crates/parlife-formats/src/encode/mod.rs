//! The parts that writers are made of.

pub(crate) mod encoder;
pub(crate) mod pairs;
pub(crate) mod raster;
