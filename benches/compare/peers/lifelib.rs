//! `lifelib-hashlife`, which drives lifelib's HashLife.

use crate::probe::{Probe, wall_time};

/// The seconds that the whole process takes to advance a macrocell file. lifelib knows populations
/// only modulo a prime, so there is no answer to compare.
pub(crate) fn hashlife(file: &str, generations: u64) -> Probe {
    wall_time(format!("lifelib-hashlife {file} {generations}"))
}
