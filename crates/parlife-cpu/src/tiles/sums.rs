//! Adding up the samples of tiles and ships.

use parlife_model::U256;
use parlife_model::engine::Sample;

use crate::kernel::{HALO, TileSamples};

/// The sums of many [`TileSamples`], for each generation of a pass.
#[derive(Clone, Default)]
pub(crate) struct SampleSums([Sums; HALO]);

#[derive(Clone, Copy, Default)]
struct Sums {
    population: u64,
    births: u64,
    activity: u64,
}

impl SampleSums {
    pub(super) fn add(&mut self, samples: &TileSamples) {
        for (sums, sample) in self.0.iter_mut().zip(samples) {
            sums.population += u64::from(sample.population);
            sums.births += u64::from(sample.births);
            sums.activity += u64::from(sample.activity);
        }
    }

    pub(super) fn subtract(&mut self, samples: &TileSamples) {
        for (sums, sample) in self.0.iter_mut().zip(samples) {
            sums.population -= u64::from(sample.population);
            sums.births -= u64::from(sample.births);
            sums.activity -= u64::from(sample.activity);
        }
    }

    /// The sample at a generation of the pass, counted from 1, given the births before the pass.
    pub(super) fn at(&self, generation: u64, earlier_births: U256) -> Sample {
        let sums = self.0[generation as usize - 1];
        Sample {
            population: sums.population.into(),
            births: earlier_births + u128::from(sums.births),
            activity: sums.activity.into(),
        }
    }
}
