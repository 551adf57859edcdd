//! parlife beside what each row sets it against.

use anyhow::Result;

use super::statistics::median;
use crate::probe::{Measurement, Probe};
use crate::row::{Row, rounded};
use crate::runner::{NotInstalled, Runner};

pub(crate) const HEADER: &str = "\
| Work | parlife | Against | Its figure | Ratio |
|---|--:|---|--:|--:|";

/// The row's line of the table. Its sides take turns, so that both meet the same noise.
pub(crate) fn measure(row: &Row, runner: &Runner, rounds: usize) -> Result<String> {
    let mut our_figures = Vec::new();
    let mut their_figures = Vec::new();
    for _ in 0..rounds {
        let ours = measure_if_installed(&row.ours, runner)?;
        let theirs = match &row.against {
            Some((_, probe)) => measure_if_installed(probe, runner)?,
            None => None,
        };
        if let (Some(ours), Some(theirs)) = (&ours, &theirs) {
            ours.check_agrees_with(theirs)?;
        }
        our_figures.extend(ours.map(|run| run.figure));
        their_figures.extend(theirs.map(|run| run.figure));
    }
    let [ours, theirs] =
        [our_figures, their_figures].map(|figures| (!figures.is_empty()).then(|| median(figures)));
    Ok(line(row, ours, theirs))
}

fn measure_if_installed(probe: &Probe, runner: &Runner) -> Result<Option<Measurement>> {
    match probe.measure(runner) {
        Err(error) if error.is::<NotInstalled>() => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn line(row: &Row, ours: Option<f64>, theirs: Option<f64>) -> String {
    let show = |figure| match figure {
        Some(figure) => row.unit.show(figure),
        None => "not installed".into(),
    };
    let start = format!("| {} | {} |", row.work, show(ours));
    let Some((name, _)) = row.against else {
        return format!("{start}  |  |  |");
    };
    let ratio = match ours.zip(theirs) {
        Some((ours, theirs)) => rounded(row.unit.advantage(ours, theirs)) + "×",
        None => String::new(),
    };
    format!("{start} {name} | {} | {ratio} |", show(theirs))
}
