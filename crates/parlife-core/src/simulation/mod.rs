//! A grid, its rule and its history: the library's front door.

pub mod checkpoint;
mod lookout;
mod repeat;
mod run;
mod series;
mod settle;
mod shortcut;
#[cfg(test)]
mod tests;

use parlife_cluster::{Cluster, Share, Workload};
use parlife_model::{
    CellHash, CellSource, Error, ErrorKind, Grid, Rect, Result, Rule, Settings, Soup, Span,
    SpanSink, Totals, U256,
};

use self::lookout::Lap;
pub use self::series::Row;
use self::series::Series;
use self::settle::Search;

/// The generations between two looks at the cells are a multiple of this.
const HALO: u64 = 12;

/// Cells on a grid, advancing under a rule.
///
/// On a [`Cluster`], every rank must call the methods that look at cells or change them, in the
/// same order and with the same arguments. Cells come in and go out on rank 0 alone, and all
/// other results are the same on every rank.
///
/// A load whose source fails keeps the cells given before the fault.
///
/// # Running out of memory
///
/// An advance that runs out of memory returns [`ErrorKind::Memory`](parlife_model::ErrorKind::Memory), as does every later one. If
/// [`Simulation::is_intact`] then holds, it has stopped at an earlier generation, with the cells,
/// totals and series of that generation. They can be read and [saved](Simulation::save).
///
/// | Engine | Intact afterwards |
/// |---|---|
/// | The processor, in one process | Always |
/// | The processor, on several ranks | Unless one went from under half of its limit to all of it within 720 generations, or overflowed while cuts moved |
/// | A GPU, whose error is [`ErrorKind::DeviceMemory`](parlife_model::ErrorKind::DeviceMemory) | Never |
///
/// A search for the cycle also loses the cells if they no longer fit when it goes back to a copy.
pub struct Simulation {
    grid: Grid,
    rule: Rule,
    share: Share,
    generation: u64,
    /// `None` when births are not counted.
    births: Option<U256>,
    /// The cells put in from outside, as of the last advance. Deaths follow from it.
    seeded: U256,
    /// The population before the edits that `seeded` does not hold yet, if there are any.
    before_edits: Option<u128>,
    series: Option<Series>,
    /// Set once the cells are known to repeat.
    lap: Option<Lap>,
    /// Set while a search for the cycle is unfinished.
    search: Option<Search>,
    /// The generation that the input belonged to.
    first_generation: u64,
    cluster: Cluster,
}

impl Simulation {
    /// An empty grid at generation 0.
    pub fn new(grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        Self::on(&Cluster::solo(), grid, rule, settings)
    }

    /// An empty grid shared among the ranks of a cluster. The settings are those of this rank.
    pub fn on(cluster: &Cluster, grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        if rule.fills_empty_space() && grid.size().is_none() {
            return Err(Error::new(
                ErrorKind::UnsupportedRule,
                format!("rule {rule} has B0, which would fill {grid}: give the grid a size"),
            ));
        }
        Ok(Self {
            grid,
            rule,
            share: crate::engine::share(cluster, grid, rule, settings)?,
            generation: 0,
            births: settings.count_births.then_some(U256::ZERO),
            seeded: U256::ZERO,
            before_edits: None,
            series: None,
            lap: None,
            search: None,
            first_generation: 0,
            cluster: cluster.clone(),
        })
    }

    /// Prepares for cells all over the grid, or refuses at once if they cannot fit.
    pub fn reserve_dense(&mut self) -> Result<()> {
        self.share.reserve_dense()
    }

    /// Brings to life the cells that `source` gives to its sink. One outside the grid is an error.
    pub fn load(&mut self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        self.begin_edit();
        self.share.load(source)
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
        let grid = self.grid;
        self.load(|sink| {
            cells
                .into_iter()
                .try_for_each(|(x, y)| match grid.x.locate(x).zip(grid.y.locate(y)) {
                    Some((x, y)) => sink(Span::cell(x, y)),
                    None => Err(Error::new(
                        ErrorKind::OutsideGrid,
                        format!("cell {x}, {y} is outside {grid}"),
                    )),
                })
        })
    }

