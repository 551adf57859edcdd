//! Whole jobs, as courses set them and as enthusiasts run them.

use crate::peers::lifealg::lifelib_tiles;
use crate::probe::{compute_time, wall_time_and};
use crate::row::{Group, MILLISECONDS, Row, SECONDS, soup};

pub(super) const GROUP: Group = Group {
    name: "jobs",
    needs: None,
    rows,
};

fn rows() -> Vec<Row> {
    vec![matrix(), coords(), soup_on_the_plane()]
}

fn matrix() -> Row {
    let soup = soup(1990, 1990);
    let ours = wall_time_and(whole_output, "parlife run < job.txt");
    let theirs = wall_time_and(whole_output, "life-openmp < job.txt");
    Row::new("`matrix` job, N = 1990, M = 1000", MILLISECONDS, ours)
        .against("plain OpenMP", theirs)
        .after(format!(
            "parlife convert {soup} --edges dead -g 1000 --to matrix -o job.txt"
        ))
}

fn coords() -> Row {
    let ours = wall_time_and(whole_output, "parlife run job.txt");
    Row::new("`coords` job, 16×12", MILLISECONDS, ours)
        .with_file("job.txt", "16\n12\n100\n0, 0\n15, 11\n3, 2\n3, 3\n3, 4\n")
}

fn soup_on_the_plane() -> Row {
    let work = "4096×4096 soup on the plane, 30,000 generations, one thread";
    let soup = soup(4096, 4096);
    let ours = compute_time("parlife run plane.rle -g 30000 -t 1 --to none");
    // `cells` names no grid, so the soup comes to lie on the plane, as lifelib's does.
    Row::new(work, SECONDS, ours)
        .against("lifelib `upattern`", lifelib_tiles("plane.rle", 30000))
        .after(format!("parlife convert {soup} -o soup.cells"))
        .after("parlife convert soup.cells -o plane.rle")
}

fn whole_output(output: &str) -> Option<String> {
    Some(output.into())
}
