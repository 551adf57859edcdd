//! One rank's part of a grid.

mod advance;
mod held;
mod moves;
mod snapshot;

use std::cell::Cell;
use std::time::Duration;

use parlife_model::engine::{Engine, Parcel};
use parlife_model::{
    CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, refuse,
};
use serde::{Deserialize, Serialize};

use self::advance::Health;
pub use self::advance::Stretch;
pub use self::held::Held;
use self::snapshot::Copied;
pub use self::snapshot::Snapshot;
use super::Cluster;
use super::balance::Imbalance;
use super::halo::Halo;
use super::layout::Layout;

/// A grid this small is cut evenly without a look at its cells.
const SMALL_GRID: u128 = 1 << 20;

/// Makes an empty engine for a block of a grid.
pub type CreateEngine = fn(Grid, Rect, Rule, &Settings) -> Result<Held>;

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

/// An engine for this rank's block, which acts with the others as one engine for the whole grid.
///
/// The cuts start out even, which suits a grid that is occupied throughout. For a list of cells,
/// nobody knows where they lie until rank 0 has read the last, and it can read them only once. So
/// the first list is *dealt*: every rank makes an engine for the whole grid, and gets a scattered
/// share of its parcels. Then the cuts are placed and the cells move to their owners, by the same
/// step that moves them during a run. Every method but [`Share::workload`] is collective.
pub struct Share {
    cluster: Cluster,
    grid: Grid,
    rule: Rule,
    settings: Settings,
    layout: Layout,
    /// `None` if this rank has no cells.
    engine: Option<Held>,
    halo: Halo,
    /// Whether rank 0 holds the whole grid for good.
    uncut: bool,
    create: CreateEngine,
    /// Whether a list of cells can go straight to the blocks.
    placed: bool,
    /// Whether the last pass changed no cell on any rank.
    settled: bool,
    health: Health,
    /// Whether some rank was short of memory after the last advance, or `None` after an edit.
    is_short_of_memory: Option<bool>,
    imbalance: Imbalance,
    copied: Copied,
    /// The running totals of [`Share::workload`].
    done: Workload,
}

impl Share {
    /// An empty grid. If it is `uncut`, rank 0 holds it all.
    pub fn new(
        cluster: &Cluster,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
        uncut: bool,
        create: CreateEngine,
    ) -> Result<Self> {
        let area = grid.area();
        let mut share = Self {
            cluster: cluster.clone(),
            grid,
            rule,
            settings: settings.clone(),
            layout: if uncut {
                Layout::uncut(area, cluster.ranks)
            } else {
                Layout::even(area, cluster.ranks)
            },
            engine: None,
            halo: Halo::new(cluster, grid),
            uncut,
            create,
            placed: uncut || area.cells() <= SMALL_GRID || rule.fills_empty_space(),
            settled: false,
            health: Health::Sound,
            is_short_of_memory: None,
            imbalance: Imbalance::default(),
            copied: Copied::default(),
            done: Workload::default(),
        };
        share.start_engine()?;
        Ok(share)
    }

    fn create(&self, block: Rect) -> Result<Held> {
        (self.create)(self.grid, block, self.rule, &self.settings)
    }

    /// Makes an empty engine for the layout. Engines remember their halos, so all ranks do at once.
    fn start_engine(&mut self) -> Result<()> {
        self.engine = self
            .layout
            .block(self.cluster.rank)
            .map(|block| self.create(block))
            .transpose()?;
        let block = self.engine.as_ref().and_then(Held::block);
        let depth = block.map_or(0, |block| block.halo_depth());
        self.halo.find_neighbours(&self.layout, depth);
        self.note_edit();
        Ok(())
    }

    fn note_edit(&mut self) {
        self.settled = false;
        self.is_short_of_memory = None;
        self.leave_room_for_copies();
    }

    /// Does something that takes the cells apart, so that they are lost if it fails.
    fn rebuild(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.health = Health::Lost;
        work(self)?;
        self.health = Health::Sound;
        Ok(())
    }

