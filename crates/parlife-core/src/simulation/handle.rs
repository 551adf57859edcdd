//! The simulation itself, and what it can tell without a look at its cells.

use parlife_cluster::{Cluster, Workload};
use parlife_model::{Grid, Result, Rule, Settings, refuse};

use super::cells::Cells;
use super::ledger::Ledger;
use super::repeats::{Repeat, Search};
use super::series::Series;
use super::state::State;

/// Cells on a grid, advancing under a rule.
///
/// On a [`Cluster`], every rank must call the methods that look at cells or change them, in the
/// same order and with the same arguments. Cells come in and go out on rank 0 alone, and all
/// other results are the same on every rank.
///
/// In one process, a load whose source fails keeps the cells given before the fault.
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
    pub(super) state: State,
    pub(super) series: Option<Series>,
    /// Set once the cells are known to repeat.
    pub(super) repeat: Option<Repeat>,
    /// Set while a search for the cycle is unfinished.
    pub(super) search: Option<Search>,
    /// The generation that the input belonged to.
    pub(super) first_generation: u64,
}

impl Simulation {
    /// An empty grid at generation 0.
    pub fn new(grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        Self::on(&Cluster::solo(), grid, rule, settings)
    }

    /// An empty grid shared among the ranks of a cluster. The settings are those of this rank.
    pub fn on(cluster: &Cluster, grid: Grid, rule: Rule, settings: &Settings) -> Result<Self> {
        if rule.fills_empty_space() && grid.size().is_none() {
            refuse!(
                UnsupportedRule,
                "rule {rule} has B0, which would fill {grid}: give the grid a size"
            );
        }
        let state = State {
            cells: Cells::new(cluster, grid, rule, settings)?,
            generation: 0,
            ledger: settings.count_births.then(Ledger::default),
        };
        Ok(Self {
            state,
            series: None,
            repeat: None,
            search: None,
            first_generation: 0,
        })
    }

    /// Another simulation with the same cells, generation, totals, series and settings. It has a
    /// memory limit of its own, and does not take over an unfinished search for the cycle.
    ///
    /// ```
    /// use parlife_core::{Edges, Grid, Rule, Settings, Simulation, Soup};
    ///
    /// let mut life = Simulation::new(Grid::new(100, 100, Edges::Wrap)?, Rule::LIFE, &Settings::default())?;
    /// life.fill(Soup::new(0.5, 1)?)?;
    /// let mut twin = life.try_clone()?;
    /// twin.set_cell(50, 50, !life.is_alive(50, 50)?)?;
    /// assert_eq!(life.difference(&twin)?, 1);
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn try_clone(&self) -> Result<Self> {
        let state = State {
            cells: self.state.cells.try_clone()?,
            ..self.state
        };
        Ok(Self {
            state,
            search: None,
            ..*self
        })
    }

    /// Moves the cuts between the ranks' blocks now, if others would share the work better. A run
    /// does this by itself when it pays.
    pub fn rebalance(&mut self) -> Result<()> {
        self.state.cells.rebalance()
    }

    /// Whether the cells and totals are those of [`Simulation::generation`], which only an error
    /// can change. It needs no other rank.
    ///
    /// If it holds after an advance ran out of memory, all ranks got that error and may go on
    /// together. If not, this rank must return its error without another collective call.
    pub fn is_intact(&self) -> bool {
        self.state.cells.is_intact()
    }

    /// What this rank holds and has done. It needs no other rank.
    pub fn workload(&self) -> Workload {
        self.state.cells.workload()
    }

    /// The names of the engines that have advanced this rank's cells, in the order in which they
    /// first did: `tiles` for the processor, or `gpu`. It needs no other rank.
    pub fn engines(&self) -> Vec<&'static str> {
        self.state.cells.engines()
    }

    /// How it uses this rank's machine.
    pub(crate) fn settings(&self) -> &Settings {
        &self.state.cells.settings
    }

    /// The ranks that share it.
    pub(crate) fn cluster(&self) -> &Cluster {
        &self.state.cells.cluster
    }

    /// Advancing by multiples of this is fastest. It may change as the run goes, and it needs no
    /// other rank.
    pub fn stride(&self) -> u64 {
        self.state.cells.engine().stride()
    }

    /// The grid.
    pub fn grid(&self) -> Grid {
        self.state.cells.grid
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.state.cells.rule
    }

    /// The generations advanced so far.
    pub fn generation(&self) -> u64 {
        self.state.generation
    }

    /// The generation that the first cells belonged to, as in RLE's `Gen=`. A file that is written
    /// counts from there, and [`Simulation::generation`] from 0.
    pub fn first_generation(&self) -> u64 {
        self.first_generation
    }

    pub(crate) fn set_first_generation(&mut self, generation: u64) {
        self.first_generation = generation;
    }
}
