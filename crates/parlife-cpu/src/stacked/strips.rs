//! How a batch of grids is cut into strips.

use std::ops::Range;

use parlife_model::{Edges, Grid};

/// The strips in a stack: one for each bit of a byte.
pub(super) const LAYERS: usize = 8;

/// The bytes of a stack that stays in the cache.
const CACHED_BYTES: usize = 1 << 16;
/// The bytes of the largest stack.
const LARGEST_BYTES: usize = 1 << 23;

/// Grids of one size that lie one after another in an array, cut into strips of whole rows.
///
/// A strip is advanced inside a *window*: its own rows, and a row more on each side for each
/// generation. The window is treated as a grid of its own. That is wrong at its top and its bottom,
/// but the error moves a row a generation, and so never reaches the strip. At a dead edge the window
/// stops short, and its own edge is the true one. A small grid is one strip, and its own window.
///
/// Every eight strips in a row make a *group*, whose cells are therefore one stretch of the array.
#[derive(Clone, Copy, Debug)]
pub struct Strips {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) wraps: bool,
    pub(super) generations: usize,
    pub(super) window_rows: usize,
    /// The rows of a strip. The last of a grid may have fewer.
    rows: usize,
    strips_a_grid: usize,
    grids: usize,
}

/// Where one strip and its window are.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    /// The index in the array of its grid's first cell.
    pub(super) grid_start: usize,
    /// The row of the grid at which the window starts. On a torus it may run past the last.
    pub(super) window_top: usize,
    /// The window's rows above the strip.
    pub(super) rows_above: usize,
    pub(super) rows: usize,
}

impl Strips {
    /// The strips for advancing `grids` bounded grids, at least one, that are in memory. There are
    /// none if a stack would be too large.
    pub fn new(grid: Grid, grids: usize, generations: u64) -> Option<Self> {
        let (width, height) = grid.size()?;
        let (width, height) = (width as usize, height as usize);
        let generations = usize::try_from(generations).ok()?;
        let margins = generations.saturating_mul(2);

        let most_rows = (CACHED_BYTES / width).max(margins.saturating_mul(8)).max(1);
        let mut wanted = height.div_ceil(most_rows);
        if wanted > 1 || grids < LAYERS {
            // A group takes the same time whether or not it is full.
            wanted = (wanted * grids).next_multiple_of(LAYERS) / grids;
        }
        let mut rows = height.div_ceil(wanted);
        let window_rows = rows.saturating_add(margins).min(height);
        if window_rows == height {
            rows = height;
        }
        let strips = Self {
            width,
            height,
            wraps: grid.edges() == Some(Edges::Wrap),
            generations,
            window_rows,
            rows,
            strips_a_grid: height.div_ceil(rows),
            grids,
        };
        (strips.stack_bytes() <= LARGEST_BYTES).then_some(strips)
    }

    /// The number of groups.
    pub fn groups(&self) -> usize {
        self.count().div_ceil(LAYERS)
    }

    /// The cells of the array that a group's strips hold.
    pub fn cells_of(&self, group: usize) -> Range<usize> {
        let strips = self.in_group(group);
        self.first_cell(strips.start)..self.first_cell(strips.end)
    }

    /// The cell updates that all groups take, with those that are thrown away.
    pub fn work(&self) -> u128 {
        let cells = self.groups() as u128 * (LAYERS * self.stack_bytes()) as u128;
        cells.saturating_mul(self.generations as u128)
    }

    /// The bytes of one generation of a stack, which has a border of one cell.
    pub fn stack_bytes(&self) -> usize {
        (self.width + 2) * (self.window_rows + 2)
    }

    /// The numbers of a group's strips.
    pub(super) fn in_group(&self, group: usize) -> Range<usize> {
        LAYERS * group..self.count().min(LAYERS * (group + 1))
    }

    pub(super) fn strip(&self, number: usize) -> Strip {
        let top = number % self.strips_a_grid * self.rows;
        let rows_above = if self.strips_a_grid == 1 {
            0
        } else if self.wraps {
            self.generations
        } else {
            let lowest_window = self.height - self.window_rows;
            top - top.saturating_sub(self.generations).min(lowest_window)
        };
        Strip {
            grid_start: number / self.strips_a_grid * self.width * self.height,
            window_top: (top + self.height - rows_above) % self.height,
            rows_above,
            rows: self.rows.min(self.height - top),
        }
    }

    fn count(&self) -> usize {
        self.grids * self.strips_a_grid
    }

    fn first_cell(&self, number: usize) -> usize {
        let grid = number / self.strips_a_grid;
        let top = number % self.strips_a_grid * self.rows;
        (grid * self.height + top) * self.width
    }
}
