//! parlife beside what each row sets it against.

use anyhow::Result;

use super::statistics::median;
use crate::probe::{Measurement, Probe};
use crate::row::{Comparison, Row, Unit, rounded};
use crate::runner::{NotInstalled, Runner};

pub(crate) const HEADER: &str = "\
| Work | parlife | Against | Its figure | Ratio |
|---|--:|---|--:|--:|";

/// The row's lines of the table. Its sides take turns, so that all meet the same noise.
pub(crate) fn measure(row: &Row, runner: &Runner, rounds: usize) -> Result<String> {
    let mut our_runs = Vec::new();
    let mut their_runs: Vec<Vec<_>> = row.comparisons.iter().map(|_| Vec::new()).collect();
    for _ in 0..rounds {
        let ours = measure_if_installed(&row.ours, runner)?;
        for (comparison, runs) in row.comparisons.iter().zip(&mut their_runs) {
            let theirs = measure_if_installed(&comparison.probe, runner)?;
            if let (Some(ours), Some(theirs)) = (&ours, &theirs) {
                ours.check_agrees_with(theirs)?;
            }
            runs.extend(theirs);
        }
        our_runs.extend(ours);
    }

    let ours = median_figure(&our_runs);
    let mut lines = Vec::new();
    for (comparison, runs) in row.comparisons.iter().zip(&their_runs) {
        lines.push(compared(row.unit, ours, comparison, median_figure(runs)));
    }
    if lines.is_empty() {
        lines.push(" |  |  |".into());
    }
    // Further comparisons leave the first two columns empty.
    let lines = lines.join("\n|  |  | ");
    Ok(format!(
        "| {} | {} | {lines}",
        row.work,
        show(row.unit, ours)
    ))
}

fn measure_if_installed(probe: &Probe, runner: &Runner) -> Result<Option<Measurement>> {
    match probe.measure(runner) {
        Err(error) if error.is::<NotInstalled>() => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn median_figure(runs: &[Measurement]) -> Option<f64> {
    (!runs.is_empty()).then(|| median(runs.iter().map(|run| run.figure)))
}

/// The last three columns.
fn compared(unit: Unit, ours: Option<f64>, comparison: &Comparison, theirs: Option<f64>) -> String {
    let figure = if comparison.is_peer {
        show(unit, theirs)
    } else {
        String::new()
    };
    let ratio = match ours.zip(theirs) {
        Some((ours, theirs)) => rounded(unit.advantage(ours, theirs)) + "×",
        None => String::new(),
    };
    format!("{} | {figure} | {ratio} |", comparison.name)
}

fn show(unit: Unit, figure: Option<f64>) -> String {
    match figure {
        Some(figure) => unit.show(figure),
        None => "not installed".into(),
    }
}
