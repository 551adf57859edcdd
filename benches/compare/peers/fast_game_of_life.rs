//! `fast-game-of-life`, which drives that project's CUDA kernel.

use anyhow::{Result, ensure};

use crate::probe::{Measurement, Probe, number_after, population, word_after};
use crate::runner::Runner;

/// Its cell updates a second, on a soup of its own.
pub(crate) fn update_rate(width: u64, height: u64, generations: u64) -> Probe {
    let line = format!("fast-game-of-life {generations} {width} {height}");
    let rate = Probe::new(move |runner| {
        let output = runner.run(&line)?.output;
        Ok(Measurement::unchecked(number_after("rate", &output)?))
    });
    rate.checked_by(check)
}

/// Fails unless it computes what parlife does.
fn check(runner: &Runner) -> Result<()> {
    // Its dead border lies at multiples of 32 columns and 480 rows.
    runner.run("parlife convert --soup 0.4 --size 640x960 -o check.pbm")?;
    let theirs = runner.run("fast-game-of-life 100 check.pbm")?;
    let ours = runner.run("parlife run check.pbm --edges dead -g 100 --to summary")?;
    ensure!(
        word_after("population", &theirs.output) == population(&ours.output).as_deref(),
        "fast-game-of-life's population differs"
    );
    Ok(())
}
