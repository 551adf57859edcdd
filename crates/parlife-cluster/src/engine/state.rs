//! One rank's part of an engine that spans a cluster.

use std::time::Duration;

use parlife_model::engine::{Engine, Usage};
use parlife_model::{Grid, Rect, Result, Rule, Settings, SpanSink, SpanSource};
use serde::{Deserialize, Serialize};

use super::halo::HaloExchange;
use super::holding::{Distribution, Holding};
use crate::partition::{Imbalance, Partition};
use crate::ranks::Cluster;

/// A grid of up to so many cells is cut evenly, without a look at its cells.
const SMALL_GRID: u128 = 1 << 20;

/// What one rank holds and has done.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Workload {
    /// The rank's block, if it has any cells.
    pub block: Option<Rect>,
    /// The live cells in the block.
    pub population: u128,
    /// The cell updates that it computed and did not skip.
    pub work: u128,
    /// The time spent advancing cells.
    pub compute_time: Duration,
    /// The time spent, while advancing, on talking to other ranks, waiting for them and moving the cuts.
    pub exchange_time: Duration,
    /// The bytes of halo that it sent.
    pub halo_bytes: u64,
    /// How often the cuts have moved.
    pub moves: u64,
}

/// An engine for a whole grid, made of one block engine on each rank.
///
/// Every rank has one of these, and they act together. A method of [`Engine`] that looks at cells
/// or changes them is collective, and gives every rank the same answer, except that sources and
/// sinks run on rank 0 alone. [`Engine::usage`] and [`Engine::set_aside`] concern this rank.
///
/// The cuts between blocks start out even, which suits a grid that is occupied throughout. The first
/// list of cells places them anew, and a run moves them whenever that pays. To move them, every
/// rank replaces its block engine with a new one.
///
/// After an error, the other ranks may still be inside the call. The rank must then return that
/// error from its job: see [`Cluster::run`].
pub struct ClusterEngine {
    pub(super) cluster: Cluster,
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    pub(super) settings: Settings,
    pub(super) distribution: Distribution,
    pub(super) partition: Partition,
    pub(super) holding: Holding,
    pub(super) halo: HaloExchange,
    /// The stride that all ranks have agreed on.
    pub(super) stride: u64,
    /// Whether the cuts have been placed, so that a list of cells can go straight to the blocks.
    pub(super) is_placed: bool,
    /// Whether the last pass changed no cell on any rank.
    pub(super) is_settled: bool,
    /// Whether some rank was short of memory after the last advance, or `None` after an edit.
    pub(super) is_short_of_memory: Option<bool>,
    pub(super) imbalance: Imbalance,
    /// The bytes of this rank's limit that are left to others.
    pub(super) set_aside: u64,
    /// The running totals of [`ClusterEngine::workload`].
    pub(super) done: Workload,
}

impl ClusterEngine {
    /// An empty grid. Collective; the settings are this rank's.
    pub fn new(
        cluster: &Cluster,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
        distribution: Distribution,
    ) -> Result<Self> {
        let area = grid.area();
        let partition = match distribution {
            Distribution::Blocks { .. } => Partition::even(area, cluster.ranks()),
            Distribution::OnRoot(_) => Partition::on_root(area, cluster.ranks()),
        };
        let mut engine = Self {
            cluster: cluster.clone(),
            grid,
            rule,
            settings: settings.clone(),
            distribution,
            partition,
            holding: Holding::Nothing,
            halo: HaloExchange::new(cluster, grid),
            stride: 1,
            is_placed: area.cells() <= SMALL_GRID || rule.fills_empty_space(),
            is_settled: false,
            is_short_of_memory: None,
            imbalance: Imbalance::default(),
            set_aside: 0,
            done: Workload::default(),
        };
        engine.start_empty()?;
        Ok(engine)
    }

