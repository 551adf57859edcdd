//! `bgolly`, which is Golly without its window, and Golly's collection of patterns.

use std::env;
use std::path::PathBuf;

use crate::probe::{Probe, wall_time, wall_time_and, word_after};

/// Where the collection has a pattern, if it is installed.
pub(crate) fn pattern(path: &str) -> Option<PathBuf> {
    let folder = env::var_os("GOLLY_PATTERNS").unwrap_or("/usr/share/golly/Patterns".into());
    PathBuf::from(folder).join(path).canonicalize().ok()
}

/// The seconds that the whole process takes to advance a pattern in one step.
pub(crate) fn advance(algorithm: &str, file: &str, generations: u64) -> Probe {
    let line = format!("bgolly -a {algorithm} -m {generations} -i {generations} {file}");
    wall_time_and(last_population, line)
}

/// The same, less the seconds that it takes only to read the pattern.
pub(crate) fn advance_after_reading(algorithm: &str, file: &str, generations: u64) -> Probe {
    let reading = wall_time(format!("bgolly -a {algorithm} -m 0 {file}"));
    let whole = advance(algorithm, file, generations);
    Probe::new(move |runner| {
        let mut measurement = whole.measure(runner)?;
        measurement.figure -= reading.measure(runner)?.figure;
        Ok(measurement)
    })
}

fn last_population(output: &str) -> Option<String> {
    Some(word_after(": ", output)?.replace(',', ""))
}
