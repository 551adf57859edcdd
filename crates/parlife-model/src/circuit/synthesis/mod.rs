//! Finding a short list of gates for a rule, in a few milliseconds.
//!
//! 1. `features` builds a few signals from which the next state follows, such as the bits of the
//!    neighbour count. Most neighbourhoods then look alike, which leaves a small problem.
//! 2. `solve` cuts that into pieces that are small enough for `search`, which finds their gates.
//! 3. `programs` tries this with each kind of features, for both cells of a window.
//!
//! All of them add their gates to a `netlist`.

mod features;
mod netlist;
mod programs;
mod search;
mod solve;

pub(super) use netlist::Basis;
pub(super) use programs::{from_cells, from_sums};
