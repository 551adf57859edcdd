//! The table of means that follows an ensemble.

use std::fmt;

use super::outcome::{Conditions, Outcome};
use super::summary::{Mean, Summary};

const HEADINGS: [&str; 7] = [
    "rule",
    "size",
    "soup",
    "runs",
    "unsettled",
    "final density",
    "transient",
];

/// A [`Summary`] for each combination of a rule, a size and a density. It displays as a table.
#[derive(Clone, Debug, Default)]
pub struct Means {
    /// The seed with which each combination begins.
    first_seed: Option<u64>,
    summaries: Vec<Summary>,
}

impl Means {
    /// Takes in the next run of an ensemble. They must come in order, from its first.
    pub fn add(&mut self, outcome: &Outcome) {
        let first_seed = *self.first_seed.get_or_insert(outcome.seed);
        if outcome.seed == first_seed {
            self.summaries.push(Summary::new(outcome.conditions));
        }
        if let Some(summary) = self.summaries.last_mut() {
            summary.add(outcome);
        }
    }

    /// The summaries, in the order of the runs.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// The number of runs that have been taken in.
    pub fn runs(&self) -> u64 {
        self.summaries.iter().map(|summary| summary.runs).sum()
    }
}

impl fmt::Display for Means {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![HEADINGS.map(String::from)];
        lines.extend(self.summaries.iter().map(fields));
        let mut widths = [0; HEADINGS.len()];
        for line in &lines {
            for (width, field) in widths.iter_mut().zip(line) {
                *width = field.chars().count().max(*width);
            }
        }
        for line in &lines {
            let mut text = String::new();
            for (field, width) in line.iter().zip(widths) {
                text += &format!("{field:width$}  ");
            }
            writeln!(f, "{}", text.trim_end())?;
        }
        Ok(())
    }
}

fn fields(summary: &Summary) -> [String; HEADINGS.len()] {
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
