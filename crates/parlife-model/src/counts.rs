//! What a run counts: generations, births and deaths.

use serde::{Deserialize, Serialize};

/// The most generations that a simulation can be advanced in all.
pub const MAX_GENERATIONS: u64 = i64::MAX as u64;

/// The births and deaths since a simulation began. Cells put in by hand are not births.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// Dead cells that came to life.
    pub births: u128,
    /// Live cells that died.
    pub deaths: u128,
}

impl Totals {
    /// Every cell that was put in or born, and is not alive, has died.
    pub fn new(seeded: u128, births: u128, population: u64) -> Self {
        Self {
            births,
            deaths: (births + seeded).saturating_sub(population.into()),
        }
    }
}

/// How a run ends up repeating itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// The first generation whose state recurs.
    pub transient: u64,
    /// The least distance at which it does.
    pub period: u64,
}
