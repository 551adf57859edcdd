//! The instruments for long runs, on one thread.

use anyhow::Context;

use crate::peers::lifealg::avx23;
use crate::probe::{Measurement, Probe, compute_time, last_report, update_rate};
use crate::row::{GIGA_UPDATES, Group, MILLISECONDS, Row, seed, soup};

pub(super) const GROUP: Group = Group {
    name: "long",
    needs: None,
    rows,
};

/// The column of an ensemble's table that has the transient, counted from 0.
const TRANSIENT_COLUMN: usize = 6;

fn rows() -> Vec<Row> {
    vec![
        series(1),
        series(100),
        settling(512),
        settling(4096),
        ensemble(64, 20_000),
        ensemble(256, 500),
    ]
}

fn series(every: u64) -> Row {
    let work = format!("8192×8192 soup, `--series --every {every}`");
    let job = format!("parlife run {} -g 600 -t 1", soup(8192, 8192));
    let ours = update_rate(format!("{job} --series series.csv --every {every}"));
    Row::new(work, GIGA_UPDATES, ours).relative_to("no series", update_rate(job))
}

fn settling(side: u64) -> Row {
    let work = format!("{side}×{side} soup, `--until-settled`");
    let job = format!("parlife run {} -t 1", soup(side, side));
    let ours = compute_time(format!("{job} -g 1e9 --until-settled"));
    // It takes its length from the report that the other side has just left.
    let plain_run = Probe::new(move |runner| {
        let report = last_report()?;
        let count = |name| report[name].as_u64().context("it did not settle");
        let generations = count("transient")? + count("period")?;
        compute_time(format!("{job} -g {generations}")).measure(runner)
    });
    Row::new(work, MILLISECONDS, ours).relative_to("a run to transient + period", plain_run)
}

/// The whole process's cell updates a second, counting each run only up to its transient.
fn ensemble(side: u64, runs: u64) -> Row {
    let seeds = format!("{}..{}", seed(), seed() + runs - 1);
    let job = format!("parlife ensemble --size {side} --soup 0.37 --seeds {seeds} -g 1e6 -t 1");
    let ours = Probe::new(move |runner| {
        let finished = runner.run(&job)?;
        let generations: u64 = finished.output.lines().filter_map(transient).sum();
        let updates = (side * side * generations) as f64;
        Ok(Measurement::unchecked(updates / finished.seconds))
    });
    let work = format!("Ensemble of {side}×{side} tori");
    let theirs = avx23(256, 256, 200_000, 1);
    Row::new(work, GIGA_UPDATES, ours).against("lifealg `avx23`, 256×256", theirs)
}

fn transient(line: &str) -> Option<u64> {
    line.split(',').nth(TRANSIENT_COLUMN)?.parse().ok()
}
