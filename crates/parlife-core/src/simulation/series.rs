//! A time series: which generations get a row, and what is in it.

use std::fmt;
use std::num::NonZeroU64;

use parlife_model::engine::Sample;
use parlife_model::{U256, wide_integer};
use serde::{Deserialize, Serialize};

use super::HALO;
use super::Totals;

/// Rows up to this far apart are taken many to a slice, and others get a short slice each.
const CLOSE: u64 = 20 * HALO;
/// The most rows in a slice.
const MOST_ROWS: u64 = 4096;
/// A whole number of passes, also of those that an engine shortens to look past their ends.
const STEADY: u64 = 5 * HALO;

/// One generation of a time series. It displays as a line of CSV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The generation.
    pub generation: u64,
    /// Its live cells.
    pub population: u128,
    /// The births since the row before.
    #[serde(with = "wide_integer")]
    pub births: U256,
    /// The deaths since the row before.
    #[serde(with = "wide_integer")]
    pub deaths: U256,
    /// The cells that differ from two generations earlier, or 0 before generation 2. It is `None`
    /// if that state was not seen, as when a series begins in the middle of a run.
    pub activity: Option<u128>,
}

impl Row {
    /// The names of the columns, as a line of CSV.
    pub const HEADER: &str = "generation,population,births,deaths,activity";
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{},{},{},{},",
            self.generation, self.population, self.births, self.deaths
        )?;
        self.activity
            .map_or(Ok(()), |activity| write!(f, "{activity}"))
    }
}

/// What a series carries from one slice of a run to the next, and through a checkpoint.
///
/// Activity looks two generations back, so a slice cannot know that of its own first generation.
/// The slice before can: it takes a census one generation past its end, and leaves the answer here.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Series {
    pub(super) every: NonZeroU64,
    pub(super) last_row: Option<Row>,
    /// The totals at the last row.
    pub(super) totals: Totals,
    pub(super) next_activity: Option<u128>,
}

impl Series {
    pub(super) fn new(every: NonZeroU64) -> Self {
        Self {
            every,
            last_row: None,
            totals: Totals::default(),
            next_activity: None,
        }
    }

    pub(super) fn has_close_rows(&self) -> bool {
        self.every.get() <= CLOSE
    }

    /// Slices should begin and end at multiples of this, so that all passes are equally long.
    pub(super) fn unit(&self) -> u64 {
        let every = self.every.get();
        if self.has_close_rows() && !every.is_multiple_of(2) && !every.is_multiple_of(3) {
            STEADY
        } else {
            HALO
        }
    }

    /// The first row after `generation`, in a run that closes with a row at `end`.
    fn next_row(&self, generation: u64, end: u64) -> u64 {
        let regular = (generation / self.every + 1).saturating_mul(self.every.get());
        if generation < end {
            regular.min(end)
        } else {
            regular
        }
    }

    /// How far the run can go from `generation` without looking at anything.
    pub(super) fn blind_until(&self, generation: u64, end: u64) -> u64 {
        self.next_row(generation, end)
            .saturating_sub(2)
            .max(generation)
    }

    /// The furthest that a slice from `start` may go.
    pub(super) fn furthest_stop(&self, start: u64, end: u64) -> u64 {
        let unit = self.unit();
        let reach = match start % unit {
            0 if self.has_close_rows() => start + MOST_ROWS * self.every.get(),
            0 => self.blind_until(start, end),
            _ => start,
        };
        (reach / unit).max(start / unit + 1) * unit
    }

    /// The generations of a slice at which to take a census, counted from its start.
    pub(super) fn moments(&self, start: u64, stop: u64, end: u64) -> Vec<u64> {
        let rows = std::iter::successors(Some(start), |&row| {
            (row <= stop).then(|| self.next_row(row, end))
        });
        rows.skip(1)
            .filter(|&row| row <= stop + 1)
            .map(|row| row - start)
            .collect()
    }

    /// Turns the censuses of a slice into rows. `totals` gives those of the run at a census.
    pub(super) fn rows(
        &mut self,
        (start, stop, end): (u64, u64, u64),
        censuses: impl Iterator<Item = (u64, Sample)>,
        totals: impl Fn(Sample) -> Totals,
    ) -> Vec<Row> {
        let (first_activity, mut rows) = (self.next_activity.take(), Vec::new());
        for (moment, census) in censuses {
            let generation = start + moment;
            let activity = if moment == 1 {
                first_activity
            } else {
                Some(census.activity)
            };
            if generation > stop {
                self.next_activity = activity;
            } else if generation % self.every == 0 || generation == end {
                rows.push(self.add_row(generation, census.population, totals(census), activity));
            }
        }
        rows
    }

    pub(super) fn add_row(
        &mut self,
        generation: u64,
        population: u128,
        totals: Totals,
        activity: Option<u128>,
    ) -> Row {
        let before = self.last_row.map_or(totals, |_| self.totals);
        let row = Row {
            generation,
            population,
            births: totals.births - before.births,
            deaths: totals.deaths - before.deaths,
            activity: if generation < 2 { Some(0) } else { activity },
        };
        (self.last_row, self.totals) = (Some(row), totals);
        row
    }
}
