//! parlife beside another build of itself, to find what a change has made slower.
//!
//! The builds run in pairs, and the table has the median of the pairs' ratios. A machine's speed
//! drifts over seconds, which spoils a ratio of medians but hardly moves that of two neighbours.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::statistics::{median, quantile};
use crate::probe::Measurement;
use crate::row::{MILLISECONDS, Row};
use crate::runner::{NotInstalled, Runner};

pub(crate) const HEADER: &str = "\
| Work | This build | Baseline | Cost | Middle half | CPU time | Baseline's | CPU cost |
|---|--:|--:|--:|--:|--:|--:|--:|";

/// A cost more than this far above the baseline's is shown in bold.
const TOLERANCE: f64 = 0.03;

/// Short rows get more rounds, until they have taken this long.
const SHORTEST_TIME: Duration = Duration::from_secs(2);

/// The row's line of the table. It needs no peer, since only parlife's side of the row is run.
pub(crate) fn measure(
    row: &Row,
    current: &Runner,
    baseline: &Runner,
    rounds: usize,
) -> Result<String> {
    // These first runs also warm the caches, and are not counted.
    match row.ours.measure(current) {
        Err(error) if error.is::<NotInstalled>() => return Ok(gap(row, "not installed", "")),
        outcome => outcome?,
    };
    if let Err(error) = row.ours.measure(baseline) {
        eprintln!("The baseline cannot run {error}");
        return Ok(gap(row, "", "failed"));
    }

    let mut pairs = Vec::new();
    let start = Instant::now();
    while pairs.len() < rounds || start.elapsed() < SHORTEST_TIME {
        // The second of two runs may find the machine in another state, so each has its turn first.
        let pair = if pairs.len() % 2 == 0 {
            Pair {
                current: Run::of(row, current)?,
                baseline: Run::of(row, baseline)?,
            }
        } else {
            Pair {
                baseline: Run::of(row, baseline)?,
                current: Run::of(row, current)?,
            }
        };
        let Pair { current, baseline } = &pair;
        current.shown.check_agrees_with(&baseline.shown)?;
        pairs.push(pair);
    }
    Ok(line(row, &pairs))
}

struct Pair {
    current: Run,
    baseline: Run,
}

struct Run {
    shown: Measurement,
    /// The user and system time of the whole process. Other programs disturb it less than they do
    /// the clock, but it does not show threads that sleep while they wait for each other.
    cpu_seconds: f64,
}

impl Run {
    fn of(row: &Row, runner: &Runner) -> Result<Self> {
        let before = cpu_seconds_of_children()?;
        let shown = row.ours.measure(runner)?;
        let cpu_seconds = cpu_seconds_of_children()? - before;
        Ok(Self { shown, cpu_seconds })
    }
}

#[cfg(unix)]
fn cpu_seconds_of_children() -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let total = usage.user_time() + usage.system_time();
    Ok(total.num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
fn cpu_seconds_of_children() -> Result<f64> {
    Ok(f64::NAN)
}

fn line(row: &Row, pairs: &[Pair]) -> String {
    let median_of = |value: fn(&Pair) -> f64| median(pairs.iter().map(value));
    let costs = pairs.iter().map(|Pair { current, baseline }| {
        row.unit
            .advantage(baseline.shown.figure, current.shown.figure)
    });
    let lower_quartile = percentage(quantile(0.25, costs.clone()));
    let upper_quartile = percentage(quantile(0.75, costs.clone()));
    let cpu_cost = median_of(|pair| pair.current.cpu_seconds / pair.baseline.cpu_seconds);
    let columns = [
        row.work.clone(),
        row.unit.show(median_of(|pair| pair.current.shown.figure)),
        row.unit.show(median_of(|pair| pair.baseline.shown.figure)),
        judged(median(costs)),
        format!("{lower_quartile} to {upper_quartile}"),
        MILLISECONDS.show(median_of(|pair| pair.current.cpu_seconds)),
        MILLISECONDS.show(median_of(|pair| pair.baseline.cpu_seconds)),
        judged(cpu_cost),
    ];
    format!("| {} |", columns.join(" | "))
}

/// The line of a row that could not be measured.
fn gap(row: &Row, current: &str, baseline: &str) -> String {
    format!("| {} | {current} | {baseline} |  |  |  |  |  |", row.work)
}

fn percentage(ratio: f64) -> String {
    format!("{:+.1}%", 100.0 * (ratio - 1.0))
}

fn judged(ratio: f64) -> String {
    if ratio > 1.0 + TOLERANCE {
        format!("**{}**", percentage(ratio))
    } else {
        percentage(ratio)
    }
}
