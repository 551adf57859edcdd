//! Deciding whether this process is a rank, and joining it to the others.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use libloading::Library;
use parlife_cluster::Communicator;

use crate::abi::{self, Abi};
use crate::ancestors::Ancestors;
use crate::error::Error;
use crate::family::Family;
#[cfg(unix)]
use crate::pmi::Socket;
use crate::variables::{LIBRARY_VARIABLE, TIMEOUT_VARIABLE};
use crate::watchdog;
use crate::world::World;

/// How long a process that a script has started waits for the other ranks, and how much longer for
/// each of them.
const TIMEOUT: Duration = Duration::from_secs(20);
const TIMEOUT_PER_RANK: Duration = Duration::from_millis(100);

/// How long the other ranks leave to rank 0 to report a failure and end the job.
const TIME_TO_REPORT: Duration = Duration::from_secs(3);

/// The program that started this process as one rank of several.
pub struct Launcher {
    family: &'static Family,
    rank: usize,
    /// Not every launcher tells.
    ranks: Option<usize>,
    ancestors: Ancestors,
    /// The user's choice of library.
    library: Option<PathBuf>,
}

impl Launcher {
    /// The launcher, if this process may be one of several ranks and MPI is not turned off.
    ///
    /// A process that has merely inherited a rank's variables has none: one that an MPI program
    /// started, that was typed into the shell of `srun --pty`, or whose batch script a rank
    /// submitted. This does not touch MPI.
    pub fn detect() -> Option<Self> {
        let family = recognise()?;
        let ranks = family.size_variable.and_then(number_in);
        let library = path_in(LIBRARY_VARIABLE);
        if ranks.is_some_and(|ranks| ranks <= 1) || library == Some("none".into()) {
            return None;
        }
        #[cfg(unix)]
        if family.is_slurm && was_typed_into_a_task() {
            return None;
        }
        let ancestors = Ancestors::find();
        if ancestors.has_mpi_program || ancestors.is_batch_script {
            return None;
        }
        Some(Self {
            family,
            rank: number_in(family.rank_variable).unwrap_or(0),
            ranks,
            ancestors,
            library,
        })
    }

    /// Starts MPI, which can be done once in a process. Dropping the communicator on this thread
    /// shuts it down.
    ///
    /// MPI ends the process on most faults of its own. So does this function, with status 2, if a
    /// script started the process and the other ranks do not come in time.
    pub fn connect(&self) -> Result<Box<dyn Communicator>, Error> {
        let launcher = self.family.name;
        #[cfg(unix)]
        if self
            .socket_descriptor()
            .is_some_and(|descriptor| Socket::find(descriptor).is_none())
        {
            return Err(Error::Disconnected { launcher });
        }
        let timeout = self.timeout()?;
        let (name, library) = self.load()?;
        let unusable = |cause| Error::Unusable {
            library: name.clone(),
            cause,
        };
        let abi = Abi::of(library).map_err(unusable)?;
        let (interface, world) = watchdog::watch(timeout, || match abi {
            Abi::OpenMpi(functions) => ("Open MPI", World::start(functions)),
            Abi::Mpich(functions) => ("MPICH family", World::start(functions)),
        });
        let world = world.map_err(unusable)?;
        match self.ranks {
            Some(launched) if launched != world.ranks() => Err(Error::Mismatch {
                launcher,
                launched,
                library: name,
                family: interface,
                seen: world.ranks(),
            }),
            None if self.rank >= world.ranks() => Err(unusable(format!(
                "it does not see the ranks of {launcher}, whose own library can be named in \
                 {LIBRARY_VARIABLE}"
            ))),
            _ => Ok(world),
        }
    }