    /// Adds a soup's live cells to a bounded grid.
    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        if self.grid.size().is_none() {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("a soup cannot fill {}: give the grid a size", self.grid),
            ));
        }
        self.begin_edit();
        self.share.fill(soup)
    }

    fn begin_edit(&mut self) {
        (self.lap, self.search) = (None, None);
        self.series
            .iter_mut()
            .for_each(|series| series.next_activity = None);
        if self.births.is_some() && self.before_edits.is_none() {
            self.before_edits = Some(self.population());
        }
    }

    /// The cells put in from outside, given the present population.
    fn seeded(&self, population: u128) -> U256 {
        self.seeded + self.before_edits.map_or(0, |before| population - before)
    }

    fn end_edit(&mut self) {
        if self.before_edits.is_some() {
            self.seeded = self.seeded(self.population());
            self.before_edits = None;
        }
    }

    /// Moves the cuts between the ranks' blocks now, if others would share the work better. A run
    /// does this by itself when it pays.
    pub fn rebalance(&mut self) -> Result<()> {
        self.share.rebalance()
    }

    /// Whether the cells and totals are those of [`Simulation::generation`], which only an error
    /// can change. It needs no other rank.
    ///
    /// If it holds after an advance ran out of memory, all ranks got that error and may go on
    /// together. If not, this rank must return its error without another collective call.
    pub fn is_intact(&self) -> bool {
        self.share.is_intact()
    }

    /// What this rank holds and has done. It needs no other rank.
    pub fn workload(&self) -> Workload {
        self.share.workload()
    }

    /// Advancing by multiples of this is fastest.
    pub fn stride(&self) -> u64 {
        self.share.stride(None)
    }

    /// The grid.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The generations advanced so far.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The generation that the first cells belonged to, as in RLE's `Gen=`. A file that is written
    /// counts from there, and [`Simulation::generation`] from 0.
    pub fn first_generation(&self) -> u64 {
        self.first_generation
    }

    pub(crate) fn set_first_generation(&mut self, generation: u64) {
        self.first_generation = generation;
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// The number of live cells.
    pub fn population(&self) -> u128 {
        self.share.population()
    }

    /// The births and deaths so far, if [`Settings::count_births`] was set.
    pub fn totals(&self) -> Option<Totals> {
        let (births, population) = (self.births?, self.population());
        Some(Totals::new(self.seeded(population), births, population))
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        self.share.bounds()
    }

    /// A fingerprint of the live cells.
    pub fn hash(&self) -> CellHash {
        self.share.hash()
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.share.for_each_span(area, sink)
    }

    /// The live cells as `(x, y)` in grid coordinates, sorted by y and then x. This takes 16 bytes
    /// a cell; [`Simulation::for_each_span`] takes none.
    pub fn cells(&self) -> Result<Vec<(u64, u64)>> {
        let mut cells = Vec::new();
        self.for_each_span(self.grid.area(), &mut |span| {
            cells.extend(span.columns().map(|x| (x, span.y)));
            Ok(())
        })?;
        Ok(cells)
    }

    /// Like [`Simulation::cells`], but counted from the origin.
    pub fn centred_cells(&self) -> Result<Vec<(i64, i64)>> {
        Ok(self
            .cells()?
            .into_iter()
            .map(|(x, y)| (self.grid.x.centred(x), self.grid.y.centred(y)))
            .collect())
    }
}

impl CellSource for Simulation {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn bounds(&self) -> Option<Rect> {
        self.share.bounds()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.share.for_each_span(area, sink)
    }

    fn check_room(&self, bytes: u64) -> Result<()> {
        self.share.check_room(bytes)
    }
}
