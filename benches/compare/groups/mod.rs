//! The work that is timed. A new group is a file like `cores.rs`, and a line in each list here.

mod census;
mod cores;
mod dense;
mod files;
mod gpu;
mod hashlife;
mod jobs;
mod long;
mod marking;
mod memory;
mod patterns;
mod ranks;
mod rules;

use crate::row::Group;

/// In the order of the table.
pub(crate) const ALL: &[Group] = &[
    dense::GROUP,
    rules::GROUP,
    ranks::GROUP,
    cores::GROUP,
    gpu::GROUP,
    jobs::GROUP,
    marking::GROUP,
    patterns::GROUP,
    hashlife::GROUP,
    long::GROUP,
    census::GROUP,
    files::GROUP,
    memory::GROUP,
];
