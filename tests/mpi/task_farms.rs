//! Ranks that were given different jobs.

use crate::site::{MPI_OFF, SMALL_RUN, under_each_launcher};

/// Sets `rank` in a script, under any launcher.
const RANK: &str = "rank=${PMIX_RANK:-${PMI_RANK:-$PMI_ID}}";

#[test]
#[ignore = "needs MPI"]
fn different_jobs_are_refused_and_can_run_apart() {
    under_each_launcher(|site| {
        for rank in 0..2 {
            site.succeed(&format!(
                "mkdir in{rank}; $parlife convert --soup 0.5 --size 99 --seed {rank} -o in{rank}/job.rle"
            ));
            // The shell would create it, whatever the job does.
            site.succeed(&format!(": >out{rank}"));
        }
        let expected = site.text("for rank in 0 1; do $parlife run in$rank/job.rle -g 5; done");
        for (job, difference) in [
            (
                format!("{SMALL_RUN} --seed $rank --to rle -o out$rank"),
                r#"rank 0 was given --output "out0" --seed "0", and rank 1 --output "out1" --seed "1""#,
            ),
            (
                "$parlife run in$rank/job.rle -g 5 >out$rank".into(),
                r#"rank 0 was given "in0/job.rle", and rank 1 "in1/job.rle""#,
            ),
            (
                "exec >out$rank; cd in$rank; $parlife run job.rle -g 5".into(),
                "rank 1 works in",
            ),
            (
                "$parlife run -g 5 <in$rank/job.rle >out$rank".into(),
                "rank 1 reads",
            ),
            (
                "cat in$rank/job.rle | $parlife run -g 5 >out$rank".into(),
                "rank 1 writes to",
            ),
        ] {
            let farm = site.script(&format!("{RANK}; {job}"));
            let message = site.fail(&format!("$mpirun -n 2 {farm}"));
            assert!(message.contains(difference), "{message}");
            assert!(message.contains(MPI_OFF), "{message}");

            site.succeed(&format!("{MPI_OFF} $mpirun -n 2 {farm}"));
            assert_eq!(site.text("cat out0 out1; : >out0; : >out1"), expected);
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn any_command_or_option_can_be_the_difference() {
    under_each_launcher(|site| {
        let ensemble = "$parlife ensemble --size 8 --soup 0.5 -g 9";
        let convert = SMALL_RUN.replace("run", "convert");
        for (first, last, difference) in [
            (SMALL_RUN, &*convert, "given run, and rank 2 convert"),
            (
                SMALL_RUN,
                &format!("{SMALL_RUN} --until-settled"),
                "rank 2 was given --until-settled, and rank 0 was not",
            ),
            (
                &format!("{ensemble} --seeds 1..9"),
                ensemble,
                r#"rank 0 was given --seeds "1..9", and rank 2 was not"#,
            ),
        ] {
            let message = site.fail(&format!("$mpirun -n 2 {first} : -n 1 {last}"));
            assert!(message.contains(difference), "{message}");
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_may_differ_in_machine_options_in_order_and_in_logs() {
    under_each_launcher(|site| {
        let other = "$parlife run -t 1 --generations=5 --isa portable --size 99 --max-memory 1GB --soup 0.5";
        assert_eq!(
            site.text(&format!("$mpirun -n 1 {SMALL_RUN} : -n 1 {other}")),
            site.text(SMALL_RUN)
        );
        site.succeed(&format!("{SMALL_RUN} -o job.rle"));
        let logged = site.script(&format!(
            "{RANK}; $parlife run -g 5 -o out <job.rle >log$rank"
        ));
        site.succeed(&format!("$mpirun -n 2 {logged}"));
        assert_eq!(site.read("out"), site.succeed("$parlife run job.rle -g 5"));
    });
}
