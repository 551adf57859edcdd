//! How far the run loop goes at a time.

use std::time::Duration;

/// How long the run loop aims to go between calls of its observer.
pub(super) const SLICE_TIME: Duration = Duration::from_millis(50);

/// The length of slices, for an engine that does not meet deadlines.
///
/// It starts at one stride, and doubles or halves until a slice takes about [`SLICE_TIME`]. It
/// starts again whenever what it has learnt no longer holds.
#[derive(Default)]
pub(super) struct Pace {
    stride: u64,
    /// A multiple of the stride.
    generations: u64,
    skips_repeats: bool,
}

impl Pace {
    /// The generations in the next slice, given the engine's present stride and whether it is
    /// skipping repeats.
    pub(super) fn next_slice(&mut self, stride: u64, skips_repeats: bool) -> u64 {
        let has_woken = self.skips_repeats && !skips_repeats;
        if stride != self.stride || has_woken {
            self.generations = stride;
        }
        self.stride = stride;
        self.skips_repeats = skips_repeats;
        self.generations
    }

    /// Takes note of a slice, which may have been cut short.
    pub(super) fn record(&mut self, generations: u64, time: Duration) {
        if time >= SLICE_TIME {
            self.generations = (generations / 2).max(1).next_multiple_of(self.stride);
        } else if generations == self.generations {
            self.generations = generations.saturating_mul(2);
        }
    }
}
