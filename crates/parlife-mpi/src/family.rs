//! The families of launchers, and how the environment tells them apart.

/// The file names of Open MPI's library.
const OPEN_MPI_LIBRARIES: &[&str] = cfg_select! {
    target_os = "macos" => &["libmpi.40.dylib"],
    _ => &["libmpi.so.40"],
};

/// The file names of the libraries that have MPICH's interface.
const MPICH_LIBRARIES: &[&str] = cfg_select! {
    target_os = "macos" => &["libmpi.12.dylib"],
    _ => &["libmpi.so.12", "libmpich.so.12", CRAY_LIBRARY],
};

const CRAY_LIBRARY: &str = "libmpi_cray.so.12";

/// A family of launchers: the variables that it sets, and the libraries that may go with it.
#[derive(Debug, PartialEq)]
pub(crate) struct Family {
    pub(crate) name: &'static str,
    /// The variable that holds the rank's number.
    pub(crate) rank_variable: &'static str,
    /// The variable that holds the number of ranks. Without one, only MPI can tell.
    pub(crate) size_variable: Option<&'static str>,
    /// Whether MPI talks to the launcher through the socket that `PMI_FD` names.
    pub(crate) has_socket: bool,
    /// Whether it gives every rank a pseudo-terminal, wherever its own output goes.
    pub(crate) disguises_output: bool,
    /// Whether it is Slurm, which comes with no MPI library of its own.
    pub(crate) is_slurm: bool,
    libraries: &'static [&'static [&'static str]],
}

const OPEN_MPI: Family = Family {
    name: "Open MPI's launcher",
    rank_variable: "OMPI_COMM_WORLD_RANK",
    size_variable: Some("OMPI_COMM_WORLD_SIZE"),
    has_socket: false,
    disguises_output: true,
    is_slurm: false,
    libraries: &[OPEN_MPI_LIBRARIES],
};

const PMIX: Family = Family {
    name: "a PMIx launcher",
    rank_variable: "PMIX_RANK",
    size_variable: None,
    libraries: &[OPEN_MPI_LIBRARIES, MPICH_LIBRARIES],
    ..OPEN_MPI
};

const MPICH: Family = Family {
    name: "an MPICH-family launcher",
    rank_variable: "PMI_RANK",
    size_variable: Some("PMI_SIZE"),
    has_socket: true,
    disguises_output: false,
    is_slurm: false,
    libraries: &[MPICH_LIBRARIES],
};

const MPICH_WITH_PORT: Family = Family {
    rank_variable: "PMI_ID",
    size_variable: None,
    has_socket: false,
    ..MPICH
};

const SLURM: Family = Family {
    name: "Slurm's srun",
    rank_variable: "SLURM_PROCID",
    // Not SLURM_NTASKS, which a batch script has too.
    size_variable: Some("SLURM_STEP_NUM_TASKS"),
    has_socket: false,
    disguises_output: false,
    is_slurm: true,
    libraries: &[&[CRAY_LIBRARY], OPEN_MPI_LIBRARIES, MPICH_LIBRARIES],
};

/// Every MPICH speaks this protocol, and Open MPI only if it was built to.
const SLURM_WITH_PMI2: Family = Family {
    rank_variable: MPICH.rank_variable,
    size_variable: MPICH.size_variable,
    has_socket: true,
    libraries: &[MPICH_LIBRARIES, OPEN_MPI_LIBRARIES],
    ..SLURM
};

/// Variables of which at least one differs between a rank and the program that launched it.
pub(crate) const RANK_VARIABLES: [&str; 9] = [
    OPEN_MPI.rank_variable,
    PMIX.rank_variable,
    "PMIX_NAMESPACE",
    MPICH.rank_variable,
    MPICH_WITH_PORT.rank_variable,
    "PMI_FD",
    "MPI_LOCALRANKID",
    SLURM.rank_variable,
    "SLURM_TASK_PID",
];

impl Family {
    /// The innermost launcher. The others run inside Slurm's steps and inherit its variables, so
    /// each is looked for before the variables that Slurm would set in its place.
    pub(crate) fn recognise(is_set: impl Fn(&str) -> bool) -> Option<&'static Self> {
        if is_set("OMPI_COMM_WORLD_SIZE") {
            Some(&OPEN_MPI)
        } else if is_set("PRTE_LAUNCHED") && is_set("PMIX_RANK") {
            Some(&PMIX)
        } else if is_set("PMI_PORT") && is_set("PMI_ID") {
            Some(&MPICH_WITH_PORT)
        } else if is_set("PMI_SIZE") {
            let is_hydra = is_set("MPI_LOCALRANKID");
            let is_srun = is_set("PMI_JOBID") && is_set("SLURM_PROCID") && !is_hydra;
            Some(if is_srun { &SLURM_WITH_PMI2 } else { &MPICH })
        } else if is_set("SLURM_STEP_NUM_TASKS") {
            Some(&SLURM)
        } else if is_set("PMIX_RANK") {
            Some(&PMIX)
        } else {
            None
        }
    }

    /// The file names of the libraries that may go with it, the likeliest first.
    pub(crate) fn libraries(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.libraries.iter().copied().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: &str = "SLURM_STEP_NUM_TASKS SLURM_PROCID";
    const PMI2: &str = "PMI_FD PMI_JOBID PMI_RANK PMI_SIZE";

    fn recognise(variables: &str) -> Option<&'static Family> {
        Family::recognise(|name| variables.split(' ').any(|set| set == name))
    }

    #[test]
    fn slurm_is_recognised_with_each_protocol_but_not_in_a_batch_script() {
        assert_eq!(recognise(STEP), Some(&SLURM));
        assert_eq!(recognise(&format!("{STEP} PMIX_RANK")), Some(&SLURM));
        assert_eq!(recognise(&format!("{STEP} {PMI2}")), Some(&SLURM_WITH_PMI2));
        assert_eq!(recognise("SLURM_NTASKS SLURM_PROCID"), None);
    }

    #[test]
    fn a_launcher_inside_a_slurm_step_is_the_one_that_counts() {
        for (variables, family) in [
            ("OMPI_COMM_WORLD_SIZE PRTE_LAUNCHED PMIX_RANK", &OPEN_MPI),
            ("PRTE_LAUNCHED PMIX_RANK", &PMIX),
            ("MPI_LOCALRANKID PMI_FD PMI_RANK PMI_SIZE", &MPICH),
            ("MPI_LOCALRANKID PMI_PORT PMI_ID", &MPICH_WITH_PORT),
        ] {
            for outer in ["", STEP, &format!("{STEP} {PMI2}")] {
                assert_eq!(recognise(&format!("{outer} {variables}")), Some(family));
            }
        }
    }
}
