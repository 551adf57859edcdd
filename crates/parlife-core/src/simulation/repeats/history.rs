//! The hashes that a run has had.

use std::ops::Range;

use parlife_model::splitmix;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The hashes of some generations of a run, as `(generation, hash)` in order.
///
/// They are whole strides apart, which lets tiles sleep on. Were the gaps equal, a period would
/// show only after its least common multiple with the gap, so they are pseudo-random. They grow
/// as the square root of the run's length `n`. Then there are about √n hashes, so they cost
/// little time and memory, yet every distance up to `n` soon lies between some two of them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::simulation) struct History(Vec<(u64, u64)>);

impl History {
    pub(in crate::simulation) fn push(&mut self, generation: u64, hash: u64) {
        self.0.push((generation, hash));
    }

    /// Forgets `first` and all later generations.
    pub(in crate::simulation) fn truncate(&mut self, first: u64) {
        self.0.retain(|&(generation, _)| generation < first);
    }

    /// The generations that were hashed.
    pub(in crate::simulation) fn generations(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.0.iter().map(|&(generation, _)| generation)
    }

    /// The most generations from one hash to the next.
    pub(in crate::simulation) fn longest_gap(&self) -> u64 {
        let pairs = self.generations().zip(self.generations().skip(1));
        pairs
            .map(|(earlier, later)| later - earlier)
            .max()
            .unwrap_or(0)
    }

    /// The generations from the last hash to the next: on average `mean`, or more in a long run.
    pub(in crate::simulation) fn next_gap(&self, mean: u64, stride: u64) -> u64 {
        let first = self.generations().next().unwrap_or(0);
        let last = self.generations().next_back().unwrap_or(0);
        let mean = mean.max((last - first).isqrt());
        // With only one choice, the gaps would be equal.
        let most_strides = (2 * mean / stride).max(2);
        stride * (1 + splitmix(0, self.0.len() as u64) % most_strides)
    }

    /// The generations before `generation` that had this hash, the latest first.
    pub(in crate::simulation) fn sightings(
        &self,
        generation: u64,
        hash: u64,
    ) -> impl Iterator<Item = u64> {
        let latest_first = self.0.iter().rev();
        latest_first
            .filter(move |&&(earlier, its_hash)| its_hash == hash && earlier < generation)
            .map(|&(earlier, _)| earlier)
    }

    /// The generations before `sighted` that might be in a cycle of this period: those after the
    /// last one whose hash differs from a later one's of the same phase.
    pub(in crate::simulation) fn bracket(&self, period: u64, sighted: u64) -> Range<u64> {
        let mut hash_of_phase = FxHashMap::default();
        let mut first = sighted;
        for &(generation, hash) in self.0.iter().rev() {
            let later_hash = *hash_of_phase.entry(generation % period).or_insert(hash);
            if later_hash != hash {
                return generation + 1..sighted;
            }
            first = generation;
        }
        first..sighted
    }
}
