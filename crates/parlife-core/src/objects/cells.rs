//! What identifying and counting have in common: the cap, and the cells on the plane.

use parlife_cluster::Cluster;
use parlife_model::{Axis, Cycle, Edges, Grid, MAX_GENERATIONS, Result, Settings};
use parlife_objects::{BYTES_A_CELL, Cell, Classifier, OnProgress};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::scout::classifier_with_scout;
use crate::simulation::Simulation;

/// The generations that a pattern gets to stabilise, unless a cap is given: 10^5 where it can grow
/// without end, and 10^6 on a bounded grid.
pub fn default_cap(grid: Grid) -> u64 {
    match grid.size() {
        Some(_) => 1_000_000,
        None => 100_000,
    }
}

/// Does some work on rank 0, and gives all ranks its result. Collective.
pub(super) fn on_root<T: Serialize + DeserializeOwned>(
    cluster: &Cluster,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if cluster.ranks() == 1 {
        return work();
    }
    Ok(cluster.broadcast(cluster.is_root().then(work).transpose()?))
}

impl Simulation {
    pub(super) fn classifier(&self) -> Result<Classifier> {
        let settings = Settings {
            max_memory: self.spare_memory(),
            ..self.settings().clone()
        };
        classifier_with_scout(self.rule(), &settings, settings.threads)
    }

    /// On rank 0 the live cells, sorted. Where the grid wraps around, it is cut open along its widest
    /// empty lanes, so that an object on a seam is whole. Collective.
    pub(super) fn cells_on_plane(&self) -> Result<Vec<Cell>> {
        let bytes = self.population().saturating_mul(BYTES_A_CELL.into());
        parlife_model::CellSource::check_room(self, bytes.try_into().unwrap_or(u64::MAX))?;
        let grid = self.grid();
        let cells = self.cells()?;
        let unwrap_x = unwrapping(grid.x, cells.iter().map(|&(x, _)| x));
        let unwrap_y = unwrapping(grid.y, cells.iter().map(|&(_, y)| y));
        let on_plane = |(x, y)| Cell {
            x: unwrap_x(x),
            y: unwrap_y(y),
        };
        let mut cells: Vec<_> = cells.iter().copied().map(on_plane).collect();
        cells.sort_unstable();
        Ok(cells)
    }

    /// Advances to the start of the cycle, if there is one within `cap` more generations, and else by
    /// those. The transient, like the progress, counts from the present generation.
    pub(super) fn settle_within(
        &mut self,
        cap: u64,
        progress: &mut OnProgress<'_>,
    ) -> Result<Option<Cycle>> {
        let start = self.generation();
        let end = start.saturating_add(cap).min(MAX_GENERATIONS);
        let observe = |life: &Self| progress(life.generation().saturating_sub(start));
        let cycle = self.find_cycle(end, false, observe)?;
        Ok(cycle.map(|cycle| Cycle {
            transient: cycle.transient.saturating_sub(start),
            ..cycle
        }))
    }
}

/// The way from an axis to the plane's, which moves the `positions` before its widest gap to its end.
fn unwrapping<I: Iterator<Item = u64>>(axis: Axis, positions: I) -> impl Fn(u64) -> i64 + use<I> {
    let length = axis.size().unwrap_or(0);
    let mut cut = 0;
    if axis.edges() == Some(Edges::Wrap) {
        let mut positions: Vec<u64> = positions.collect();
        positions.sort_unstable();
        let gaps = positions
            .windows(2)
            .map(|pair| (pair[1] - pair[0], pair[1]));
        if let Some((widest, end)) = gaps.max()
            && widest > positions[0] + length - positions[positions.len() - 1]
        {
            cut = end;
        }
    }
    move |position| {
        (if position < cut {
            position + length
        } else {
            position
        }) as i64
    }
}
