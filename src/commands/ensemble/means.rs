//! The table of means that follows an ensemble.

use std::io::{self, Write};

use parlife_core::ensemble::{Conditions, Mean, Outcome, Summary};

const HEADINGS: [&str; 7] = [
    "rule",
    "size",
    "soup",
    "runs",
    "unsettled",
    "final density",
    "transient",
];

/// A summary for each combination of a rule, a size and a density.
pub(super) struct Means {
    first_seed: u64,
    summaries: Vec<Summary>,
}

impl Means {
    pub(super) fn new(first_seed: u64) -> Self {
        Self {
            first_seed,
            summaries: Vec::new(),
        }
    }

    /// Takes in the next run.
    pub(super) fn add(&mut self, outcome: &Outcome) {
        if outcome.seed == self.first_seed {
            self.summaries.push(Summary::new(outcome.conditions));
        }
        if let Some(summary) = self.summaries.last_mut() {
            summary.add(outcome);
        }
    }

    pub(super) fn runs(&self) -> u64 {
        self.summaries.iter().map(|summary| summary.runs).sum()
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines: Vec<_> = [HEADINGS.map(String::from)]
            .into_iter()
            .chain(self.summaries.iter().map(cells))
            .collect();
        let width = |column: usize| {
            lines
                .iter()
                .map(|line| line[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: [_; HEADINGS.len()] = std::array::from_fn(width);
        lines.iter().try_for_each(|line| {
            let padded: Vec<_> = line
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell:width$}"))
                .collect();
            writeln!(out, "{}", padded.join("  ").trim_end())
        })
    }
}

fn cells(summary: &Summary) -> [String; HEADINGS.len()] {
    let Conditions {
        rule,
        size: (width, height),
        density,
    } = summary.conditions;
    let estimate = |mean: Mean| with_error(mean.value(), mean.standard_error());
    [
        rule.to_string(),
        format!("{width}x{height}"),
        density.to_string(),
        summary.runs.to_string(),
        summary.unsettled.to_string(),
        estimate(summary.density),
        estimate(summary.transient),
    ]
}

/// Both numbers, to the second significant digit of the error.
fn with_error(mean: Option<f64>, error: Option<f64>) -> String {
    match (mean, error) {
        (None, _) => "-".into(),
        (Some(mean), None) => mean.to_string(),
        (Some(mean), Some(0.0)) => format!("{mean} ± 0"),
        (Some(mean), Some(error)) => {
            let decimals = (1.0 - error.log10().floor()).max(0.0) as usize;
            format!("{mean:.decimals$} ± {error:.decimals$}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_is_as_precise_as_its_error() {
        assert_eq!(
            with_error(Some(0.028_712_34), Some(0.000_043_6)),
            "0.028712 ± 0.000044"
        );
        assert_eq!(with_error(Some(1248.26), Some(9.14)), "1248.3 ± 9.1");
        assert_eq!(with_error(Some(11_248.6), Some(340.2)), "11249 ± 340");
        assert_eq!(with_error(Some(0.25), Some(0.0)), "0.25 ± 0");
        assert_eq!(with_error(Some(17.0), None), "17");
        assert_eq!(with_error(None, None), "-");
    }
}
