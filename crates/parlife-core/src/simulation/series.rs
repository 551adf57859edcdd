//! A time series: which generations get a row, and what is in it.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Range;

use parlife_model::engine::Sample;
use parlife_model::{Totals, U256, wide_integer};
use serde::{Deserialize, Serialize};

/// Rows up to this far apart are taken many to a slice, and others get a short slice each.
const CLOSE: u64 = 240;
/// The most rows in a slice.
const MOST_ROWS: u64 = 4096;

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
        for count in [
            self.generation.into(),
            self.population.into(),
            self.births,
            self.deaths,
        ] {
            write_count(f, count)?;
            f.write_str(",")?;
        }
        match self.activity {
            Some(activity) => write_count(f, activity.into()),
            None => Ok(()),
        }
    }
}

/// Nearly all counts fit in 64 bits, where writing them is several times as fast.
fn write_count(f: &mut fmt::Formatter<'_>, count: U256) -> fmt::Result {
    match u64::try_from(count) {
        Ok(narrow) => f.write_str(itoa::Buffer::new().format(narrow)),
        Err(_) => write!(f, "{count}"),
    }
}

/// What a series carries from one slice of a run to the next, and through a checkpoint.
///
/// Activity looks two generations back, so a slice cannot know that of its own first generation.
/// The slice before can: it takes a sample one generation past its end, and leaves the answer here.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Series {
    pub(crate) every: NonZeroU64,
    pub(crate) last_row: Option<Row>,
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

    /// The furthest that a slice from `start` may go. Slices begin and end at multiples of the
    /// stride where they can, so that all passes are equally long.
    pub(super) fn furthest_stop(&self, start: u64, end: u64, stride: u64) -> u64 {
        let last_row = start.saturating_add(MOST_ROWS.saturating_mul(self.every.get()));
        let reach = if !start.is_multiple_of(stride) {
            start
        } else if self.has_close_rows() {
            last_row
        } else {
            self.blind_until(start, end)
        };
        let strides = (reach / stride).max(start / stride + 1);
        strides.saturating_mul(stride).min(last_row)
    }

    /// The generations of a slice at which to take a sample, counted from its start.
    pub(super) fn sample_at(&self, start: u64, stop: u64, end: u64) -> Vec<u64> {
        let mut generations = Vec::new();
        let mut row = self.next_row(start, end);
        while row <= stop + 1 {
            generations.push(row - start);
            row = self.next_row(row, end);
        }
        generations
    }

    /// Turns the samples of a `slice` of generations into rows. Each
    /// comes with its generation, and `totals` gives those of the run at one.
    pub(super) fn rows(
        &mut self,
        slice: Range<u64>,
        samples: impl Iterator<Item = (u64, Sample)>,
        totals: impl Fn(Sample) -> Totals,
    ) -> Vec<Row> {
        let first_activity = self.next_activity.take();
        let mut rows = Vec::new();
        for (generation, sample) in samples {
            let activity = if generation == slice.start + 1 {
                first_activity
            } else {
                Some(sample.activity)
            };
            if generation > slice.end {
                self.next_activity = activity;
            } else {
                rows.push(self.add_row(generation, sample.population, totals(sample), activity));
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
        let before = if self.last_row.is_some() {
            self.totals
        } else {
            totals
        };
        let row = Row {
            generation,
            population,
            births: totals.births - before.births,
            deaths: totals.deaths - before.deaths,
            activity: if generation < 2 { Some(0) } else { activity },
        };
        self.last_row = Some(row);
        self.totals = totals;
        row
    }
}
