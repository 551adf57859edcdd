//! Recognising a launcher, and choosing its library.

use crate::site::{MPI_OFF, SMALL_RUN, Site, under_each_launcher};

/// Hides the installed libraries behind empty files.
const HIDE_LIBRARIES: &str = "LD_LIBRARY_PATH=hidden";

impl Site {
    fn hide(&self, libraries: &str) {
        self.succeed(&format!("mkdir hidden; cd hidden; touch {libraries}"));
    }

    /// Makes a library that loads but is not MPI, so that choosing it shows in a message.
    fn decoy(&self, folder: &str, name: &str) {
        self.succeed(&format!(
            "mkdir -p {folder}; cc -shared -x c /dev/null -o {folder}/{name}"
        ));
    }

    fn assert_chooses(&self, line: &str, library: &str) {
        let message = self.fail(line);
        assert!(
            message.contains(&format!("{library}: it is neither")),
            "{message}"
        );
    }
}

#[test]
#[ignore = "needs MPI"]
fn ranks_join_where_the_launcher_does_not_say_how_many_there_are() {
    let expected = Site::mpich().text(SMALL_RUN);
    for ranks in [1, 3] {
        let by_port = format!("$mpirun -pmi-port -n {ranks} {SMALL_RUN}");
        assert_eq!(Site::mpich().text(&by_port), expected);
        // This leaves what `prterun` sets.
        let by_pmix = format!("$mpirun -n {ranks} env -u OMPI_COMM_WORLD_SIZE {SMALL_RUN}");
        assert_eq!(Site::open_mpi().text(&by_pmix), expected);
    }
    let said = Site::mpich().complaints(&format!(
        "PARLIFE_MPI_LIBRARY=libmpi.so.40 $mpirun -pmi-port -n 2 {SMALL_RUN}"
    ));
    assert!(said.contains("it does not see the ranks"), "{said}");
}

#[test]
#[ignore = "needs MPI"]
fn the_launchers_own_library_comes_first() {
    let site = Site::open_mpi();
    site.decoy("own", "libmpi.so.40");
    site.assert_chooses(
        &format!("OMPI_LIBDIR_LOC=own $mpirun -n 2 {SMALL_RUN}"),
        "own/libmpi.so.40",
    );

    site.decoy("conda/lib", "libmpich.so.12");
    site.succeed("mkdir conda/bin; cp /usr/bin/mpiexec.hydra /usr/bin/hydra_pmi_proxy conda/bin");
    let script = site.script(&format!("{SMALL_RUN}; exit"));
    for command in [SMALL_RUN, script] {
        site.assert_chooses(
            &format!("conda/bin/mpiexec.hydra -n 2 {command}"),
            "conda/lib/libmpich.so.12",
        );
    }
}

#[test]
#[ignore = "needs MPI"]
fn homebrews_library_comes_last() {
    let site = Site::open_mpi();
    site.decoy("brew/lib", "libmpi.so.40");
    site.hide("libmpi.so.40");
    let run = format!("HOMEBREW_PREFIX=brew $mpirun -n 2 {SMALL_RUN}");
    site.succeed(&run);
    site.assert_chooses(&format!("{HIDE_LIBRARIES} {run}"), "brew/lib/libmpi.so.40");
}

#[test]
#[cfg(target_os = "linux")]
fn slurms_pmi2_falls_back_on_open_mpi() {
    let site = Site::open_mpi();
    site.hide("libmpi.so.12 libmpich.so.12 libmpi_cray.so.12");
    site.decoy("hidden", "libmpi.so.40");
    let task = "SLURM_PROCID=0 SLURM_TASK_PID=$$ PMI_JOBID=7.0 PMI_RANK=0 PMI_SIZE=2";
    site.assert_chooses(
        &format!("{HIDE_LIBRARIES} {task} setsid -w {SMALL_RUN}"),
        "libmpi.so.40",
    );
}

#[test]
#[ignore = "needs MPI"]
fn the_wrong_library_is_refused_by_name() {
    under_each_launcher(|site| {
        // Ranks that cannot start MPI cannot confer, so the launcher may add words and choose the status.
        let foreign_library = if site.library.ends_with(".40") {
            "libmpich.so.12"
        } else {
            "libmpi.so.40"
        };
        for library in [foreign_library, "libmissing.so", "libm.so.6"] {
            let message = site.complaints(&format!(
                "PARLIFE_MPI_LIBRARY={library} $mpirun -n 2 {SMALL_RUN}"
            ));
            assert!(message.contains(library), "{message}");
            assert!(message.contains(MPI_OFF), "{message}");
        }
        let message = site.complaints(&format!(
            "$mpirun -n 2 {SMALL_RUN} : -n 1 env PARLIFE_MPI_LIBRARY=libmissing.so {SMALL_RUN}"
        ));
        assert!(message.contains("libmissing.so"), "{message}");
    });
}
