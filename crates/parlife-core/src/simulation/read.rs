//! Looking at the cells.

use parlife_model::{
    CellHash, CellSource, Error, Grid, Quadtree, Rect, Result, SpanSink, Totals, machine, refuse,
};

use super::handle::Simulation;

impl Simulation {
    /// Whether a cell is alive. One outside the grid is an error.
    pub fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        let grid = self.grid();
        if !grid.area().contains(x, y) {
            refuse!(OutsideGrid, "cell {x}, {y} is outside {grid}");
        }
        self.state.cells.engine().is_alive(x, y)
    }

    /// The number of cells that are alive in one simulation and dead in the other. Their grids must
    /// have the same size, and be shared by the same ranks.
    pub fn difference(&self, other: &Self) -> Result<u128> {
        let (grid, other_grid) = (self.grid(), other.grid());
        if grid.area() != other_grid.area() {
            refuse!(Invalid, "{grid} cannot be compared with {other_grid}");
        }
        if self.cluster().ranks() != other.cluster().ranks() {
            refuse!(Invalid, "simulations on different ranks cannot be compared");
        }
        self.state.cells.check_intact()?;
        other.state.cells.check_intact()?;
        self.state.cells.difference(&other.state.cells)
    }

    /// The number of live cells.
    pub fn population(&self) -> u128 {
        self.state.population()
    }

    /// The births and deaths so far, if [`Settings::count_births`](crate::Settings::count_births) was set.
    pub fn totals(&self) -> Option<Totals> {
        self.state.totals()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.state.cells.engine().bounds()
    }

    /// A fingerprint of the live cells.
    pub fn hash(&self) -> CellHash {
        self.state.cells.engine().hash()
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.state.cells.engine().for_each_span(area, sink)
    }

    /// The live cells as a tree. It is quick if HashLife holds them, however many they are. From any
    /// other engine it is built within the memory limit.
    ///
    /// ```
    /// use parlife_core::{Input, Settings};
    ///
    /// let mut life = Input::text("x = 3, y = 3\nbo$2bo$3o!").load(&Settings::default())?;
    /// let glider = life.tree()?;
    /// life.load_tree(&glider.moved(1 << 40, 0)?)?;
    /// assert_eq!(life.population(), 10);
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn tree(&self) -> Result<Quadtree> {
        self.state.cells.tree()
    }

    /// The bytes that are left of this rank's limit.
    pub(crate) fn spare_memory(&self) -> u64 {
        self.state.cells.spare_memory()
    }

    /// The live cells as `(x, y)` in grid coordinates, sorted by y and then x. This takes 16 bytes
    /// a cell; [`Simulation::for_each_span`] takes none.
    pub fn cells(&self) -> Result<Vec<(u64, u64)>> {
        let mut cells = Vec::new();
        if let Some(tree) = self.held_tree()? {
            let count = tree.population().try_into().unwrap_or(usize::MAX);
            if cells.try_reserve_exact(count).is_err() {
                let needed = tree
                    .population()
                    .saturating_mul(size_of::<(u64, u64)>() as u128);
                return Err(Error::memory(needed, machine::available_memory()));
            }
        }
        self.for_each_span(self.grid().area(), &mut |span| {
            cells.extend(span.columns().map(|x| (x, span.y)));
            Ok(())
        })?;
        Ok(cells)
    }

    /// Like [`Simulation::cells`], but counted from the origin.
    pub fn centred_cells(&self) -> Result<Vec<(i64, i64)>> {
        let grid = self.grid();
        let centred = |(x, y)| (grid.x.centred(x), grid.y.centred(y));
        Ok(self.cells()?.into_iter().map(centred).collect())
    }
}

impl CellSource for Simulation {
    fn grid(&self) -> Grid {
        self.state.cells.grid
    }

    fn bounds(&self) -> Option<Rect> {
        self.state.cells.engine().bounds()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.state.cells.engine().for_each_span(area, sink)
    }

    fn held_tree(&self) -> Result<Option<Quadtree>> {
        self.state.cells.held_tree()
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        self.state.cells.check_room(bytes)
    }
}
