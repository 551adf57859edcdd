//! Recognising the program that started this process, and finding its library.

use std::env;

use libloading::Library;
use parlife_core::cluster::Communicator;

use crate::abi::{self, Abi};
use crate::world::World;
use crate::{Error, LIBRARY_VARIABLE};

/// A family of launchers: the variables that it sets, and the libraries that may go with it.
struct Kind {
    name: &'static str,
    ranks: &'static str,
    local_rank: &'static str,
    libraries: &'static [&'static str],
}

/// Slurm is last because the others run inside its steps, and inherit its variables.
const KINDS: [Kind; 3] = [
    Kind {
        name: "Open MPI's launcher",
        ranks: "OMPI_COMM_WORLD_SIZE",
        local_rank: "OMPI_COMM_WORLD_LOCAL_RANK",
        libraries: &["libmpi.so.40", "libmpi.40.dylib"],
    },
    Kind {
        name: "an MPICH-family launcher",
        ranks: "PMI_SIZE",
        local_rank: "MPI_LOCALRANKID",
        libraries: &["libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12", "libmpi.12.dylib"],
    },
    // Not SLURM_NTASKS, which a batch script has too.
    Kind {
        name: "Slurm's srun",
        ranks: "SLURM_STEP_NUM_TASKS",
        local_rank: "SLURM_LOCALID",
        libraries: &["libmpi_cray.so.12", "libmpi.so.40", "libmpi.so.12", "libmpich.so.12"],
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
        let (kind, ranks) = KINDS.iter().find_map(|kind| Some((kind, number(kind.ranks)?)))?;
        let library = env::var(LIBRARY_VARIABLE).ok().filter(|name| !name.is_empty());
        (ranks > 1 && library.as_deref() != Some("none")).then_some(Self { kind, ranks, library })
    }

    /// Whether this process is the first on its node. If [`Launcher::connect`] fails, the ranks
    /// cannot confer, and this is the one to say so.
    pub fn is_first_on_node(&self) -> bool {
        // srun sets PMI_SIZE too.
        let local_rank = number(self.kind.local_rank).or_else(|| number("SLURM_LOCALID"));
        local_rank.is_none_or(|rank| rank == 0)
    }

    /// Starts MPI, which can be done once in a process. Dropping the communicator on this thread
    /// shuts it down.
    pub fn connect(&self) -> Result<Box<dyn Communicator>, Error> {
        let (name, library) = self.load()?;
        let unusable = |cause| Error::Unusable { library: name.to_owned(), cause };
        let (family, world) = match Abi::of(library).map_err(unusable)? {
            Abi::OpenMpi(functions) => ("Open MPI", World::start(functions)),
            Abi::Mpich(functions) => ("MPICH family", World::start(functions)),
        };
        let world = world.map_err(unusable)?;
        let (launcher, launched, seen) = (self.kind.name, self.ranks, world.ranks());
        if seen != launched {
            return Err(Error::Mismatch { launcher, launched, library: name.to_owned(), family, seen });
        }
        Ok(world)
    }

    fn load(&self) -> Result<(&str, &'static Library), Error> {
        let names = self.library.as_deref().map_or(self.kind.libraries.to_vec(), |name| vec![name]);
        let mut causes = Vec::new();
        for name in names {
            match abi::open(name) {
                Ok(library) => return Ok((name, library)),
                Err(cause) => causes.push(cause),
            }
        }
        Err(Error::NoLibrary { launcher: self.kind.name, causes: causes.join("; ") })
    }
}

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}
