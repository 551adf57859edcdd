//! What goes to a worker, and what comes back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The numbers of some tasks.
pub(super) type Assignment = Range<u64>;

/// The results of the first tasks of an assignment. There is at least one.
#[derive(Serialize, Deserialize)]
pub(super) struct Delivery<T> {
    pub(super) assignment: Assignment,
    pub(super) results: Vec<T>,
}
