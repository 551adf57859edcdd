//! What is kept of a run.

use std::ops::Add;

use parlife_core::{Simulation, U256};

use crate::cells::area::Area;
use crate::cells::set::{CellSet, Fingerprint};

/// The counts that a summary gives. They are signed, as the counters of other programs may be.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Counts {
    pub(crate) population: i128,
    pub(crate) births: i128,
    pub(crate) deaths: i128,
}

impl Counts {
    pub(super) fn of(simulation: &Simulation) -> Self {
        let totals = simulation.totals().unwrap_or_default();
        let signed = |count: U256| count.try_into().unwrap_or(i128::MAX);
        Self {
            population: signed(simulation.population().into()),
            births: signed(totals.births),
            deaths: signed(totals.deaths),
        }
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            births: self.births + other.births,
            deaths: self.deaths + other.deaths,
        }
    }
}

/// The end of a run, in a few bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    pub(crate) cells: Fingerprint,
    pub(crate) counts: Counts,
}

impl Outcome {
    pub(crate) fn new(cells: &CellSet, counts: Counts) -> Self {
        Self {
            cells: cells.fingerprint_in(Area::EVERYWHERE),
            counts,
        }
    }
}
