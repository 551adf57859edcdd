//! What one run of an ensemble was, and what became of it.

use parlife_model::{Cycle, Rule};
use serde::{Deserialize, Serialize};

/// What the runs that differ only in their seeds have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// The rule.
    pub rule: Rule,
    /// The width and the height.
    pub size: (u64, u64),
    /// The soup's density.
    pub density: f64,
}

/// What became of a soup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fate {
    /// `None` if it did not settle.
    pub cycle: Option<Cycle>,
    /// The live cells at the end of the transient, or else at the cap.
    pub population: u64,
}

/// One run of an ensemble.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The rule, the size and the density.
    pub conditions: Conditions,
    /// The soup's seed.
    pub seed: u64,
    /// What became of it.
    pub fate: Fate,
}
