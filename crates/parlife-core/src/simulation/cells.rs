//! A simulation's cells: their engine, their snapshots, and what a failure has left of them.

use std::time::{Duration, Instant};

use parlife_cluster::{Cluster, Partition, Workload};
use parlife_model::engine::{Engine, Request, Tally};
use parlife_model::quadtree::Point;
use parlife_model::{Error, Grid, Quadtree, Result, Rule, Settings, Span, SpanSink, refuse};

use super::overlap::Overlap;
use super::snapshot::{Content, Draft, Snapshot, SnapshotAccount, matches_packed};
use crate::engine::{Holder, policy};

/// What the cells are good for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Sound,
    /// They outgrew a rank's limit, and stopped at one generation on all ranks. They can be read.
    OutOfMemory {
        limit: u64,
    },
    /// Something failed halfway, and the other ranks may not know.
    Lost,
}

/// The cells of a grid, with no notion of time.
///
/// This adds to an engine what is the same for all of them: cells are checked on their way in, a
/// failure is remembered, and snapshots share the memory limit with the engine. On a cluster, a
/// method that looks at cells or changes them is collective.
pub(super) struct Cells {
    pub(super) cluster: Cluster,
    pub(super) grid: Grid,
    pub(super) rule: Rule,
    pub(super) settings: Settings,
    holder: Holder,
    health: Health,
    snapshots: SnapshotAccount,
    /// The cell updates that this rank has computed, and the time that it has spent advancing.
    work: u128,
    time: Duration,
    /// Whether the present engine has been advanced.
    has_advanced: bool,
    /// The names of what advanced the cells before it.
    earlier_engines: Vec<&'static str>,
}

