//! How long jumps are.

use std::time::Duration;

use parlife_model::Rect;

/// A jump that takes less than this tells little about the next.
const INSTANT: Duration = Duration::from_millis(4);
/// A jump may always take this long.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
/// Beyond that, it may take this part of the time so far.
const PATIENCE_DIVISOR: u32 = 4;

/// The longest jump for now, which is a power of two.
///
/// One long jump is the least work. But nobody sees a generation inside it, an interruption loses
/// all of it, and it may not fit in memory. So jumps double while they go well, and one that goes on
/// too long gives way to shorter ones, which find its results in the store.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) longest: u64,
    /// The time that all jumps have taken.
    spent: Duration,
}

impl Pace {
    /// A jump that is shorter than the pattern is wide must visit all of it, however short it is. So
    /// the first is about that long.
    pub(super) fn new(bounds: Option<Rect>) -> Self {
        let side = bounds.map_or(0, |bounds| bounds.width.max(bounds.height));
        Self {
            longest: side.next_power_of_two().max(256),
            spent: Duration::ZERO,
        }
    }

    pub(super) fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    /// How long a jump may take.
    pub(super) fn patience(&self) -> Duration {
        LEAST_PATIENCE.max(self.spent / PATIENCE_DIVISOR)
    }

    /// Takes note of a jump that ended without much need for collections.
    pub(super) fn note_success(&mut self, generations: u64, time: Duration) {
        if generations < self.longest || time > self.patience() / 2 {
            return;
        }
        let factor = if time < INSTANT { 8 } else { 2 };
        self.longest = self.longest.saturating_mul(factor).min(1 << 62);
    }

    /// Takes note of a jump that was given up.
    pub(super) fn note_failure(&mut self, generations: u64) {
        self.longest = (generations.next_power_of_two() / 4).max(1);
    }
}
