//! Checkpoints, series and ensembles on ranks.

use std::process::Output;

use crate::site::under_each_launcher;

#[test]
#[ignore = "needs MPI"]
fn signals_reach_the_ranks_and_others_resume() {
    under_each_launcher(|site| {
        let soup = "--soup 0.5 --size 200 --rule B34/S34";
        let Output { stdout, stderr, .. } = site.shell(&format!(
            "until_there() {{ until [ -s $1 ] || ! kill -0 $job; do sleep 0.05; done; }}
            {} -n 3 $parlife run {soup} -g 1e6 --series series --every 50 --checkpoint saved & job=$!
            until_there series; kill -USR1 $job; until_there saved; rm saved; kill -TERM $job; wait $job",
            site.launcher
        ));
        let said = String::from_utf8([stdout, stderr].concat()).unwrap();
        let (_, rest) = said
            .split_once("stopped and saved at generation ")
            .expect(&said);
        let end = rest.lines().next().unwrap().parse::<u64>().unwrap() + 100;
        assert_eq!(
            site.succeed(&format!(
                "$mpirun -n 2 $parlife run saved -g {end} --series series"
            )),
            site.succeed(&format!(
                "$parlife run {soup} -g {end} --series whole --every 50"
            ))
        );
        assert!(site.read("series") == site.read("whole"));
        site.compare(
            3,
            "--soup 0.4 --size 90x70 -g 1e5 --until-settled --to listing",
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn a_requeued_job_goes_on_and_another_is_refused() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.4 --size 150x100 -o soup.rle");
        let run = "$parlife run soup.rle --every 10";
        let files = "--series series --checkpoint saved";
        site.succeed(&format!("$mpirun -n 3 {run} -g 200 {files}"));
        let message = site.fail(&format!("$mpirun -n 3 {run} -g 500 {files} --rule B36/S23"));
        assert!(
            message.starts_with("saved: it holds another job"),
            "{message}"
        );
        assert_eq!(
            site.succeed(&format!("$mpirun -n 2 {run} -g 500 {files} 2>said")),
            site.succeed(&format!("{run} -g 500 --series whole"))
        );
        assert_eq!(
            site.read("said"),
            b"parlife: going on from generation 200 in saved\n"
        );
        assert!(site.read("series") == site.read("whole"));
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_that_run_out_of_memory_save_first() {
    under_each_launcher(|site| {
        site.succeed("printf 'OO\\nO.\\n' >storm");
        let run = "$parlife run storm --rule B2/S -g 3000 --to summary --every 10";
        let files = "--series series --checkpoint saved";
        let stopped = site.shell(&format!("$mpirun -n 3 {run} {files} --max-memory 1MB"));
        let said = String::from_utf8(stopped.stderr).unwrap();
        assert_eq!(stopped.status.code(), Some(2), "{said}");
        assert!(said.contains("stopped and saved at generation"), "{said}");
        assert_eq!(said.matches("not enough memory").count(), 1, "{said}");
        assert_eq!(
            site.succeed(&format!("$mpirun -n 2 {run} {files}")),
            site.succeed(&format!("{run} --series whole"))
        );
        assert!(site.read("series") == site.read("whole"));
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_go_on_without_a_series_that_nobody_reads() {
    under_each_launcher(|site| {
        let run = "$parlife run --soup 0.4 --size 20 -g 1e18 --to listing";
        site.succeed(&format!(
            "mkfifo pipe; head pipe & $mpirun -n 3 {run} --series pipe -o out"
        ));
        assert_eq!(site.read("out"), site.succeed(run));
    });
}

#[test]
#[ignore = "needs MPI"]
fn an_ensemble_gives_the_rows_of_one_process() {
    under_each_launcher(|site| {
        let job = "$parlife ensemble --size 8,64 --soup 0.3,0.5 --seeds 1..5000 -g 2000";
        site.succeed(&format!("{job} -o alone"));
        site.succeed(&format!("$mpirun -n 3 {job} -t 2 -o together"));
        assert!(
            site.read("alone") == site.read("together"),
            "{}",
            site.launcher
        );
        site.succeed(&format!(
            "(echo '# parlife ensemble --edges wrap -g 2000'; head -c 500000 alone) >rest.partial
            $mpirun -n 3 {job} -o rest 2>said"
        ));
        assert!(site.read("said").starts_with(b"parlife: going on after 1"));
        assert!(site.read("alone") == site.read("rest"));
        assert!(
            site.fail(&format!("$mpirun -n 3 {job} --size 1e9 -o alone"))
                .contains("not enough memory")
        );
    });
}
