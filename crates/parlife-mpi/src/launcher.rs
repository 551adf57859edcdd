//! Recognising the program that started this process, and finding its library.

use std::time::Duration;
use std::{env, thread};

use libloading::Library;
use parlife_core::cluster::Communicator;

use crate::abi::{self, Abi};
use crate::world::World;
use crate::{Error, LIBRARY_VARIABLE};

/// A family of launchers: the variables that it sets, and the libraries that may go with it.
struct Kind {
    name: &'static str,
    ranks: &'static str,
    rank: &'static str,
    libraries: &'static [&'static str],
}

/// Slurm is last because the others run inside its steps, and inherit its variables.
const KINDS: [Kind; 3] = [
    Kind {
        name: "Open MPI's launcher",
        ranks: "OMPI_COMM_WORLD_SIZE",
        rank: "OMPI_COMM_WORLD_RANK",
        libraries: &["libmpi.so.40", "libmpi.40.dylib"],
    },
    Kind {
        name: "an MPICH-family launcher",
        ranks: "PMI_SIZE",
        rank: "PMI_RANK",
        libraries: &[
            "libmpi.so.12",
            "libmpich.so.12",
            "libmpi_cray.so.12",
            "libmpi.12.dylib",
        ],
    },
    // Not SLURM_NTASKS, which a batch script has too.
    Kind {
        name: "Slurm's srun",
        ranks: "SLURM_STEP_NUM_TASKS",
        rank: "SLURM_PROCID",
        libraries: &[
            "libmpi_cray.so.12",
            "libmpi.so.40",
            "libmpi.so.12",
            "libmpich.so.12",
        ],
    },
];

/// The program that started this process as one rank of several.
pub struct Launcher {
    kind: &'static Kind,
    ranks: usize,
    /// The user's choice of library.
    library: Option<String>,
}

impl Launcher {
    /// The launcher, if one started more than one rank and MPI is not turned off.
    pub fn detect() -> Option<Self> {
        let (kind, ranks) = KINDS
            .iter()
            .find_map(|kind| Some((kind, number(kind.ranks)?)))?;
        let library = env::var(LIBRARY_VARIABLE)
            .ok()
            .filter(|name| !name.is_empty());
        (ranks > 1 && library.as_deref() != Some("none")).then_some(Self {
            kind,
            ranks,
            library,
        })
    }

    /// Starts MPI, which can be done once in a process. Dropping the communicator on this thread
    /// shuts it down.
    pub fn connect(&self) -> Result<Box<dyn Communicator>, Error> {
        let (name, library) = self.load()?;
        let unusable = |cause| Error::Unusable {
            library: name.to_owned(),
            cause,
        };
        let (family, world) = match Abi::of(library).map_err(unusable)? {
            Abi::OpenMpi(functions) => ("Open MPI", World::start(functions)),
            Abi::Mpich(functions) => ("MPICH family", World::start(functions)),
        };
        let world = world.map_err(unusable)?;
        let (launcher, launched, seen) = (self.kind.name, self.ranks, world.ranks());
        if seen != launched {
            return Err(Error::Mismatch {
                launcher,
                launched,
                library: name.to_owned(),
                family,
                seen,
            });
        }
        Ok(world)
    }

    /// Ends a job in which [`Launcher::connect`] failed. The ranks cannot confer, but as a rule only
    /// one of them calls `report`. That one should then exit with `status`, and the others with 0.
    pub fn give_up(&self, error: Error, status: u8, report: impl FnOnce(Error)) {
        if number(self.kind.rank).is_some_and(|rank| rank > 0) {
            if matches!(error, Error::Mismatch { .. }) {
                return;
            }
            // If rank 0 has the same trouble, the job is over by then.
            thread::sleep(Duration::from_secs(3));
        }
        report(error);
        #[cfg(unix)]
        abort_through_pmi(status);
    }

    fn load(&self) -> Result<(&str, &'static Library), Error> {
        let names = self
            .library
            .as_deref()
            .map_or(self.kind.libraries.to_vec(), |name| vec![name]);
        let mut causes = Vec::new();
        for name in names {
            match abi::open(name) {
                Ok(library) => return Ok((name, library)),
                Err(cause) => causes.push(cause),
            }
        }
        Err(Error::NoLibrary {
            launcher: self.kind.name,
            causes: causes.join("; "),
        })
    }
}

/// Whether standard output may look like a terminal and not be one. Open MPI's launcher gives every
/// rank a pseudo-terminal, wherever its own output goes.
pub fn disguises_output() -> bool {
    number(KINDS[0].ranks).is_some()
}

/// MPICH's launcher lets the other ranks wait for ever on one that exits before it has started MPI,
/// unless it is told, in the words of its process management interface.
#[cfg(unix)]
fn abort_through_pmi(status: u8) {
    use std::io::Write;
    use std::os::fd::FromRawFd;

    let Some(descriptor) = number("PMI_FD").and_then(|number| number.try_into().ok()) else {
        return;
    };
    // The launcher drops any output that it has not yet passed on.
    thread::sleep(Duration::from_millis(300));
    // SAFETY: the launcher opened this socket for the process, and it is never closed here.
    let mut socket = std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(descriptor) });
    // If the launcher has gone, so has the job.
    let _ = socket.write_all(format!("cmd=abort exitcode={status}\n").as_bytes());
}

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}
