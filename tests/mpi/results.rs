//! Ranks give the bytes of one process.

use std::fs;

use crate::site::under_each_launcher;

#[test]
#[ignore = "needs MPI"]
fn any_number_of_ranks_gives_the_bytes_of_one_process() {
    under_each_launcher(|site| {
        site.succeed("$parlife convert --soup 0.4 --size 211x157 -g 77 --to coords -o torus");
        site.succeed(
            "$parlife convert --soup 0.4 --size 31x31 -g 29 --edges dead --to matrix -o box",
        );
        for ranks in (1..=9).chain([12, 16]) {
            site.compare(ranks, "torus");
            site.compare(ranks, "box");
        }
        site.compare(
            5,
            "--soup 0.5 --size 1x3 --rule B1357/S1357 -g 9 --to listing",
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn cuts_move_during_a_run() {
    under_each_launcher(|site| {
        // The first cuts share out a field of lone cells, which die at once. Then the soup is all the work.
        let soup =
            site.succeed("$parlife convert --soup 0.4 --size 1200x1200 --to life106 | grep -v '#'");
        let doomed = (0..40_000)
            .map(|index| format!("{} {}\n", 5000 + index % 200 * 50, 5000 + index / 200 * 50));
        let text = [
            b"#Life 1.06\n".to_vec(),
            soup,
            doomed.collect::<String>().into_bytes(),
        ]
        .concat();
        fs::write(site.folder.path().join("pattern"), text).unwrap();
        for (ranks, grid) in [
            (2, "--size 99991x70001"),
            (5, "--size 99991x70001 --edges dead"),
            (7, ""),
        ] {
            let report = site.compare(ranks, &format!("pattern {grid} -g 1000 --to listing"));
            assert!(report["rebalances"].as_u64() > Some(0), "{report:#}");
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn every_format_reaches_standard_output() {
    under_each_launcher(|site| {
        let formats = "coords summary matrix rows rle cells life105 life106 npy pbm png gif none";
        for format in formats.split(' ') {
            let run = format!("$parlife run --soup 0.3 --size 83x83 -g 14 --to {format}");
            assert!(
                site.succeed(&format!("$mpirun -n 3 {run}")) == site.succeed(&run),
                "{format}"
            );
        }
    });
}

#[test]
#[ignore = "needs MPI"]
fn ranks_compose_with_threads_and_account_for_the_grid() {
    under_each_launcher(|site| {
        let report = site.compare(3, "--soup 0.5 --size 3001x2003 -g 100 --threads 2 --to rle");
        let ranks = report["ranks"].as_array().unwrap();
        let sum = |field| {
            ranks
                .iter()
                .map(|rank| rank[field].as_u64().unwrap())
                .sum::<u64>()
        };
        assert_eq!(
            (sum("cells"), Some(sum("population"))),
            (3001 * 2003, report["population"].as_u64())
        );
        assert!(
            ranks
                .iter()
                .all(|rank| rank["halo_bytes"].as_u64() > Some(0)),
            "{report:#}"
        );
    });
}

#[test]
#[ignore = "needs MPI"]
fn pipes_in_and_out_and_a_jump_to_the_end() {
    under_each_launcher(|site| {
        site.succeed("printf '%s\\n' 16 12 0 0,0 15,11 3,2 3,3 3,4 >input");
        let job = |launcher| site.succeed(&format!("cat input | {launcher} $parlife run -g 1e18"));
        assert_eq!(job("$mpirun -n 4"), job(""));
    });
}