    /// Gives this rank an empty engine for its block. Engines remember their halos, so all ranks
    /// do it at once.
    pub(super) fn start_empty(&mut self) -> Result<()> {
        self.holding = Holding::Nothing;
        if let Some(block) = self.partition.block(self.cluster.rank()) {
            self.holding = self.create(block)?;
        }
        if let Some(block) = self.holding.block() {
            self.halo
                .find_neighbours(&self.partition, block.halo_depth());
        }
        let stride = self.own().map_or(1, Engine::stride);
        self.stride = self.cluster.all_reduce(stride, u64::max);
        self.note_edit();
        self.share_the_limit();
        Ok(())
    }

    pub(super) fn create(&self, block: Rect) -> Result<Holding> {
        let Self {
            grid,
            rule,
            ref settings,
            ..
        } = *self;
        Ok(match self.distribution {
            Distribution::Blocks { create, .. } => {
                Holding::Block(create(grid, block, rule, settings)?)
            }
            Distribution::OnRoot(create) => Holding::Grid(create(grid, rule, settings)?),
        })
    }

    pub(super) fn note_edit(&mut self) {
        self.is_settled = false;
        self.is_short_of_memory = None;
    }

    /// Tells this rank's engine how much of the limit is left to others.
    pub(super) fn share_the_limit(&mut self) {
        if let Some(engine) = self.holding.engine_mut() {
            engine.set_aside(self.set_aside);
        }
    }

    /// Changes every rank's own engine, and returns only if all could.
    pub(super) fn edit_all(
        &mut self,
        change: impl FnOnce(&mut (dyn Engine + 'static)) -> Result<()>,
    ) -> Result<()> {
        self.note_edit();
        let outcome = self.holding.engine_mut().map_or(Ok(()), change);
        // If several could not, the same one says so in every run.
        let rank = self.cluster.rank();
        let failed = if outcome.is_err() { rank } else { usize::MAX };
        if self.cluster.all_reduce(failed, usize::min) == rank {
            return outcome;
        }
        self.cluster.barrier();
        Ok(())
    }

    /// Replaces the cuts, and all cells with those that each rank's `source` gives for its own
    /// block. Collective.
    pub fn replace(&mut self, partition: Partition, source: SpanSource<'_>) -> Result<()> {
        self.partition = partition;
        self.start_empty()?;
        self.edit_all(|engine| engine.load(source))
    }

    /// Another engine with the same cells and cuts. Collective.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            cluster: self.cluster.clone(),
            settings: self.settings.clone(),
            partition: self.partition.clone(),
            holding: Holding::Nothing,
            halo: HaloExchange::new(&self.cluster, self.grid),
            imbalance: Imbalance::default(),
            set_aside: 0,
            done: Workload::default(),
            ..*self
        };
        let own_cells = |sink: &mut SpanSink<'_>| self.own_spans(self.grid.area(), sink);
        copy.replace(self.partition.clone(), Box::new(own_cells))?;
        Ok(copy)
    }

    /// How the grid is divided at present.
    pub fn partition(&self) -> &Partition {
        &self.partition
    }

    /// The engine for this rank's own cells, if it has any.
    pub fn own(&self) -> Option<&dyn Engine> {
        self.holding.engine()
    }

    pub(super) fn own_spans(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        match self.own() {
            Some(engine) => engine.for_each_span(area, sink),
            None => Ok(()),
        }
    }

    pub(super) fn own_usage(&self) -> Usage {
        self.own().map(Engine::usage).unwrap_or_default()
    }

    pub(super) fn stored_bytes(&self) -> u64 {
        self.holding.block().map_or(0, |block| block.stored_bytes())
    }

    /// What this rank holds and has done. It needs no other rank.
    pub fn workload(&self) -> Workload {
        Workload {
            block: self.partition.block(self.cluster.rank()),
            population: self.own().map_or(0, Engine::population),
            halo_bytes: self.halo.bytes,
            ..self.done
        }
    }
}
