//! Proving that a state comes again.

use parlife_model::Result;

use crate::simulation::state::{Bookmark, State};

/// A state whose hash was seen before, and so may lie on a cycle.
///
/// If it truly was the same state `lag` generations ago, its period divides `lag`. So the run stops
/// at each divisor in turn, and the first at which the cells are equal is the least.
pub(in crate::simulation) struct Candidate {
    pub(in crate::simulation) bookmark: Bookmark,
    hash: u64,
    /// The distances still to try, the shortest last.
    distances: Vec<u64>,
}

impl Candidate {
    /// Only multiples of `unit` are tried. It must divide `lag`.
    pub(in crate::simulation) fn new(bookmark: Bookmark, hash: u64, lag: u64, unit: u64) -> Self {
        let units = lag / unit;
        let mut distances = Vec::new();
        for divisor in 1..=units.isqrt() {
            if units.is_multiple_of(divisor) {
                distances.extend([divisor * unit, units / divisor * unit]);
            }
        }
        distances.sort_unstable_by(|a, b| b.cmp(a));
        distances.dedup();
        Self {
            bookmark,
            hash,
            distances,
        }
    }

    /// The generation of the next comparison, or `None` if the hash was misleading.
    pub(in crate::simulation) fn due(&self) -> Option<u64> {
        let distance = self.distances.last()?;
        Some(self.bookmark.generation + distance)
    }

    /// Makes the comparison that is due, and gives the distance if the state has come again.
    pub(in crate::simulation) fn compare(&mut self, state: &mut State) -> Result<Option<u64>> {
        let distance = self.distances.pop();
        let is_back =
            state.fingerprint() == self.hash && state.cells.matches(&self.bookmark.cells)?;
        Ok(if is_back { distance } else { None })
    }
}
