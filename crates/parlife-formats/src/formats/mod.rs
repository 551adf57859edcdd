//! The formats, a module each.

pub(crate) mod cells;
pub(crate) mod coords;
pub(crate) mod dblife;
pub(crate) mod life105;
pub(crate) mod life106;
pub(crate) mod listing;
pub(crate) mod macrocell;
pub(crate) mod matrix;
pub(crate) mod mcell;
pub(crate) mod netpbm;
pub(crate) mod npy;
pub(crate) mod pairs;
pub(crate) mod rle;
pub(crate) mod rows;
