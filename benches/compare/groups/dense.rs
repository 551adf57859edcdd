//! Soups that are too young for any tile to sleep.

use crate::peers::lifealg::avx23;
use crate::probe::{Probe, update_rate};
use crate::row::{GIGA_UPDATES, Group, Row, soup};

pub(super) const GROUP: Group = Group {
    name: "dense",
    needs: None,
    rows,
};

const ONE_THREAD: &str = "-t 1 --to none";
const TWO_THREADS: &str = "-t 2 --to none";

fn rows() -> Vec<Row> {
    let square = Work::new(16384, 16384, 480);
    let odd = Work::new(20011, 13007, 480);
    vec![
        square.one_thread(120),
        square
            .two_threads()
            .against("lifealg `avx23`, two threads", avx23(16384, 16384, 120, 2)),
        square.two_ranks(),
        square.counting_births(),
        odd.one_thread(120),
        odd.two_threads(),
        odd.counting_births(),
        Work::new(2048, 2048, 960).one_thread(960),
        Work::new(256, 256, 960).one_thread(960),
    ]
}

/// A soup, and how far to run it.
struct Work {
    width: u64,
    height: u64,
    command: String,
}

impl Work {
    fn new(width: u64, height: u64, generations: u64) -> Self {
        let command = format!("parlife run {} -g {generations}", soup(width, height));
        Self {
            width,
            height,
            command,
        }
    }

    fn rate(&self, options: &str) -> Probe {
        update_rate(format!("{} {options}", self.command))
    }

    fn row(&self, setting: &str, ours: Probe) -> Row {
        let work = format!("{}×{} soup, {setting}", self.width, self.height);
        Row::new(work, GIGA_UPDATES, ours)
    }

    fn one_thread(&self, peers_generations: u64) -> Row {
        let theirs = avx23(self.width, self.height, peers_generations, 1);
        self.row("one thread", self.rate(ONE_THREAD))
            .against("lifealg `avx23`", theirs)
    }

    fn two_threads(&self) -> Row {
        self.row("two threads", self.rate(TWO_THREADS))
            .relative_to("one thread", self.rate(ONE_THREAD))
    }

    fn two_ranks(&self) -> Row {
        let ours = update_rate(format!("mpirun -n 2 {} {ONE_THREAD}", self.command));
        self.row("two ranks", ours)
            .relative_to("two threads", self.rate(TWO_THREADS))
    }

    fn counting_births(&self) -> Row {
        self.row("counting births", self.rate("-t 1 --to summary"))
            .relative_to("not counting", self.rate(ONE_THREAD))
    }
}
