//! Choosing threads, memory and an instruction set, as the command does.

use std::env;
use std::num::NonZeroUsize;

use parlife_cluster::Cluster;
use parlife_model::{Result, Settings};
use parlife_simd::Isa;

use crate::parse;

/// What a user has said about the machine. The environment and the machine itself decide the rest.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::{MachineOptions, parse};
///
/// let options = MachineOptions { max_memory: Some(parse::memory("2GiB")?), ..Default::default() };
/// assert_eq!(options.settings(&Cluster::solo())?.max_memory, 2 << 30);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct MachineOptions {
    /// The most threads. The default is `OMP_NUM_THREADS`, or else this rank's share of the cores.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes for cells. The default is this rank's share of what is available.
    pub max_memory: Option<u64>,
    /// The instruction set. The default is `PARLIFE_ISA`, or else the fastest.
    pub isa: Option<Isa>,
}

impl MachineOptions {
    /// The settings of this rank. Collective.
    pub fn settings(self, cluster: &Cluster) -> Result<Settings> {
        let default = cluster.settings();
        let threads = or_variable(self.threads, "OMP_NUM_THREADS", openmp_threads)?;
        let isa = or_variable(self.isa, "PARLIFE_ISA", parse::isa)?;
        Ok(Settings {
            threads: threads.unwrap_or(default.threads),
            isa: isa.unwrap_or(default.isa),
            max_memory: self.max_memory.unwrap_or(default.max_memory),
            ..default
        })
    }
}

/// The value that was given, or else that of an environment variable that is not blank.
fn or_variable<T>(given: Option<T>, name: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let value = env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    let text = value.trim();
    if given.is_some() || text.is_empty() {
        return Ok(given);
    }
    match parse(text) {
        Ok(value) => Ok(Some(value)),
        Err(error) => Err(error.context(format!("{name}={text}"))),
    }
}

/// OpenMP takes a list with one number for each level of nesting. The first is the outermost.
fn openmp_threads(text: &str) -> Result<NonZeroUsize> {
    match text.split_once(',') {
        Some((outermost, _)) => parse::threads(outermost),
        None => parse::threads(text),
    }
}
