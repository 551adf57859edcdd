//! Keeping a run to its speed, or to what the machine can do in a frame.

use std::time::{Duration, Instant};

/// The rate is an average over at least this long.
const RATE_WINDOW: Duration = Duration::from_millis(500);

/// Decides how many generations each frame advances, and measures the rate that comes of it.
pub(super) struct Pace {
    /// The generations that were due at `updated` and are not done.
    owed: f64,
    updated: Instant,
    /// The most strides in a frame. It doubles or halves to fit the time that a frame has.
    strides: u64,
    /// When the rate began to be measured.
    window_start: Instant,
    /// The generations since then.
    window_generations: u64,
    rate: Option<f64>,
}

impl Pace {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            owed: 0.0,
            updated: now,
            strides: 1,
            window_start: now,
            window_generations: 0,
            rate: None,
        }
    }

    /// The generations that are due now, at `speed` generations a second.
    pub(super) fn take_due(&mut self, speed: f64, stride: u64) -> u64 {
        let now = Instant::now();
        let accrued = speed * (now - self.updated).as_secs_f64();
        self.owed = (self.owed + accrued).min(self.most(stride) as f64);
        self.updated = now;

        let mut generations = self.owed as u64;
        // Whole strides let settled parts of the grid sleep.
        if generations >= stride {
            generations -= generations % stride;
        }
        self.owed -= generations as f64;
        generations
    }

    /// Takes note that the generations which were due are done. They were to take `budget` at most.
    pub(super) fn record(&mut self, generations: u64, stride: u64, budget: Duration) {
        if self.updated.elapsed() > budget {
            self.strides = self.strides.div_ceil(2);
        } else if generations == self.most(stride) {
            self.strides = self.strides.saturating_mul(2);
        }

        self.window_generations += generations;
        let elapsed = self.window_start.elapsed();
        if generations > 0 && elapsed >= RATE_WINDOW {
            self.rate = Some(self.window_generations as f64 / elapsed.as_secs_f64());
            self.window_start = Instant::now();
            self.window_generations = 0;
        }
    }

    /// In generations a second, once it has been measured.
    pub(super) fn rate(&self) -> Option<f64> {
        self.rate
    }

    fn most(&self, stride: u64) -> u64 {
        self.strides.saturating_mul(stride)
    }
}
