//! A run in which blocks trade their sides but not their corners.
//!
//! Only a block's four corner cells then miscount their neighbours. So the grid is advanced rightly,
//! a generation at a time, and those cells are made wrong after each.

use std::collections::BTreeMap;

use parlife_core::{Axis, Edges, Grid, Result, Simulation};

use super::outcome::Outcome;
use super::problem::Masks;
use super::runner::Runner;
use crate::cells::area::Cell;
use crate::cells::partition::Partition;

pub(super) fn run(
    runner: &mut Runner<'_>,
    grid: Grid,
    masks: Masks,
    partition: &Partition,
) -> Result<Outcome> {
    let corners = corners(grid, partition);
    let mut simulation = runner.start(grid, masks.rule())?;
    let (mut more_births, mut more_deaths) = (0, 0);
    for _ in 0..runner.problem.generations {
        let mut slips = Vec::new();
        for corner in &corners {
            slips.extend(corner.slip(&simulation, masks)?);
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

/// A cell in the corner of a block, and its neighbours, in grid coordinates.
struct Corner {
    cell: (u64, u64),
    seen: Vec<(u64, u64)>,
    /// There are several if the block is one cell thick.
    unseen: Vec<(u64, u64)>,
}

/// A cell that gets the wrong state.
struct Slip {
    cell: (u64, u64),
    was_alive: bool,
    is_alive: bool,
}

impl Corner {
    fn slip(&self, simulation: &Simulation, masks: Masks) -> Result<Option<Slip>> {
        let count = |cells: &[(u64, u64)]| -> Result<usize> {
            let states = cells.iter().map(|&(x, y)| simulation.is_alive(x, y));
            states.map(|state| state.map(usize::from)).sum()
        };
        let unseen = count(&self.unseen)?;
        if unseen == 0 {
            return Ok(None);
        }
        let seen = count(&self.seen)?;
        let was_alive = simulation.is_alive(self.cell.0, self.cell.1)?;
        let is_alive = masks.next(was_alive, seen);
        let is_wrong = is_alive != masks.next(was_alive, seen + unseen);
        Ok(is_wrong.then_some(Slip {
            cell: self.cell,
            was_alive,
            is_alive,
        }))
    }
}

fn corners(grid: Grid, partition: &Partition) -> Vec<Corner> {
    let mut blind_directions: BTreeMap<Cell, Vec<(i64, i64)>> = BTreeMap::new();
    for (_, block) in partition.areas() {
        for (y, dy) in [(block.top, -1), (block.bottom, 1)] {
            for (x, dx) in [(block.left, -1), (block.right, 1)] {
                blind_directions.entry((x, y)).or_default().push((dx, dy));
            }
        }
    }
    let corners = blind_directions.into_iter().map(|((x, y), blind)| {
        let mut corner = Corner {
            cell: (x as u64, y as u64),
            seen: Vec::new(),
            unseen: Vec::new(),
        };
        for (dx, dy) in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy))) {
            let neighbour = on_axis(grid.x, x + dx).zip(on_axis(grid.y, y + dy));
            if blind.contains(&(dx, dy)) {
                corner.unseen.extend(neighbour);
            } else if (dx, dy) != (0, 0) {
                corner.seen.extend(neighbour);
            }
        }
        corner
    });
    corners.collect()
}

/// The place on a bounded axis that a position stands for, unless it is beyond a dead border.
fn on_axis(axis: Axis, position: i64) -> Option<u64> {
    let wrapped = position.rem_euclid(axis.size()? as i64);
    (wrapped == position || axis.edges() == Some(Edges::Wrap)).then_some(wrapped as u64)
}
