//! Adding up the tiles' counts for a time series.

use parlife_model::U256;
use parlife_model::engine::Sample;

use crate::kernel::{Counts, HALO, Tile};

/// The [`Counts`] of many tiles.
#[derive(Clone, Default)]
pub(super) struct Sums([[u64; 3]; HALO as usize]);

impl Sums {
    pub(super) fn add(&mut self, tile: &Tile) {
        tile.counts
            .iter()
            .for_each(|counts| self.add_counts(counts));
    }

    pub(super) fn add_counts(&mut self, counts: &Counts) {
        self.combine(counts, |sum, count| sum + count);
    }

    pub(super) fn remove(&mut self, tile: &Tile) {
        tile.counts
            .iter()
            .for_each(|counts| self.combine(counts, |sum, count| sum - count));
    }

    fn combine(&mut self, counts: &Counts, operation: impl Fn(u64, u64) -> u64) {
        for (sum, &count) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(counts.as_flattened())
        {
            *sum = operation(*sum, count.into());
        }
    }

    /// The census at a generation of the pass, given the births before the pass.
    pub(super) fn at(&self, generation: u64, earlier_births: U256) -> Sample {
        let [population, births, activity] = self.0[generation as usize - 1];
        Sample {
            population: population.into(),
            births: earlier_births + u128::from(births),
            activity: activity.into(),
        }
    }
}
