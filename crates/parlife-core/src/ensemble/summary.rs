//! Means and their standard errors.

use super::outcome::{Conditions, Outcome};

/// The statistics of runs that differ only in their seeds.
///
/// ```
/// use parlife_core::ensemble::{Conditions, Fate, Outcome, Summary};
/// use parlife_core::{Cycle, Rule};
///
/// let conditions = Conditions { rule: Rule::LIFE, size: (10, 10), density: 0.5 };
/// let mut summary = Summary::new(conditions);
/// for (seed, transient) in [(1, Some(10)), (2, Some(30)), (3, None)] {
///     let cycle = transient.map(|transient| Cycle { transient, period: 1 });
///     summary.add(&Outcome { conditions, seed, fate: Fate { cycle, population: 4 } });
/// }
/// assert_eq!((summary.runs, summary.unsettled), (3, 1));
/// assert_eq!(summary.transient.value(), Some(20.0));
/// assert_eq!(summary.transient.standard_error(), Some(10.0));
/// assert_eq!(summary.density.value(), Some(0.04));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// What the runs have in common.
    pub conditions: Conditions,
    /// All the runs.
    pub runs: u64,
    /// The runs that did not settle, which the means leave out.
    pub unsettled: u64,
    /// The share of live cells at the end of the transient.
    pub density: Mean,
    /// The transient.
    pub transient: Mean,
}

impl Summary {
    /// The summary of no runs.
    pub fn new(conditions: Conditions) -> Self {
        Self {
            conditions,
            runs: 0,
            unsettled: 0,
            density: Mean::default(),
            transient: Mean::default(),
        }
    }

    /// Takes in a run.
    pub fn add(&mut self, outcome: &Outcome) {
        let Outcome {
            conditions, fate, ..
        } = outcome;
        self.runs += 1;
        let Some(cycle) = fate.cycle else {
            self.unsettled += 1;
            return;
        };
        let (width, height) = conditions.size;
        let cells = width as f64 * height as f64;
        self.density.add(fate.population as f64 / cells);
        self.transient.add(cycle.transient as f64);
    }
}

/// The mean of some samples, kept by Welford's method, which loses no digits to cancellation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    samples: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Mean {
    fn add(&mut self, sample: f64) {
        let deviation = sample - self.mean;
        self.samples += 1.0;
        self.mean += deviation / self.samples;
        self.squared_deviations += deviation * (sample - self.mean);
    }

    /// The mean, if there is a sample.
    pub fn value(self) -> Option<f64> {
        (self.samples > 0.0).then_some(self.mean)
    }

    /// The samples' standard deviation over the root of their number, if there are two.
    pub fn standard_error(self) -> Option<f64> {
        if self.samples < 2.0 {
            return None;
        }
        let variance = self.squared_deviations / (self.samples - 1.0);
        Some((variance / self.samples).sqrt())
    }
}
