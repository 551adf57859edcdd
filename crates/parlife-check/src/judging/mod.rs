//! From what a program wrote to what is said about it.

pub(crate) mod diagnosis;
pub(crate) mod difference;
mod location;
pub(crate) mod mistake;
pub(crate) mod submission;
pub(crate) mod verdict;
pub(crate) mod wording;