    /// Prepares for cells all over the grid.
    pub fn reserve_dense(&mut self) -> Result<()> {
        self.edit(|engine| engine.reserve_dense())
    }

    /// Adds a soup's live cells.
    pub fn fill(&mut self, soup: Soup) -> Result<()> {
        if !soup.is_empty() {
            self.reserve_dense()?;
            self.edit(|engine| engine.fill(soup))?;
        }
        Ok(())
    }

    /// Changes every block, and returns only if every rank could.
    fn edit(
        &mut self,
        change: impl FnOnce(&mut (dyn Engine + 'static)) -> Result<()>,
    ) -> Result<()> {
        self.placed = true;
        self.note_edit();
        let outcome = self.engine.as_deref_mut().map_or(Ok(()), change);
        // If several could not, the same one says so in every run.
        let rank = self.cluster.rank;
        if self
            .cluster
            .all_reduce(if outcome.is_err() { rank } else { usize::MAX }, usize::min)
            == rank
        {
            return outcome;
        }
        self.cluster.barrier();
        Ok(())
    }

    /// Runs `source` on rank 0 alone.
    pub fn load(&mut self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        let (grid, is_root, ranks) = (self.grid, self.cluster.is_root(), self.cluster.ranks);
        self.note_edit();
        if let (1, Some(engine)) = (ranks, &mut self.engine) {
            return engine.load(Box::new(|sink| {
                source(&mut |span| check(grid, span).and_then(|()| sink(span)))
            }));
        }
        let source = |sink: &mut SpanSink<'_>| match is_root {
            true => source(&mut |span| check(grid, span).and_then(|()| sink(span))),
            false => Ok(()),
        };
        if std::mem::replace(&mut self.placed, true) {
            return self.send_to_owners(source, &Cell::default());
        }
        let mut hand = self.create(grid.area())?;
        let parcel_at = hand.block().expect("a cut grid is in blocks").parcels();
        let deal = |x, y| {
            let parcel = parcel_at(x, y);
            (dealt_to(parcel, ranks), parcel.right)
        };
        self.cluster
            .shuffle(source, deal, &mut |span| hand.insert(span))?;
        hand.flush()?;
        self.engine = Some(hand);
        let layout = self
            .plan(&self.loads())
            .unwrap_or_else(|| self.layout.clone());
        self.redistribute(layout)
    }

    /// Gives the cells from each rank's `source` to their owners' engines. These leave room for the
    /// bytes that are still `held` where the cells come from.
    fn send_to_owners(
        &mut self,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        held: &Cell<u64>,
    ) -> Result<()> {
        let copies = self.copied.bytes();
        let route = |x, y| {
            let (rank, block) = self.layout.owner(x, y);
            (rank, block.right())
        };
        let mut insert = |span: Span<'_>| {
            let engine = self.engine.as_mut().expect("an owner has an engine");
            engine.set_aside(copies + held.get());
            engine.insert(span)
        };
        self.cluster.shuffle(source, route, &mut insert)?;
        self.leave_room_for_copies();
        self.engine.iter_mut().try_for_each(|engine| engine.flush())
    }

    /// Whether the cells are in a memory apart from the host's.
    pub fn is_on_device(&self) -> bool {
        self.settings.device.is_some()
    }

    /// Takes note of cell updates that were computed outside the engine.
    pub fn credit(&mut self, work: u128, time: Duration) {
        self.done.work += work;
        self.done.compute_time += time;
    }

    /// The settings, if this is the only rank and its cells are sound.
    pub fn solo_settings(&self) -> Option<&Settings> {
        (self.cluster.ranks == 1 && self.health == Health::Sound).then_some(&self.settings)
    }

    fn memory(&self) -> u64 {
        self.engine
            .as_ref()
            .map_or(0, |engine| engine.usage().memory)
    }

    fn stored_bytes(&self) -> u64 {
        self.engine
            .as_ref()
            .and_then(Held::block)
            .map_or(0, |engine| engine.stored_bytes())
    }

