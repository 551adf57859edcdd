//! Putting cells in and taking them out. Neither counts as a birth or a death.

use parlife_model::{Quadtree, Rect, Result, Soup, Span, SpanSink, refuse};

use super::cell_set::CellSet;
use super::cells::{Cells, check_admitted};
use super::handle::Simulation;

impl Simulation {
    /// Prepares for cells all over the grid, or refuses at once if they cannot fit.
    pub fn reserve_dense(&mut self) -> Result<()> {
        self.state.cells.edit(|engine| engine.reserve_dense())
    }

    /// Brings to life the cells that `source` gives to its sink. One outside the grid is an error.
    pub fn load(&mut self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        self.cells_to_edit().load(source)
    }

    /// Brings to life a tree's cells. One outside the grid is an error. HashLife takes the tree as it
    /// is, and any other engine expands it, or refuses at once if it cannot fit.
    pub fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        self.cells_to_edit().load_tree(tree)
    }

    pub(crate) fn load_set(&mut self, cells: CellSet<'_>) -> Result<()> {
        match cells {
            CellSet::Spans(source) => self.load(source),
            CellSet::Tree(tree) => self.load_tree(&tree),
        }
    }

    /// Brings cells to life, given as `(x, y)` in grid coordinates.
    pub fn set_cells(&mut self, cells: impl IntoIterator<Item = (u64, u64)>) -> Result<()> {
        self.load(|sink| {
            cells
                .into_iter()
                .try_for_each(|(x, y)| sink(Span::cell(x, y)))
        })
    }

    /// Brings cells to life, given as `(x, y)` from the origin in the middle of the grid, as Golly
    /// counts. This is the way to put cells on the plane.
    ///
    /// ```
    /// use parlife_core::{Grid, Rule, Settings, Simulation};
    ///
    /// let mut blinker = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
    /// blinker.set_centred([(-1, 0), (0, 0), (1, 0)])?;
    /// blinker.advance(1)?;
    /// assert_eq!(blinker.centred_cells()?, [(0, -1), (0, 0), (0, 1)]);
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn set_centred(&mut self, cells: impl IntoIterator<Item = (i64, i64)>) -> Result<()> {
        let grid = self.grid();
        self.load(|sink| {
            for (x, y) in cells {
                let (Some(column), Some(row)) = (grid.x.locate(x), grid.y.locate(y)) else {
                    refuse!(OutsideGrid, "cell {x}, {y} is outside {grid}");
                };
                sink(Span::cell(column, row))?;
            }
            Ok(())
        })
    }

    /// Adds a soup's live cells to a bounded grid.
    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        let grid = self.grid();
        if grid.size().is_none() {
            refuse!(Invalid, "a soup cannot fill {grid}: give the grid a size");
        }
        self.cells_to_edit().edit(|engine| engine.fill(soup))
    }

    /// Makes one cell alive or dead.
    pub fn set_cell(&mut self, x: u64, y: u64, is_alive: bool) -> Result<()> {
        check_admitted(self.grid(), x, y)?;
        if is_alive {
            self.set_cells([(x, y)])
        } else {
            self.clear(Rect::cell(x, y))
        }
    }

    /// Kills the cells inside `area`, which may reach beyond the grid. They do not count as deaths.
    pub fn clear(&mut self, area: Rect) -> Result<()> {
        match area.intersection(self.grid().area()) {
            Some(area) => self.cells_to_edit().edit(|engine| engine.clear(area)),
            None => Ok(()),
        }
    }

    /// The cells, once all that an edit would make untrue is forgotten.
    pub(super) fn cells_to_edit(&mut self) -> &mut Cells {
        self.repeat = None;
        self.search = None;
        if let Some(series) = &mut self.series {
            series.next_activity = None;
        }
        self.state.prepare_to_edit();
        &mut self.state.cells
    }
}
