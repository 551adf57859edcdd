//! Processes that have a rank's variables, but cannot or need not take its place in MPI.

use crate::site::{MPI_OFF, SMALL_RUN, Site, under_each_launcher};

/// What `srun -n 4` tells its first task. The library is missing, so that a rank fails.
const SLURM_TASK: &str = "export SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 SLURM_TASK_PID=$$ \
    PARLIFE_MPI_LIBRARY=libmissing.so";

#[test]
#[ignore = "needs MPI"]
fn commands_that_share_no_work_leave_mpi_for_the_next() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.5 --size 9 -g 3 --to coords -o job");
        site.succeed("$parlife run job -o answer");
        let script = site.script(&format!(
            "set -e
            for line in --version --help 'help run' 'run --help' 'completions bash' 'check job answer'; do
                said=$($parlife $line)
                test -n \"$said\"
            done
            $parlife watch job 2>&1 | grep -q 'one process'
            {SMALL_RUN}"
        ));
        assert_eq!(
            site.text(&format!("$mpirun -n 2 {script}")),
            site.text(SMALL_RUN)
        );
    });
}

/// The program does as `mpi4py` does.
#[test]
#[ignore = "needs MPI and Python"]
fn what_an_mpi_program_starts_runs_alone() {
    under_each_launcher(|site| {
        site.script(&format!(
            r#"
import ctypes, subprocess
mpi = ctypes.CDLL("{}", ctypes.RTLD_GLOBAL)
mpi.MPI_Init(None, None)
subprocess.run("{SMALL_RUN}", shell=True, check=True)
mpi.MPI_Finalize()"#,
            site.library
        ));
        let alone = site.text(SMALL_RUN);
        assert_eq!(site.text("$mpirun -n 2 python3 script"), alone.repeat(2));
        assert_eq!(site.text("timeout 120 python3 script"), alone);
    });
}

#[test]
#[ignore = "needs MPI"]
fn a_second_job_in_a_rank_ends_and_names_the_way_out() {
    for site in [Site::open_mpi(), Site::mpich()] {
        let script = site.script(&format!("{SMALL_RUN} -o first && {SMALL_RUN} -o second"));
        let said = site.complaints(&format!("$mpirun -n 2 {script}"));
        assert!(said.contains(MPI_OFF), "{said}");
        assert_eq!(site.text("ls"), "first\nscript\n");
    }
}

#[test]
#[ignore = "needs MPI"]
fn a_job_that_only_some_ranks_start_ends_and_names_the_way_out() {
    for site in [Site::open_mpi(), Site::mpich()] {
        let said = site.complaints(&format!(
            "PARLIFE_MPI_TIMEOUT=1 $mpirun -n 1 {SMALL_RUN} : -n 1 sleep 100"
        ));
        assert!(said.contains("have not started MPI in 1 s"), "{said}");
        assert!(said.contains(MPI_OFF), "{said}");
    }
}

#[test]
#[ignore = "needs MPI"]
fn a_script_waits_for_the_other_ranks_only_so_long() {
    let site = Site::mpich();
    let script = site.script(&format!("[ $PMI_RANK = 0 ] || {SMALL_RUN}; exit"));
    let said = site.complaints(&format!("$mpirun -n 2 {script}"));
    assert!(said.contains("have not started MPI in 20 s"), "{said}");
}

#[test]
fn a_closed_connection_is_refused_and_its_descriptor_left_alone() {
    let site = Site::mpich();
    site.succeed("echo results >kept");
    for redirection in ["7>&-", "7>>kept"] {
        let message = site.fail(&format!(
            "PMI_SIZE=2 PMI_RANK=0 PMI_FD=7 {SMALL_RUN} {redirection}"
        ));
        assert!(message.contains("connection to it is closed"), "{message}");
        assert!(message.contains(MPI_OFF), "{message}");
    }
}

#[test]
#[ignore = "needs util-linux's script"]
fn what_is_typed_into_the_shell_of_srun_runs_alone() {
    let site = Site::mpich();
    let on_terminal = |options| format!("script -qec 'exec sh {options} script' /dev/null");
    site.script(&format!(
        "{SLURM_TASK}; {SMALL_RUN} --to summary -o out; exit"
    ));
    // Without job control, it is a script that every task runs.
    let as_rank = site.shell(&on_terminal("+m"));
    assert!(String::from_utf8_lossy(&as_rank.stdout).contains(MPI_OFF));
    site.succeed(&on_terminal("-m"));
    assert_eq!(site.read("out"), site.succeed(SMALL_RUN));
}

#[test]
#[ignore = "needs util-linux's setsid"]
fn a_batch_script_that_a_task_submitted_runs_alone() {
    let site = Site::mpich();
    site.script(&format!("{SLURM_TASK}; {SMALL_RUN}; exit"));
    // Slurm's daemon has a session of its own, and is known by its title.
    let in_step =
        |step| format!(r#"setsid -w bash -c 'exec -a "slurmstepd: [7.{step}]" sh script'"#);
    assert!(site.fail(&in_step("0")).contains(MPI_OFF));
    assert_eq!(site.text(&in_step("batch")), site.text(SMALL_RUN));
}