    /// The bytes of this rank's limit that are taken.
    fn used_memory(&self) -> u64 {
        self.memory() + self.copied.bytes()
    }

    fn spare_memory(&self) -> u64 {
        self.settings.max_memory.saturating_sub(self.used_memory())
    }

    /// Gives every rank the same error unless each has `bytes` to spare beside its cells.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        let needed = self.used_memory().saturating_add(bytes);
        let available = self.settings.max_memory;
        let lack = (needed > available).then_some((needed, available));
        match self.cluster.all_reduce(lack, Option::max) {
            Some((needed, available)) => Err(Error::memory(needed.into(), available)),
            None => Ok(()),
        }
    }

    fn own_population(&self) -> u128 {
        self.engine.as_ref().map_or(0, |engine| engine.population())
    }

    /// The number of live cells.
    pub fn population(&self) -> u128 {
        self.cluster.all_reduce(self.own_population(), |a, b| a + b)
    }

    /// The smallest rectangle around the live cells.
    pub fn bounds(&self) -> Option<Rect> {
        let own = self.engine.as_ref().and_then(|engine| engine.bounds());
        self.cluster
            .all_reduce(own, |a, b| a.into_iter().chain(b).reduce(Rect::union))
    }

    /// The hash of the live cells.
    pub fn hash(&self) -> CellHash {
        let own = self
            .engine
            .as_ref()
            .map(|engine| engine.hash())
            .unwrap_or_default();
        CellHash::from_sum(self.cluster.all_reduce(own.to_sum(), u128::wrapping_add))
    }

    /// Runs `sink` on rank 0 alone.
    pub fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.cluster
            .merge(&self.layout, |sink| self.own_spans(area, sink), sink)
    }

    fn own_spans(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.engine
            .iter()
            .try_for_each(|engine| engine.for_each_span(area, sink))
    }

    /// The stride of the engines, for a series with this spacing if there is one.
    pub fn stride(&self, spacing: Option<std::num::NonZeroU64>) -> u64 {
        let own = self.engine.as_ref().map_or(1, |engine| match spacing {
            Some(spacing) => engine.stride_with_samples(spacing),
            None => engine.stride(),
        });
        self.greatest(own)
    }

    /// The greatest of all ranks' values.
    pub fn greatest(&self, value: u64) -> u64 {
        self.cluster.all_reduce(value, u64::max)
    }

    /// What this rank holds and has done.
    pub fn workload(&self) -> Workload {
        let (block, population) = (self.layout.block(self.cluster.rank), self.own_population());
        Workload {
            block,
            population,
            halo_bytes: self.halo.bytes,
            ..self.done
        }
    }
}

/// Spreads the parcels of any line or rectangle evenly over the ranks, better than chance would.
/// The steps are 2^64 over the plastic number and over its square, a low-discrepancy lattice.
fn dealt_to(parcel: Parcel, ranks: usize) -> usize {
    let (across, down) = (0xC13F_A9A9_02A6_328F, 0x91E1_0DA5_C79E_7B1C);
    let fraction = parcel
        .column
        .wrapping_mul(across)
        .wrapping_add(parcel.row.wrapping_mul(down));
    ((u128::from(fraction) * ranks as u128) >> 64) as usize
}

#[inline]
fn check(grid: Grid, span: Span<'_>) -> Result<()> {
    let (Some(columns), y) = (span.extent(), span.y) else {
        return Ok(());
    };
    match [columns.start, columns.end - 1]
        .into_iter()
        .find(|&x| !(grid.x.admits(x) && grid.y.admits(y)))
    {
        None => Ok(()),
        Some(x) if grid.size().is_some() => refuse!(OutsideGrid, "cell {x}, {y} is outside {grid}"),
        Some(x) => refuse!(
            OutsideGrid,
            "cell {x}, {y} is outside {grid}, or too far from its origin: see `Simulation::set_centred`"
        ),
    }
}
