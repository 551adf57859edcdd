//! `gol_engines_cli`, the command of gol_engines.

use crate::probe::{Measurement, Probe, number_after};

/// The seconds that its HashLife takes for 2^`power` generations on one thread, by its own clock.
/// That leaves out clearing its table and reading the pattern.
pub(crate) fn update(file: &str, power: u32) -> Probe {
    let options = format!("--engine hashlife-st --mem-limit-gib 1 --gens-log2 {power}");
    let line = format!("gol_engines_cli update {file} {options} --output end.mc");
    Probe::new(move |runner| {
        let seconds = number_after("generations in", &runner.run(&line)?.output)?;
        Ok(Measurement::unchecked(seconds))
    })
}
