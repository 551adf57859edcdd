//! The `parlife` command, from the outside.

mod check;
#[cfg(unix)]
mod checkpoints;
mod ensemble;
mod errors;
#[cfg(unix)]
mod files;
mod folder;
mod formats;
#[cfg(target_os = "linux")]
mod gpu_driver;
mod jobs;
mod long_runs;
mod objects;
mod pictures;
#[cfg(unix)]
mod requeued;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod stopped_ensembles;
#[cfg(unix)]
mod terminal;
mod trees;
