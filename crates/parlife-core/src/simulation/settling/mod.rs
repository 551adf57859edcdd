//! Finding exactly when a run settles.
//!
//! `finder` is the one way in, for simulations and ensembles. It follows the orbit of a small grid in
//! one piece, and leaves any other run to `hashes`.

mod finder;
mod hashes;

pub(crate) use self::finder::{CycleFinder, Start};
