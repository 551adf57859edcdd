//! Probes of other programs, a file for each. `docs/benchmarks.md` says what must be on `PATH`.

pub(crate) mod apgluxe;
pub(crate) mod fast_game_of_life;
pub(crate) mod gol_engines;
pub(crate) mod golly;
pub(crate) mod lifealg;
pub(crate) mod lifelib;
