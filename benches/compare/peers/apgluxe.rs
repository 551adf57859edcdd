//! `apgluxe-haul`, which takes a census with apgluxe's searcher and contacts no server.

use crate::probe::{Measurement, Probe};

/// The soups a second of a whole process, for the first so many of a root.
pub(crate) fn haul(root: u64, soups: u64) -> Probe {
    let line = format!("apgluxe-haul {root} 0 {}", soups - 1);
    Probe::new(move |runner| {
        let seconds = runner.run(&line)?.seconds;
        Ok(Measurement::unchecked(soups as f64 / seconds))
    })
}
