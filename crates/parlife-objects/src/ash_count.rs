//! What was found in the ash of a bounded grid.

use parlife_model::{Axis, Edges, Grid, Rect};
use serde::{Deserialize, Serialize};

use crate::census::Census;
use crate::geometry::Bounds;

/// Reading more areas than this one by one is slower than reading the grid.
const MOST_AREAS: usize = 4096;

/// What was found in some [`Ash`](crate::Ash).
#[derive(Default, Serialize, Deserialize)]
pub struct AshCount {
    /// The objects.
    pub census: Census,
    /// The number of clusters that were not seen to repeat alone on the plane.
    pub restless_clusters: u64,
    /// The live cells in those.
    pub restless_cells: u64,
    /// The boxes of those, and of the ships.
    pub(crate) disturbances: Vec<Bounds>,
}

impl AshCount {
    /// Where the envelope can still grow if it is extended to so many generations in all. Everything
    /// else repeats in its place, and nothing travels faster than a cell a generation.
    pub fn areas_within_reach(&self, grid: Grid, generations: u64) -> Vec<Rect> {
        let on_grid = |bounds: &Bounds| {
            let Bounds { min, max } = bounds.grown(generations as i64);
            let whole = grid.area();
            let (x, width) = on_axis(grid.x, whole.width, min.x, max.x);
            let (y, height) = on_axis(grid.y, whole.height, min.y, max.y);
            Rect {
                x,
                y,
                width,
                height,
            }
        };
        let areas: Vec<_> = self.disturbances.iter().map(on_grid).collect();
        let cells = areas
            .iter()
            .map(|area| area.cells())
            .fold(0, u128::saturating_add);
        if areas.len() > MOST_AREAS || cells >= grid.area().cells() {
            return vec![grid.area()];
        }
        areas
    }
}

/// The start and the length of a stretch of an axis. One that crosses a seam takes the whole axis.
fn on_axis(axis: Axis, length: u64, first: i64, last: i64) -> (u64, u64) {
    let (start, end) = (first.max(0), (last + 1).min(length as i64));
    if axis.edges() == Some(Edges::Wrap) && (start, end) != (first, last + 1) {
        return (0, length);
    }
    (start as u64, (end - start) as u64)
}
