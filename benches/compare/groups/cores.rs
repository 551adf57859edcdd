//! All of a machine's cores, if it has more than the two that `dense` uses.

use std::thread::available_parallelism;

use crate::probe::update_rate;
use crate::row::{GIGA_UPDATES, Group, Row, soup};

pub(super) const GROUP: Group = Group {
    name: "cores",
    needs: None,
    rows,
};

fn rows() -> Vec<Row> {
    let cores = available_parallelism().map_or(1, usize::from);
    if cores <= 2 {
        return Vec::new();
    }
    vec![row(16384, 16384, 480, cores), row(40009, 30011, 144, cores)]
}

fn row(width: u64, height: u64, generations: u64, cores: usize) -> Row {
    let job = format!("parlife run {} -g {generations}", soup(width, height));
    let rate = |threads| update_rate(format!("{job} -t {threads} --to none"));
    let work = format!("{width}×{height} soup, {cores} threads");
    Row::new(work, GIGA_UPDATES, rate(cores)).relative_to("one thread", rate(1))
}
