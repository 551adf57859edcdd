//! Two ranks on grids of a student's size, where trading borders shows.

use crate::probe::update_rate;
use crate::row::{GIGA_UPDATES, Group, Row, soup};

pub(super) const GROUP: Group = Group {
    name: "ranks",
    needs: Some("mpirun --version"),
    rows,
};

const GENERATIONS: u64 = 1200;

fn rows() -> Vec<Row> {
    vec![speedup(2003, 2011), speedup(6007, 5003)]
}

fn job(width: u64, height: u64) -> String {
    let soup = soup(width, height);
    format!("parlife run {soup} -g {GENERATIONS} -t 1 --to none")
}

fn speedup(width: u64, height: u64) -> Row {
    let job = job(width, height);
    let work = format!("{width}×{height} soup, two ranks");
    Row::new(
        work,
        GIGA_UPDATES,
        update_rate(format!("mpirun -n 2 {job}")),
    )
    .relative_to("one rank", update_rate(job))
}
