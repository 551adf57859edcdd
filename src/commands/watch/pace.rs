//! Keeping a run to its speed, or to what the machine can do in a frame.

use std::fmt;
use std::time::{Duration, Instant};

/// The rate is an average over at least this long.
const RATE_WINDOW: Duration = Duration::from_millis(500);

/// The most generations a second, as a power of two.
#[derive(Clone, Copy)]
pub(super) struct Speed(u8);

impl Speed {
    pub(super) const FIRST: Self = Self(4);
    const GREATEST: u8 = 60;

    /// This speed, doubled so many times. A negative number halves it.
    pub(super) fn doubled(self, times: i8) -> Self {
        Self(self.0.saturating_add_signed(times).min(Self::GREATEST))
    }

    fn per_second(self) -> u64 {
        1 << self.0
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..10 => write!(f, "{}", self.per_second()),
            power => write!(f, "2^{power}"),
        }
    }
}

/// Decides how many generations each frame advances, and measures the rate that comes of it.
///
/// A frame's *step* is a power of two times the engine's stride. Whole strides let settled tiles
/// sleep, and HashLife gains most from taking the same step again and again.
pub(super) struct Pace {
    /// The generations that were due at `updated` and are not done.
    owed: f64,
    updated: Instant,
    /// The most strides in a step. It doubles or halves to fit the time that a frame has.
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

    /// The step that is due now.
    pub(super) fn take_due(&mut self, speed: Speed, stride: u64) -> u64 {
        let now = Instant::now();
        let accrued = speed.per_second() as f64 * (now - self.updated).as_secs_f64();
        self.owed = (self.owed + accrued).min(self.longest_step(stride) as f64);
        self.updated = now;

        let owed = self.owed as u64;
        let step = match (owed / stride).checked_ilog2() {
            Some(power) => stride << power,
            None => owed,
        };
        self.owed -= step as f64;
        step
    }

    /// Takes note of the generations that were done of the step. It was to take `budget` at most.
    pub(super) fn record(&mut self, generations: u64, stride: u64, budget: Duration) {
        if self.updated.elapsed() > budget {
            self.strides = (generations / stride / 2).max(1).next_power_of_two();
        } else if generations == self.longest_step(stride) {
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

    fn longest_step(&self, stride: u64) -> u64 {
        self.strides.saturating_mul(stride)
    }
}
