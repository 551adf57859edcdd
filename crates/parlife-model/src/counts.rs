//! What a run counts: generations, births and deaths.
//!
//! No count can overflow. A grid has at most 2^124 cells, so a population is a `u128`. Over 2^63
//! generations they can be born 2^187 times, so totals are a [`U256`].

use ethnum::U256;
use serde::{Deserialize, Serialize};

use crate::wide_integer;

/// The most generations that a simulation can be advanced in all.
pub const MAX_GENERATIONS: u64 = i64::MAX as u64;

/// The births and deaths since a simulation began. Cells put in or taken out by hand are neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Dead cells that came to life.
    #[serde(with = "wide_integer")]
    pub births: U256,
    /// Live cells that died.
    #[serde(with = "wide_integer")]
    pub deaths: U256,
}

/// How a run ends up repeating itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// The first generation whose state recurs.
    pub transient: u64,
    /// The least distance at which it does.
    pub period: u64,
}
