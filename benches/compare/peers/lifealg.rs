//! `lifealgo`, which drives lifealg's own engines and lifelib's tile engine.

use anyhow::{Result, ensure};

use crate::probe::{Measurement, Probe, number_after, population, word_after};
use crate::runner::Runner;

const POPULATION: &str = "Final pop is";

/// The cell updates a second of the `avx23` engine, on a soup of its own.
pub(crate) fn avx23(width: u64, height: u64, generations: u64, threads: u64) -> Probe {
    // Its threads give right cells only one generation at a time.
    let increment = if threads == 1 { generations } else { 1 };
    let engine = format!("-t {threads} -i {increment} -m {generations} avx23");
    let line = format!("lifealgo -r -w {width} -h {height} {engine}");
    let rate = Probe::new(move |runner| {
        let output = runner.run(&line)?.output;
        Ok(Measurement::unchecked(number_after("cgps", &output)?))
    });
    rate.checked_by(move |runner| check(runner, &engine, generations))
}

/// Fails unless an engine computes what parlife does.
fn check(runner: &Runner, engine: &str, generations: u64) -> Result<()> {
    // Its first and last rows are the dead border, and its width is a multiple of 256.
    runner.run("parlife convert --soup 0.4 --size 512x77 --edges dead -o check.rle")?;
    let theirs = runner.run(&format!("lifealgo -f check.rle -w 512 -h 79 {engine}"))?;
    let ours = runner.run(&format!(
        "parlife run check.rle -g {generations} --to summary"
    ))?;
    ensure!(
        word_after(POPULATION, &theirs.output) == population(&ours.output).as_deref(),
        "lifealg's population differs"
    );
    Ok(())
}

/// The seconds that lifelib's tile engine takes to advance a pattern.
pub(crate) fn lifelib_tiles(file: &str, generations: u64) -> Probe {
    let line =
        format!("lifealgo -f {file} -w 65536 -h 65536 -i {generations} -m {generations} ulifelib");
    Probe::new(move |runner| {
        let output = runner.run(&line)?.output;
        Ok(Measurement {
            figure: number_after("time", &output)?,
            answer: word_after(POPULATION, &output).map(String::from),
        })
    })
}
