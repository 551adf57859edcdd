//! How often each cell was born, which gives the totals of any rank's block from one run.

use parlife_core::{Error, Result};
use rustc_hash::FxHashMap;

use super::runner::Runner;
use crate::cells::area::{Area, Cell};

/// The births in 64 cells of a row. A run that goes a generation at a time is too short to fill them.
type Counters = [u16; 64];

pub(super) struct Births {
    /// By the first of their cells.
    counters: FxHashMap<Cell, Counters>,
}

impl Births {
    pub(super) fn count(runner: &mut Runner<'_>) -> Result<Self> {
        let (problem, max_memory) = (runner.problem, runner.settings.max_memory);
        let mut simulation = runner.start(problem.grid, problem.rule)?;
        let mut counters = FxHashMap::<Cell, Counters>::default();
        let mut before = runner.cells(&simulation, (0, 0))?;
        for _ in 0..problem.generations {
            runner.advance(&mut simulation, 1)?;
            let after = runner.cells(&simulation, (0, 0))?;
            for born in after.without(&before) {
                let counters = counters.entry((born.x, born.y)).or_insert([0; _]);
                for (x, _) in born.cells() {
                    counters[(x - born.x) as usize] += 1;
                }
            }
            before = after;
            if (counters.capacity() * size_of::<(Cell, Counters)>()) as u64 > max_memory {
                return Err(Error::past_limit(max_memory));
            }
        }
        Ok(Self { counters })
    }

    pub(super) fn within(&self, area: Area) -> i128 {
        let mut births = 0;
        for (&(left, y), counters) in &self.counters {
            let cells = (left..).zip(counters);
            let inside = cells.filter(|&(x, _)| area.contains((x, y)));
            births += inside.map(|(_, &count)| u64::from(count)).sum::<u64>();
        }
        births.into()
    }
}