impl Cells {
    pub(super) fn new(
        cluster: &Cluster,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            cluster: cluster.clone(),
            grid,
            rule,
            settings: settings.clone(),
            holder: Holder::new(cluster, grid, rule, settings)?,
            health: Health::Sound,
            snapshots: SnapshotAccount::default(),
            work: 0,
            time: Duration::ZERO,
            has_advanced: false,
            earlier_engines: Vec::new(),
        })
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        self.check_intact()?;
        Ok(Self {
            cluster: self.cluster.clone(),
            settings: self.settings.clone(),
            holder: self.holder.try_clone()?,
            snapshots: SnapshotAccount::default(),
            work: 0,
            time: Duration::ZERO,
            has_advanced: false,
            earlier_engines: self.engines(),
            ..*self
        })
    }

    /// The engine, to read.
    #[inline]
    pub(super) fn engine(&self) -> &dyn Engine {
        &*self.holder
    }

    pub(super) fn is_in_one_process(&self) -> bool {
        matches!(self.holder, Holder::Process(_))
    }

    /// Does something that loses the cells if it fails, or if another rank does meanwhile.
    fn at_risk<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let health = self.health;
        self.health = Health::Lost;
        let value = work(self)?;
        self.health = health;
        Ok(value)
    }

    /// Changes the cells through their engine.
    pub(super) fn edit(
        &mut self,
        change: impl FnOnce(&mut dyn Engine) -> Result<()>,
    ) -> Result<()> {
        self.holder.set_aside(self.snapshots.bytes());
        if self.is_in_one_process() {
            change(&mut *self.holder)
        } else {
            self.at_risk(|cells| change(&mut *cells.holder))
        }
    }

    /// Brings to life the cells of rank 0's `source`, and refuses one outside the grid.
    pub(super) fn load(
        &mut self,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
    ) -> Result<()> {
        let grid = self.grid;
        let checked = |sink: &mut SpanSink<'_>| {
            source(&mut |span| {
                check_inside(grid, span)?;
                sink(span)
            })
        };
        self.edit(|engine| engine.load(Box::new(checked)))
    }

    /// The same for rank 0's tree. A cluster has to expand it.
    pub(super) fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let grid = self.grid;
        if !self.is_in_one_process() {
            let ranks = self.cluster.ranks() as u64;
            let memory_of_all_ranks = self.settings.max_memory.saturating_mul(ranks);
            return self.load(|sink| {
                check_tree_inside(grid, tree)?;
                check_bounds_admitted(grid, tree)?;
                tree.expand(memory_of_all_ranks, sink)
            });
        }
        check_tree_inside(grid, tree)?;
        self.edit(|engine| engine.load_tree(tree))?;
        if self.holder.holds_tree() {
            return Ok(());
        }
        // Only HashLife notices when a cell comes to the end of an unbounded axis.
        self.at_risk(|_| check_bounds_admitted(grid, tree))
    }

    /// The cells as a tree. On a cluster, the ranks other than 0 get an empty one.
    pub(super) fn tree(&self) -> Result<Quadtree> {
        self.holder
            .tree(Point::centre_of(self.grid), self.spare_memory())
    }

    /// The same, if the engine holds one.
    pub(super) fn held_tree(&self) -> Result<Option<Quadtree>> {
        self.holder.holds_tree().then(|| self.tree()).transpose()
    }

    /// The bytes that are left of this rank's limit.
    pub(super) fn spare_memory(&self) -> u64 {
        self.settings.max_memory.saturating_sub(self.used_memory())
    }

    /// Advances as [`Engine::advance`] does, and also gives the time that this rank took. If memory
    /// runs out, it is [`Cells::check_sound`] that says so.
    pub(super) fn advance(&mut self, request: Request<'_>) -> Result<(Tally, Duration)> {
        self.check_sound()?;
        self.holder.set_aside(self.snapshots.bytes());
        let work_before = self.holder.usage().work;
        let start = Instant::now();
        let tally = self.at_risk(|cells| cells.holder.advance(request))?;
        let time = start.elapsed();
        self.add_work(self.holder.usage().work - work_before, time);
        self.has_advanced = true;
        if tally.out_of_memory {
            let own_limit = self.settings.max_memory;
            let spare = own_limit.saturating_sub(self.used_memory());
            let (_, limit) = self.cluster.all_reduce((spare, own_limit), Ord::min);
            self.health = Health::OutOfMemory { limit };
        }
        Ok((tally, time))
    }

    /// Takes note of cell updates, which may have been computed outside the engine.
    pub(super) fn add_work(&mut self, work: u128, time: Duration) {
        self.work += work;
        self.time += time;
    }

    /// Takes note of an engine that advanced these cells in place of their own.
    pub(super) fn add_engine(&mut self, name: &'static str) {
        if !self.earlier_engines.contains(&name) {
            self.earlier_engines.push(name);
        }
    }

    /// The names of the engines that have advanced this rank's cells, each once.
    pub(super) fn engines(&self) -> Vec<&'static str> {
        let mut all = self.earlier_engines.clone();
        if self.has_advanced {
            all.extend(self.holder.advanced_by());
        }
        let mut names = Vec::new();
        for name in all.into_iter().map(policy::public_name) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub(super) fn workload(&self) -> Workload {
        match &self.holder {
            Holder::Cluster(engine) => engine.workload(),
            Holder::Process(engine) => Workload {
                block: Some(self.grid.area()),
                population: engine.population(),
                work: self.work,
                compute_time: self.time,
                ..Workload::default()
            },
        }
    }

    pub(super) fn rebalance(&mut self) -> Result<()> {
        self.check_intact()?;
        self.holder.set_aside(self.snapshots.bytes());
        self.at_risk(|cells| match &mut cells.holder {
            Holder::Cluster(engine) => engine.rebalance(),
            Holder::Process(_) => Ok(()),
        })
    }

    /// Whether the cells are all there, and at one generation. It needs no other rank.
    pub(super) fn is_intact(&self) -> bool {
        self.health != Health::Lost
    }

    pub(super) fn check_intact(&self) -> Result<()> {
        if !self.is_intact() {
            refuse!(
                Invalid,
                "the cells are lost, because an earlier step failed partway"
            );
        }
        Ok(())
    }

    /// Fails unless the cells can be advanced.
    pub(super) fn check_sound(&self) -> Result<()> {
        match self.health {
            Health::OutOfMemory { limit } => Err(Error::past_limit(limit)),
            Health::Sound | Health::Lost => self.check_intact(),
        }
    }

    /// The bytes of this rank's limit that are taken.
    fn used_memory(&self) -> u64 {
        self.holder.usage().memory + self.snapshots.bytes()
    }

    /// Gives every rank the same error unless each has `bytes` to spare beside its cells.
    pub(super) fn check_room(&self, bytes: u64) -> Result<()> {
        let needed = self.used_memory().saturating_add(bytes);
        self.agree_on_lack((needed > self.settings.max_memory).then_some(needed))
    }

    /// Gives every rank the same error if any lacks memory, and says how much it `needed`.
    fn agree_on_lack(&self, needed: Option<u64>) -> Result<()> {
        let lack = needed.map(|needed| (needed, self.settings.max_memory));
        match self.cluster.all_reduce(lack, Option::max) {
            Some((needed, available)) => Err(Error::memory(needed.into(), available)),
            None => Ok(()),
        }
    }

    fn own_spans(&self, sink: &mut SpanSink<'_>) -> Result<()> {
        match self.holder.own() {
            Some(engine) => engine.for_each_span(self.grid.area(), sink),
            None => Ok(()),
        }
    }

    /// The number of cells that are alive either here or in `other`, on the same grid and ranks.
    pub(super) fn difference(&self, other: &Self) -> Result<u128> {
        if self.holder.holds_tree() || other.holder.holds_tree() {
            let (own, other) = (self.tree()?, other.tree()?);
            return Ok(own
                .symmetric_difference(&other, self.spare_memory())?
                .population());
        }
        let in_both = self.overlap(other)?;
        Ok(self.holder.population() + other.holder.population() - 2 * in_both)
    }

    /// The number of cells that are alive in both.
    fn overlap(&self, other: &Self) -> Result<u128> {
        let mut overlap = self.holder.own().map(Overlap::new);
        let mut add = |span: Span<'_>| match &mut overlap {
            Some(overlap) => overlap.add(span),
            None => unreachable!("a rank with no block owns no cell"),
        };
        match &self.holder {
            Holder::Process(_) => other.own_spans(&mut add)?,
            Holder::Cluster(engine) => {
                let source = |sink: &mut SpanSink<'_>| other.own_spans(sink);
                self.cluster
                    .send_to_owners(engine.partition(), source, &mut add)?;
            }
        }
        let own = overlap.map_or(Ok(0), Overlap::finish)?;
        Ok(self.cluster.sum(own))
    }

    /// A copy of the cells, if there is room for `copies` like it beside the engine and the earlier
    /// ones. If not, every rank gets the same error about memory, and the ranks may go on.
    pub(super) fn snapshot(&self, copies: u64) -> Result<Snapshot> {
        if let Some(tree) = self.held_tree()? {
            // It shares its nodes with the engine, which makes room before it advances again.
            let needed = self.snapshots.bytes() + (copies + 1) * tree.memory();
            self.agree_on_lack((needed > self.settings.max_memory).then_some(needed))?;
            return Ok(Snapshot::new(Content::Tree(tree), None, &self.snapshots));
        }
        let used = self.used_memory();
        let room = self.settings.max_memory.saturating_sub(used) / copies;
        let draft = Draft::new(room, |sink| self.own_spans(sink))?;
        self.agree_on_lack((!draft.fits()).then(|| used + copies * draft.size))?;
        let partition = match &self.holder {
            Holder::Cluster(engine) => Some(engine.partition().clone()),
            Holder::Process(_) => None,
        };
        Ok(Snapshot::new(draft.finish(), partition, &self.snapshots))
    }

    /// Whether the cells are those of the snapshot. On a cluster, the cuts go back to its own.
    pub(super) fn matches(&mut self, snapshot: &Snapshot) -> Result<bool> {
        self.check_intact()?;
        self.holder.set_aside(self.snapshots.bytes());
        self.at_risk(|cells| match (&mut cells.holder, &snapshot.partition) {
            (Holder::Cluster(engine), Some(partition)) => engine.return_to(partition),
            _ => Ok(()),
        })?;
        let own_match = match &snapshot.content {
            Content::Packed(bytes) => matches_packed(bytes, |sink| self.own_spans(sink))?,
            Content::Tree(tree) => tree.has_same_cells(&self.tree()?, self.spare_memory())?,
        };
        Ok(!self.cluster.any(!own_match))
    }

    /// Replaces the cells with those of the snapshot.
    pub(super) fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Content::Tree(tree) = &snapshot.content else {
            return self.renew(snapshot.partition.clone(), |sink| {
                snapshot.for_each_span(sink)
            });
        };
        // An engine with a tree stays, for what it has learnt of the pattern's future.
        if self.holder.holds_tree() && self.health == Health::Sound {
            let area = self.grid.area();
            self.at_risk(|cells| cells.edit(|engine| engine.clear(area)))?;
        } else {
            self.replace(|_| Ok(()))?;
        }
        self.at_risk(|cells| cells.load_tree(tree))
    }

    /// Replaces the cells with those that each rank's `source` gives for its own block.
    pub(super) fn replace(
        &mut self,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
    ) -> Result<()> {
        self.renew(None, source)
    }

    /// Puts cells in a new engine, which takes only the memory that they need.
    fn renew(
        &mut self,
        partition: Option<Partition>,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
    ) -> Result<()> {
        self.earlier_engines = self.engines();
        self.has_advanced = false;
        self.health = Health::Lost;
        if let Holder::Cluster(engine) = &mut self.holder {
            let partition = partition.unwrap_or_else(|| engine.partition().clone());
            engine.set_aside(self.snapshots.bytes());
            engine.replace(partition, Box::new(source))?;
        } else {
            self.holder = Holder::vacant(self.grid, &self.settings)?;
            self.holder = Holder::new(&self.cluster, self.grid, self.rule, &self.settings)?;
            self.edit(|engine| engine.load(Box::new(source)))?;
        }
        self.health = Health::Sound;
        Ok(())
    }
}

