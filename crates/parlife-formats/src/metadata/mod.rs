//! What callers and formats say to each other about a file, apart from its cells.

pub(crate) mod description;
pub(crate) mod format;
pub(crate) mod header;
pub(crate) mod options;
pub(crate) mod origin;
