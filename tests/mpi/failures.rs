//! A job that fails says so once, and changes no file.

use crate::site::under_each_launcher;

#[test]
#[ignore = "needs MPI"]
fn a_parse_error_on_the_last_line() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 1 --size 600x600 --to coords -o input; echo '7, seven' >>input; echo old >out");
        let message = site.fail("$mpirun -n 4 $parlife run input --size 5000x5000 -o out");
        assert!(message.starts_with("input: line 360004: "), "{message}");
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_short_of_memory() {
    under_each_launcher(|site| {
        let run = "$parlife run --soup 0.5 --size 8000x8000 -g 1e9 -o out.rle";
        let message = site.fail(&format!("$mpirun -n 2 {run} : -n 1 {run} --max-memory 1MB"));
        assert!(
            message.starts_with("rank 2: not enough memory"),
            "{message}"
        );
        let message = site.fail(&format!("$mpirun -n 3 {run} --max-memory 1MB"));
        assert!(
            message.starts_with("rank 0: not enough memory"),
            "{message}"
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn an_unwritable_output() {
    under_each_launcher(|site| {
        let run = "$mpirun -n 3 $parlife run --soup 0.5 --size 4000x4000 --to rle";
        assert!(
            site.fail(&format!("{run} -g 1e9 -o missing/out"))
                .starts_with("missing/out: cannot write")
        );
        if cfg!(target_os = "linux") {
            assert!(
                site.fail(&format!("{run} -g 1 -o /dev/full --report report"))
                    .starts_with("/dev/full: ")
            );
        }
    });
}

#[test]
#[ignore = "needs MPI"]
#[cfg(target_os = "linux")]
fn the_files_that_a_launcher_is_redirected_to_are_not_overwritten() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.5 --size 9 -g 9 --to coords -o job; echo old >x");
        for files in ["job --series x >>x", "--report job <job"] {
            let message = site.fail(&format!("$mpirun -n 2 $parlife run {files}"));
            assert!(message.ends_with("are the same file"), "{message}");
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn refusals_are_said_once() {
    under_each_launcher(|site| {
        assert!(
            site.fail("$mpirun -n 3 $parlife run --sope 0.5")
                .contains("--sope")
        );
        assert!(
            site.fail("$mpirun -n 3 $parlife run missing")
                .starts_with("missing: cannot read")
        );
    });
}
