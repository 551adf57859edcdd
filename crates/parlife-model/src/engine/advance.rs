//! What an engine is asked to do in one advance, and what it answers.

use std::num::NonZeroU64;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::{U256, wide_integer};

/// How far to advance, and what to measure on the way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The generations to advance.
    pub generations: u64,
    /// The generations at which to take a [`Sample`]. They count from now, and ascend from 1 to
    /// `generations + 1` at most. There are none if `generations` is 0.
    ///
    /// The one past the end is there because only this advance can know its activity. The next has
    /// no state from two generations before its first.
    pub sample_at: &'a [u64],
    /// The spacing of the series that the samples belong to, if any. It changes no result. It lets
    /// an engine keep to one rhythm through many advances, of which some have no sample.
    pub sample_spacing: Option<NonZeroU64>,
    /// The generations that the caller means to ask for after these, as far as it knows. It changes
    /// no result. It tells an engine how much a change of method could gain.
    pub generations_after: u64,
    /// When the caller wants control back. An engine may ignore it, or stop before it.
    pub deadline: Option<Instant>,
}

impl Request<'_> {
    /// So many generations, with no samples and no deadline.
    pub fn new(generations: u64) -> Self {
        Self {
            generations,
            ..Self::default()
        }
    }
}

/// Figures for one generation. Those of several blocks add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    /// The live cells.
    pub population: u128,
    /// The births from the start of the advance up to this generation, or 0 if they are not counted.
    #[serde(with = "wide_integer")]
    pub births: U256,
    /// The cells that differ from two generations earlier. It is 0 for an advance's first generation.
    pub activity: u128,
}

/// How far an advance got, and what it counted on the way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The generations advanced. They are fewer than were asked for only if memory ran out, or if
    /// the request had a deadline. There may then be none: the engine is in the middle of a long jump,
    /// and goes on with it in the next advance.
    pub generations: u64,
    /// The births in these generations, or 0 if they are not counted.
    #[serde(with = "wide_integer")]
    pub births: U256,
    /// One for each generation of [`Request::sample_at`] up to `generations + 1`, unless
    /// `generations` is 0.
    pub samples: Vec<Sample>,
    /// Whether memory ran out. The cells can then be read, but not advanced again.
    pub out_of_memory: bool,
}