    /// Ends a job in which [`Launcher::connect`] failed. The process should then exit with `status`.
    ///
    /// The ranks cannot confer, so all but rank 0 wait a little before they call `report`. If rank 0
    /// has the same trouble, most launchers have ended the job by then.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn give_up(&self, error: Error, status: u8, report: impl FnOnce(Error)) {
        if self.rank > 0 {
            thread::sleep(TIME_TO_REPORT);
        }
        report(error);
        #[cfg(unix)]
        if let Some(socket) = self.socket_descriptor().and_then(Socket::find) {
            socket.abort_job(status);
        }
    }

    #[cfg(unix)]
    fn socket_descriptor(&self) -> Option<usize> {
        number_in("PMI_FD").filter(|_| self.family.has_socket)
    }

    /// What the launcher started itself waits as any MPI program does. But a script may well start
    /// this program on some of its ranks only.
    fn timeout(&self) -> Result<Duration, Error> {
        if let Some(text) = env::var_os(TIMEOUT_VARIABLE).filter(|text| !text.is_empty()) {
            let seconds = text.to_string_lossy().parse::<NonZeroU64>();
            let seconds = seconds.map_err(|_| Error::BadTimeout)?;
            Ok(Duration::from_secs(seconds.get()))
        } else if self.ancestors.has_wrapper {
            let ranks = u32::try_from(self.ranks.unwrap_or(0)).unwrap_or(u32::MAX);
            Ok(TIMEOUT + TIMEOUT_PER_RANK * ranks)
        } else {
            Ok(Duration::MAX)
        }
    }

    /// The first library that can be loaded, with its name.
    fn load(&self) -> Result<(String, &'static Library), Error> {
        let mut causes = Vec::new();
        for name in self.candidates() {
            match abi::open(&name) {
                Ok(library) => return Ok((name.display().to_string(), library)),
                Err(cause) if causes.contains(&cause) => (),
                Err(cause) => causes.push(cause),
            }
        }
        Err(Error::NoLibrary {
            launcher: self.family.name,
            causes: causes.join("; "),
        })
    }

    /// The libraries to try, in order. One that merely has the right name may be of another version
    /// than the launcher, so the launcher's own comes before the library path.
    fn candidates(&self) -> Vec<PathBuf> {
        if let Some(library) = &self.library {
            return vec![library.clone()];
        }
        // Homebrew's folder is not on the library path.
        let homebrew = path_in("HOMEBREW_PREFIX").unwrap_or("/opt/homebrew".into());
        let mut candidates = self.libraries_in(self.own_folders());
        candidates.extend(self.family.libraries().map(PathBuf::from));
        candidates.extend(self.libraries_in(vec![homebrew.join("lib")]));
        candidates
    }

    /// Where the MPI that the launcher came with may keep its library.
    fn own_folders(&self) -> Vec<PathBuf> {
        if self.family.is_slurm {
            return Vec::new();
        }
        // Open MPI 5 says so, which matters where its launcher is installed apart from it.
        let mut folders = Vec::from_iter(path_in("OMPI_LIBDIR_LOC"));
        let executable = self.ancestors.launcher.as_deref();
        if let Some(prefix) = executable.and_then(|file| file.parent()?.parent()) {
            folders.extend(["lib", "lib64", "lib/release"].map(|folder| prefix.join(folder)));
        }
        folders
    }

    fn libraries_in(&self, folders: Vec<PathBuf>) -> Vec<PathBuf> {
        folders
            .iter()
            .flat_map(|folder| self.family.libraries().map(|name| folder.join(name)))
            .filter(|file| file.exists())
            .collect()
    }
}

/// Whether standard output may look like a terminal and not be one. Open MPI's launcher gives every
/// rank a pseudo-terminal, wherever its own output goes.
pub fn disguises_output() -> bool {
    recognise().is_some_and(|family| family.disguises_output)
}

/// Only `srun --pty` gives a task a terminal, and a shell at its prompt puts each command in a
/// process group of its own. `SLURM_PTY_PORT` would not do, since an `srun` typed there passes it on.
#[cfg(unix)]
fn was_typed_into_a_task() -> bool {
    let group = rustix::process::getpgrp().as_raw_pid() as usize;
    number_in("SLURM_TASK_PID") != Some(group) && std::fs::File::open("/dev/tty").is_ok()
}

fn recognise() -> Option<&'static Family> {
    Family::recognise(|variable| env::var_os(variable).is_some())
}

fn number_in(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

fn path_in(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable)?;
    (!value.is_empty()).then(|| value.into())
}
