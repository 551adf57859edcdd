//! What a checkpoint says before its cells.

use std::num::NonZeroU64;

use parlife_formats::Format;
use parlife_model::{Cycle, Grid, Rule};
use serde::{Deserialize, Serialize};

use super::origin::Origin;
use crate::simulation::{Row, Simulation};

/// The first line is this and the version.
pub(super) const SIGNATURE: &str = "parlife checkpoint ";
/// The version that is written. All earlier ones are read too.
pub(super) const VERSION: u32 = 2;

/// What a checkpoint keeps of a [`Job`](crate::Job), so that the run can be finished from it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The generation that the run's input belonged to. All other generations count from it.
    pub first_generation: u64,
    /// The generation at which the run ends, unless it settles.
    pub generations: u64,
    /// The format of its result.
    pub format: Format,
    /// Whether it ends when it settles.
    pub settling: Settling,
}

/// How far a run is with finding where it settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settling {
    /// It was not asked to.
    NotSought,
    /// It is still looking.
    Sought,
    /// It does not settle in time.
    Unsettled,
    /// It settles so, and ends at the transient.
    Settled(Cycle),
}

impl Settling {
    /// The cycle, if the run is known to settle.
    pub fn cycle(self) -> Option<Cycle> {
        match self {
            Self::Settled(cycle) => Some(cycle),
            Self::NotSought | Self::Sought | Self::Unsettled => None,
        }
    }
}

impl Job {
    /// A job that has nothing left to do, for a checkpoint that is only to keep a simulation.
    pub fn ending_at(simulation: &Simulation) -> Self {
        Self {
            first_generation: simulation.first_generation(),
            generations: simulation.generation(),
            format: Format::Rle,
            settling: Settling::NotSought,
        }
    }

    /// The cycle, if the run is known to settle.
    pub fn cycle(self) -> Option<Cycle> {
        self.settling.cycle()
    }

    /// The generation at which the run ends, as far as is known.
    pub fn end(self) -> u64 {
        match self.cycle() {
            Some(cycle) => cycle.transient,
            None => self.generations,
        }
    }
}

/// What a checkpoint says before its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The grid.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
    /// The generations that the run has advanced.
    pub generation: u64,
    /// What it is to do.
    pub job: Job,
    /// The spacing of its series, if it has one.
    pub every: Option<NonZeroU64>,
    /// The last row that the series has given.
    pub last_row: Option<Row>,
    /// What the run began from, if that is known.
    pub(crate) origin: Option<Origin>,
    /// See [`JobRecord::format_may_change`].
    pub(crate) format_may_change: bool,
}

/// All that a checkpoint says about its job.
#[derive(Clone, Copy)]
pub(crate) struct JobRecord {
    pub(crate) job: Job,
    pub(crate) origin: Option<Origin>,
    /// Whether nobody chose the job's format, so that another replaces it if the result is huge.
    pub(crate) format_may_change: bool,
}