#[inline]
fn check_inside(grid: Grid, span: Span<'_>) -> Result<()> {
    if let Some(columns) = span.extent() {
        check_admitted(grid, columns.start, span.y)?;
        check_admitted(grid, columns.end - 1, span.y)?;
    }
    Ok(())
}

fn check_tree_inside(grid: Grid, tree: &Quadtree) -> Result<()> {
    let is_outside = |bounds| grid.area().intersection(bounds) != Some(bounds);
    if tree.bounds().is_some_and(is_outside) {
        refuse!(OutsideGrid, "the tree has cells outside {grid}");
    }
    Ok(())
}

/// Fails if a tree inside the grid has cells that are too far out for any engine but HashLife.
pub(super) fn check_bounds_admitted(grid: Grid, tree: &Quadtree) -> Result<()> {
    let Some(bounds) = tree.bounds() else {
        return Ok(());
    };
    let admits = |x, y| grid.x.admits(x) && grid.y.admits(y);
    if admits(bounds.x, bounds.y) && admits(bounds.right() - 1, bounds.bottom() - 1) {
        return Ok(());
    }
    refuse!(
        OutsideGrid,
        "the cells are too far from the origin for this engine: HashLife, in one process, can go on with them"
    )
}

/// Fails unless a cell may be put at this place.
#[inline]
pub(super) fn check_admitted(grid: Grid, x: u64, y: u64) -> Result<()> {
    if grid.x.admits(x) && grid.y.admits(y) {
        return Ok(());
    }
    if grid.size().is_some() {
        refuse!(OutsideGrid, "cell {x}, {y} is outside {grid}");
    }
    refuse!(
        OutsideGrid,
        "cell {x}, {y} is outside {grid}, or too far from its origin: see `Simulation::set_centred`"
    )
}
