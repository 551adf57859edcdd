//! The processes between this one and its launcher.
//!
//! A launcher starts one process for each rank. That may be this one, or a script or a tool that
//! has started it, or an MPI program that calls it. All of these have the rank's variables, so the
//! nearest ancestor that began without them is the launcher.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use parlife_model::machine;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::family::RANK_VARIABLES;

/// How the file names of MPI libraries begin. A Python wheel's copy has a hash after a hyphen.
const MPI_PREFIXES: [&str; 4] = ["libmpi.", "libmpi_", "libmpi-", "libmpich"];

/// What they show about how this process came to run.
#[derive(Default)]
pub(crate) struct Ancestors {
    /// Whether another process stands between this one and the launcher.
    pub(crate) has_wrapper: bool,
    /// Whether one of them is an MPI program, and so is the rank itself.
    pub(crate) has_mpi_program: bool,
    /// Whether this is a Slurm batch script, which has the variables of whatever submitted it.
    pub(crate) is_batch_script: bool,
    /// The launcher's executable, if this user may see it.
    pub(crate) launcher: Option<PathBuf>,
}

impl Ancestors {
    pub(crate) fn find() -> Self {
        let own_id = Pid::from_u32(std::process::id());
        // A profiler may preload MPI into every process, and then having it means nothing.
        let is_preloaded = has_loaded_mpi(own_id);
        let mut ancestors = Self::default();
        let Ok(mut system) = System::new() else {
            return ancestors;
        };
        for id in machine::ancestors() {
            let Some(process) = look_up(&mut system, Pid::from_u32(id)) else {
                break;
            };
            // This includes the supposed launcher: with none, Open MPI sets the variables itself.
            ancestors.has_mpi_program |= !is_preloaded && has_loaded_mpi(process.pid());
            if !began_in_this_rank(process) {
                ancestors.launcher = process.exe().map(Path::to_owned);
                ancestors.is_batch_script = runs_a_batch_script(process);
                break;
            }
            ancestors.has_wrapper = true;
        }
        ancestors
    }
}

fn look_up(system: &mut System, id: Pid) -> Option<&Process> {
    let details = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_environ(UpdateKind::Always)
        .with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, details);
    system.process(id)
}

/// Whether a process started with the same rank's variables as this one.
fn began_in_this_rank(process: &Process) -> bool {
    RANK_VARIABLES.iter().all(|name| {
        let theirs = process
            .environ()
            .iter()
            .find_map(|entry| entry.to_str()?.strip_prefix(name)?.strip_prefix('='));
        theirs.map(OsStr::new) == env::var_os(name).as_deref()
    })
}

/// Slurm's daemon for a step calls itself `slurmstepd: [JOB.STEP]`.
fn runs_a_batch_script(process: &Process) -> bool {
    let title = process.cmd().first().and_then(|title| title.to_str());
    title.is_some_and(|title| title.starts_with("slurmstepd: ") && title.contains(".batch"))
}

/// Whether a process has an MPI library mapped. Only Linux tells.
fn has_loaded_mpi(id: Pid) -> bool {
    let maps = fs::read(format!("/proc/{id}/maps")).unwrap_or_default();
    String::from_utf8_lossy(&maps)
        .lines()
        .filter_map(|line| line.rsplit_once('/'))
        .any(|(_, file)| MPI_PREFIXES.iter().any(|name| file.starts_with(name)))
}
