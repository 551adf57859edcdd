//! A fingerprint of a set of live cells, and the arithmetic behind it.

mod cell_hash;
mod weight;

pub use self::cell_hash::{CellHash, CellHasher};
pub use self::weight::{MODULUS, MODULUS_INVERSE, Weight};
