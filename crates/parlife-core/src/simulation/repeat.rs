//! Noticing that a state has been seen before, and proving it.

use std::ops::Range;

use parlife_cluster::Snapshot;
use parlife_model::{Result, U256, splitmix};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::HALO;
use super::Simulation;

/// The hashes of some generations of a run, as `(generation, hash)` in order.
///
/// Samples are whole passes apart, which lets tiles sleep on. Were the gaps equal, a period would
/// show only after its least common multiple with the gap, so they are pseudo-random. They grow
/// as the square root of the run's length `n`. Then there are about √n samples, so they cost
/// little time and memory, yet every distance up to `n` soon lies between some two of them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct History(pub(super) Vec<(u64, u64)>);

impl History {
    /// The generations from the last sample to the next: on average `mean`, or more in a long run.
    pub(super) fn next_gap(&self, mean: u64) -> u64 {
        let elapsed = self
            .0
            .last()
            .zip(self.0.first())
            .map_or(0, |(last, first)| last.0 - first.0);
        let most_passes = (2 * elapsed.isqrt().max(mean) / HALO).max(1);
        HALO * (1 + splitmix(0, self.0.len() as u64) % most_passes)
    }

    /// The generations before `generation` that had this hash, the latest first.
    pub(super) fn sightings(&self, generation: u64, hash: u64) -> impl Iterator<Item = u64> {
        self.0
            .iter()
            .rev()
            .filter(move |sample| sample.1 == hash && sample.0 < generation)
            .map(|sample| sample.0)
    }

    /// The generations before `sighted` that might be in a cycle of this period: those after the
    /// last sample that differs from a later one of the same phase.
    pub(super) fn bracket(&self, period: u64, sighted: u64) -> Range<u64> {
        let mut later = FxHashMap::default();
        let mut samples = self.0.iter().rev();
        let outside = samples
            .find(|&&(generation, hash)| *later.entry(generation % period).or_insert(hash) != hash);
        outside.map_or(self.0[0].0, |sample| sample.0 + 1)..sighted
    }
}

/// A generation that a simulation can be compared with, or put back to.
pub(super) struct Bookmark {
    pub(super) generation: u64,
    pub(super) population: u128,
    pub(super) births: Option<U256>,
    pub(super) cells: Snapshot,
}

impl Simulation {
    /// Fails as [`Share::snapshot`](crate::cluster::Share::snapshot) does.
    pub(super) fn bookmark(&self, copies: u64) -> Result<Bookmark> {
        let cells = self.share.snapshot(copies)?;
        Ok(Bookmark {
            generation: self.generation,
            population: self.population(),
            births: self.births,
            cells,
        })
    }

    pub(super) fn go_back_to(&mut self, bookmark: &Bookmark) -> Result<()> {
        self.generation = bookmark.generation;
        self.births = bookmark.births;
        self.share.restore(&bookmark.cells)
    }

    /// What suggests that two states are equal.
    pub(super) fn fingerprint(&self) -> u64 {
        #[cfg(test)]
        if super::tests::HASHES_COLLIDE.get() {
            return (self.population() % 4) as u64;
        }
        self.hash().digest()
    }
}

/// A state whose hash was seen before, on trial to come again.
///
/// If it truly was the same state `lag` generations ago, its period divides `lag`. So the run stops
/// at each divisor in turn, and the first at which the cells are equal is the least.
pub(super) struct Suspect {
    pub(super) state: Bookmark,
    hash: u64,
    /// The distances still to try, the shortest last.
    distances: Vec<u64>,
}

impl Suspect {
    /// Only multiples of `unit` are tried.
    pub(super) fn new(state: Bookmark, hash: u64, lag: u64, unit: u64) -> Self {
        let units = lag / unit;
        let small = (1..=units.isqrt()).filter(|&divisor| units.is_multiple_of(divisor));
        let mut distances: Vec<_> = small
            .flat_map(|divisor| [divisor * unit, units / divisor * unit])
            .collect();
        distances.sort_unstable_by(|a, b| b.cmp(a));
        distances.dedup();
        Self {
            state,
            hash,
            distances,
        }
    }

    /// The generation of the next comparison, or `None` if the hash was misleading.
    pub(super) fn due(&self) -> Option<u64> {
        self.distances
            .last()
            .map(|distance| self.state.generation + distance)
    }

    /// Makes the comparison that is due, and gives the distance if the state has come again.
    pub(super) fn compare(&mut self, simulation: &mut Simulation) -> Result<Option<u64>> {
        let distance = self.distances.pop();
        let is_back =
            simulation.fingerprint() == self.hash && simulation.share.matches(&self.state.cells)?;
        Ok(distance.filter(|_| is_back))
    }
}
