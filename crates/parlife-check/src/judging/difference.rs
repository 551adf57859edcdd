//! The cells in which an output differs from the right result.

use std::io::Write;

use parlife_core::picture::{Mark, write_difference};
use parlife_core::{Grid, Rect, Result};

use crate::cells::area::{Area, Cell};
use crate::cells::set::{CellSet, Word};

/// About the most wrong cells that are held against each of hundreds of explanations.
const SAMPLE: u64 = 2000;

#[derive(Clone, Copy)]
pub(crate) struct Difference<'a> {
    pub(crate) right: &'a CellSet,
    pub(crate) given: &'a CellSet,
}

impl<'a> Difference<'a> {
    pub(super) fn missing(self) -> impl Iterator<Item = Word> + Clone + 'a {
        self.right.without(self.given)
    }

    pub(super) fn extra(self) -> impl Iterator<Item = Word> + Clone + 'a {
        self.given.without(self.right)
    }

    fn words(self) -> impl Iterator<Item = Word> + 'a {
        self.missing().chain(self.extra())
    }

    /// The wrong cells, in no set order.
    pub(super) fn cells(self) -> impl Iterator<Item = Cell> + 'a {
        self.words().flat_map(Word::cells)
    }

    pub(super) fn bounds(self) -> Option<Area> {
        Area::around(self.words().flat_map(Word::ends))
    }

    /// Wrong cells from wherever there are some: all of them, if they are few.
    pub(super) fn sample(self) -> Vec<Cell> {
        let count: u64 = self.words().map(Word::population).sum();
        let step = count / SAMPLE + 1;
        self.cells().step_by(step as usize).collect()
    }

    /// Writes a PNG. Cells outside the grid are left out.
    pub(crate) fn draw(self, grid: Grid, out: &mut dyn Write) -> Result<()> {
        let on_grid = |(x, y): Cell| {
            let x = grid.x.zero().checked_add_signed(x)?;
            let y = grid.y.zero().checked_add_signed(y)?;
            grid.area().contains(x, y).then_some((x, y))
        };
        let wrong = self.cells().filter_map(on_grid);
        let bounds = wrong.map(|(x, y)| Rect::cell(x, y)).reduce(Rect::union);

        let right = self.right.cells().map(|cell| (cell, Mark::Right));
        let missing = self.missing().flat_map(Word::cells);
        let extra = self.extra().flat_map(Word::cells);
        let marked = right
            .chain(missing.map(|cell| (cell, Mark::Missing)))
            .chain(extra.map(|cell| (cell, Mark::Extra)))
            .filter_map(|(cell, mark)| on_grid(cell).map(|(x, y)| (x, y, mark)));
        write_difference(grid, bounds, marked, out)
    }
}
