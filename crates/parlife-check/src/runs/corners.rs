//! A run in which blocks trade their sides but not their corners.
//!
//! Only a block's four corner cells then miscount their neighbours. So the grid is advanced rightly,
//! a generation at a time, and those cells are made wrong after each.

use std::collections::BTreeMap;

use parlife_core::{Axis, Edges, Grid, Result, Rule, Simulation};

use super::outcome::Outcome;

use super::runner::Runner;
use crate::cells::area::Cell;
use crate::cells::partition::Partition;

pub(super) fn run(runner: &mut Runner<'_>, grid: Grid, partition: &Partition) -> Result<Outcome> {
    let corners = corners(grid, partition);
    let rule = runner.problem.rule;
    let mut simulation = runner.start(grid, rule)?;
    let (mut more_births, mut more_deaths) = (0, 0);
    for _ in 0..runner.problem.generations {
        let mut slips = Vec::new();
        for corner in &corners {
            slips.extend(corner.slip(&simulation, &rule)?);
        }
        runner.advance(&mut simulation, 1)?;
        for slip in slips {
            let (x, y) = slip.cell;
            simulation.set_cell(x, y, slip.is_alive)?;
            // The slip is a birth or a death, or it undoes one that has been counted.
            match (slip.was_alive, slip.is_alive) {
                (false, true) => more_births += 1,
                (false, false) => more_births -= 1,
                (true, false) => more_deaths += 1,
                (true, true) => more_deaths -= 1,
            }
        }
    }
    let mut outcome = runner.outcome(&simulation, (0, 0))?;
    outcome.counts.births += more_births;
    outcome.counts.deaths += more_deaths;
    Ok(outcome)
}

/// A cell in the corner of a block. Cells are in grid coordinates, each with its bit in a neighbourhood.
struct Corner {
    cell: (u64, u64),
    seen: Vec<((u64, u64), u16)>,
    /// There are several if the block is one cell thick.
    unseen: Vec<((u64, u64), u16)>,
}

/// A cell that gets the wrong state.
struct Slip {
    cell: (u64, u64),
    was_alive: bool,
    is_alive: bool,
}

impl Corner {
    fn slip(&self, simulation: &Simulation, rule: &Rule) -> Result<Option<Slip>> {
        let live_bits = |cells: &[((u64, u64), u16)]| -> Result<u16> {
            let bit = |&((x, y), bit)| Ok(if simulation.is_alive(x, y)? { bit } else { 0 });
            cells.iter().map(bit).sum()
        };
        let unseen = live_bits(&self.unseen)?;
        if unseen == 0 {
            return Ok(None);
        }
        let seen = live_bits(&self.seen)?;
        let is_alive = rule.next_state(seen);
        let is_wrong = is_alive != rule.next_state(seen | unseen);
        Ok(is_wrong.then_some(Slip {
            cell: self.cell,
            was_alive: seen & bit_of(0, 0) != 0,
            is_alive,
        }))
    }
}

fn corners(grid: Grid, partition: &Partition) -> Vec<Corner> {
    let mut unseen_bits: BTreeMap<Cell, u16> = BTreeMap::new();
    for (_, block) in partition.areas() {
        for (y, dy) in [(block.top, -1), (block.bottom, 1)] {
            for (x, dx) in [(block.left, -1), (block.right, 1)] {
                *unseen_bits.entry((x, y)).or_default() |= bit_of(dx, dy);
            }
        }
    }
    let corners = unseen_bits.into_iter().map(|((x, y), unseen_bits)| {
        let directions = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)));
        let around = directions.filter_map(|(dx, dy)| {
            let cell = on_axis(grid.x, x + dx).zip(on_axis(grid.y, y + dy))?;
            Some((cell, bit_of(dx, dy)))
        });
        let (unseen, seen) = around.partition(|(_, bit)| bit & unseen_bits != 0);
        let cell = (x as u64, y as u64);
        Corner { cell, seen, unseen }
    });
    corners.collect()
}

/// The bit of a neighbourhood for the cell that is `dx` to the right of its centre, and `dy` below.
fn bit_of(dx: i64, dy: i64) -> u16 {
    1 << (4 - dx - 3 * dy)
}

/// The place on a bounded axis that a position stands for, unless it is beyond a dead border.
fn on_axis(axis: Axis, position: i64) -> Option<u64> {
    let wrapped = position.rem_euclid(axis.size()? as i64);
    (wrapped == position || axis.edges() == Some(Edges::Wrap)).then_some(wrapped as u64)
}
