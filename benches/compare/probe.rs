//! Taking one figure from one run of a program.

use std::cell::Cell;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::runner::Runner;

/// What one run has shown.
pub(crate) struct Measurement {
    /// In seconds, bytes, or things a second. The row's [`Unit`](crate::row::Unit) scales it.
    pub(crate) figure: f64,
    /// What it computed, such as a population, if the row's other side computes the same.
    pub(crate) answer: Option<String>,
}

impl Measurement {
    /// A figure with no answer to compare.
    pub(crate) fn unchecked(figure: f64) -> Self {
        Self {
            figure,
            answer: None,
        }
    }

    /// Fails if both runs have an answer, and it is not the same.
    pub(crate) fn check_agrees_with(&self, other: &Self) -> Result<()> {
        if let (Some(one), Some(other)) = (&self.answer, &other.answer) {
            ensure!(
                one == other,
                "the answers differ: {one:.60} against {other:.60}"
            );
        }
        Ok(())
    }
}

/// One side of a row: it runs a program once, in the row's folder, whenever it is asked to.
pub(crate) struct Probe(Box<Measure>);

type Measure = dyn Fn(&Runner) -> Result<Measurement>;

impl Probe {
    pub(crate) fn new(measure: impl Fn(&Runner) -> Result<Measurement> + 'static) -> Self {
        Self(Box::new(measure))
    }

    pub(crate) fn measure(&self, runner: &Runner) -> Result<Measurement> {
        (self.0)(runner)
    }

    /// Leaves its answer out of the comparison, because the other side computes something else.
    pub(crate) fn unchecked(self) -> Self {
        Self::new(move |runner| Ok(Measurement::unchecked(self.measure(runner)?.figure)))
    }

    /// Runs `check` once, before the first measurement.
    pub(crate) fn checked_by(self, check: impl Fn(&Runner) -> Result<()> + 'static) -> Self {
        let is_checked = Cell::new(false);
        Self::new(move |runner| {
            if !is_checked.get() {
                check(runner)?;
                is_checked.set(true);
            }
            self.measure(runner)
        })
    }
}

/// The seconds that a whole process takes, for a command that prints no answer.
pub(crate) fn wall_time(line: impl Into<String>) -> Probe {
    let line = line.into();
    Probe::new(move |runner| Ok(Measurement::unchecked(runner.run(&line)?.seconds)))
}

/// The seconds that a whole process takes. `answer` finds its answer in its output.
pub(crate) fn wall_time_and(answer: fn(&str) -> Option<String>, line: impl Into<String>) -> Probe {
    let line = line.into();
    Probe::new(move |runner| {
        let finished = runner.run(&line)?;
        let answer = answer(&finished.output).with_context(|| format!("`{line}` has no answer"))?;
        Ok(Measurement {
            figure: finished.seconds,
            answer: Some(answer),
        })
    })
}

/// A figure from the report of a `parlife run`. The answer is the population.
pub(crate) fn from_report(
    figure: impl Fn(&Value) -> Option<f64> + 'static,
    line: impl Into<String>,
) -> Probe {
    let line = format!("{} --report report.json", line.into());
    Probe::new(move |runner| {
        runner.run(&line)?;
        let report = last_report()?;
        Ok(Measurement {
            figure: figure(&report).context("the report lacks a figure")?,
            answer: Some(report["population"].to_string()),
        })
    })
}

/// The cell updates a second of a `parlife run`, while it advances.
pub(crate) fn update_rate(line: impl Into<String>) -> Probe {
    from_report(|report| report["cell_updates_per_second"].as_f64(), line)
}

/// The seconds that a `parlife run` spends on advancing.
pub(crate) fn compute_time(line: impl Into<String>) -> Probe {
    from_report(|report| report["seconds"]["compute"].as_f64(), line)
}

/// The report that the row's latest [`from_report`] probe has left.
pub(crate) fn last_report() -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read("report.json")?)?)
}

/// The population in parlife's summary.
pub(crate) fn population(summary: &str) -> Option<String> {
    let mut lines = summary.lines();
    let population = lines.find_map(|line| line.strip_suffix(" cells alive at end"))?;
    Some(population.into())
}

/// The word after the last `label` in a program's output.
pub(crate) fn word_after<'a>(label: &str, output: &'a str) -> Option<&'a str> {
    let (_, rest) = output.rsplit_once(label)?;
    rest.split_whitespace().next()
}

/// The number after the last `label` in a program's output.
pub(crate) fn number_after(label: &str, output: &str) -> Result<f64> {
    let word = word_after(label, output).with_context(|| format!("no `{label}` was printed"))?;
    Ok(word.parse()?)
}
