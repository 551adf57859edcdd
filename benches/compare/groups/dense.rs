//! Soups that are too young for any tile to sleep.

use crate::peers::lifealg::avx23;
use crate::probe::{Probe, update_rate};
use crate::row::{GIGA_UPDATES, Group, Row, soup};

pub(super) const GROUP: Group = Group {
    name: "dense",
    needs: None,
    rows,
};

const LIFEALG: &str = "lifealg `avx23`";

const ONE_THREAD: &str = "-t 1 --to none";
const TWO_THREADS: &str = "-t 2 --to none";

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    rows.extend(usual_settings(16384, 16384));
    rows.extend(usual_settings(20011, 13007));
    rows.extend(other_settings(16384));
    rows.extend([small(2048), small(256)]);
    rows
}

fn usual_settings(width: u64, height: u64) -> [Row; 3] {
    let job = format!("parlife run {} -g 480", soup(width, height));
    let rate = |options| update_rate(format!("{job} {options}"));
    let row = |setting, options| soup_row(width, height, setting, rate(options));
    [
        row("one thread", ONE_THREAD).against(LIFEALG, avx23(width, height, 120, 1)),
        row("two threads", TWO_THREADS).against("one thread", rate(ONE_THREAD)),
        row("counting births", "-t 1 --to summary").against("not counting", rate(ONE_THREAD)),
    ]
}

fn other_settings(side: u64) -> [Row; 3] {
    let job = format!("parlife run {} -g 480", soup(side, side));
    let rate = |options| update_rate(format!("{job} {options}"));
    let row = |setting, ours| soup_row(side, side, setting, ours);
    let two_ranks = update_rate(format!("mpirun -n 2 {job} {ONE_THREAD}"));
    let other_rule = update_rate(format!("{job} {ONE_THREAD} --rule B3568/S12467"));
    [
        row("two threads", rate(TWO_THREADS))
            .against("lifealg `avx23`, two threads", avx23(side, side, 120, 2)),
        row("two ranks", two_ranks).against("two threads", rate(TWO_THREADS)),
        row("B3568/S12467", other_rule).against("Life", rate(ONE_THREAD).unchecked()),
    ]
}

fn small(side: u64) -> Row {
    let soup = soup(side, side);
    let ours = update_rate(format!("parlife run {soup} -g 960 {ONE_THREAD}"));
    soup_row(side, side, "one thread", ours).against(LIFEALG, avx23(side, side, 960, 1))
}

fn soup_row(width: u64, height: u64, setting: &str, ours: Probe) -> Row {
    let work = format!("{width}×{height} soup, {setting}");
    Row::new(work, GIGA_UPDATES, ours)
}
