//! The interface between the run loop and whatever advances the cells.
//!
//! An engine owns one rectangular *block* of the grid and advances it in *passes* of up to
//! [`HALO`] generations. A pass needs the cells within that distance of the block, its *halo*.
//! On an axis that the block spans from end to end, the engine supplies the halo itself. On any
//! other axis an [`Exchange`] brings it from the blocks around.

use std::fmt::Debug;
use std::num::NonZeroUsize;
use std::sync::Arc;

use parlife_simd::Isa;
use serde::{Deserialize, Serialize};

use crate::{CellHash, Grid, Rect, Result, Rule, Soup, Span, SpanSink, machine};

/// The depth of a halo in cells, and so the most generations in a pass. Twelve is a multiple of
/// the common periods 1, 2, 3, 4 and 6, so settled cells look the same after every pass.
/// Advancing by multiples of it is fastest.
pub const HALO: u64 = 12;

/// The state of every cell, live or dead, in a small rectangle of the grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// Where the cells are, in grid coordinates.
    pub area: Rect,
    /// The rows from top to bottom, each packed like a [`Span`] into `⌈width / 64⌉` words.
    pub bits: Vec<u64>,
}

/// Carries cells between blocks. An engine calls `send` and then `receive`, once for each pass,
/// and computes what needs no halo in between.
pub trait Exchange: Send {
    /// Starts sending the parts of the block's *rim* that changed since the last call. The rim
    /// is the block's own cells within [`HALO`] of a side that faces another block. Before the
    /// first call it counts as empty. Patches may overlap, and agree where they do.
    fn send(&mut self, rim: Vec<Patch>) -> Result<()>;

    /// Waits for the patches that other blocks sent for this pass, as they sent them. It must
    /// give every patch within [`HALO`] of this block, around the torus too. The engine ignores
    /// the cells that it does not need, and needs none of its own.
    fn receive(&mut self) -> Result<Vec<Patch>>;

    /// Whether the blocks advance in *lockstep*, as they do while memory is short. An engine then
    /// takes all the memory for a pass, the halo's too, before it computes any of it.
    fn is_in_lockstep(&self) -> bool {
        false
    }

    /// Whether every other block has come this far too. In lockstep an engine asks before `send`
    /// and again before it computes. If the answer is no, it stops as if its own memory had run out.
    fn may_go_on(&mut self) -> bool {
        true
    }
}

/// What one stored part of a block holds and costs, for sharing work among ranks.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The part.
    pub area: Rect,
    /// Its live cells.
    pub population: u64,
    /// Whether the next pass computes it.
    pub awake: bool,
    /// Its share of the engine's memory.
    pub bytes: u64,
}

/// A few whole parts of a block, in a rectangle. Engines for the same block can divide its parcels
/// among them, and take no more memory together than one would.
#[derive(Clone, Copy, Debug)]
pub struct Parcel {
    /// Its place among the parcels, counted from the left.
    pub column: u64,
    /// The same from the top.
    pub row: u64,
    /// The column of cells after its last.
    pub right: u64,
}

/// Figures for one generation of a block. Those of several blocks add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// The live cells.
    pub population: u64,
    /// The births up to this generation since the call began, or 0 if they are not being counted.
    pub births: u128,
    /// The cells that differ from two generations earlier. It is 0 for the call's first generation.
    pub activity: u64,
}

/// What a call of [`Engine::advance`] counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The births in the block, or 0 if they are not being counted.
    pub births: u128,
    /// One for each generation that was asked about.
    pub censuses: Vec<Census>,
    /// If memory ran out: the generations that were advanced before it did. The counts cover these.
    pub stopped_after: Option<u64>,
}

/// Holds and advances one block. After an error its cells are unspecified, but it is safe to drop.
pub trait Engine: Send + Sync {
    /// Prepares for cells all over the block, or refuses before allocating anything.
    fn reserve_dense(&mut self) -> Result<()>;

    /// Brings to life those cells of `span` that lie in the block. The methods that only look at
    /// cells may miss them until [`Engine::flush`].
    fn insert(&mut self, span: Span<'_>) -> Result<()>;

    /// Ends a run of insertions, for an engine that collects them into batches.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Brings to life a soup's cells in the block, or refuses before allocating anything.
    fn fill(&mut self, soup: Soup) -> Result<()>;

    /// Advances in passes whose lengths depend on the arguments alone. With no `exchange`, the halo stays as it is.
    ///
    /// It takes a census at each of the generations `at`, which count from now and ascend from 1 to
    /// `generations + 1` at most, if `generations` is above 0. The one past the end is there because only this call can know
    /// its activity: the next has no state from two generations before its first.
    ///
    /// If memory runs out, an engine that can stop between passes sets [`Tally::stopped_after`]. Its
    /// cells can then be read, but not advanced again. Any other engine returns an error.
    fn advance(
        &mut self,
        generations: u64,
        at: &[u64],
        exchange: Option<&mut dyn Exchange>,
    ) -> Result<Tally>;

    /// Whether the last pass was a full one and changed nothing. If that holds for every block,
    /// any number of full passes need no exchange and take no time. An engine that does not watch
    /// for changes always says no.
    fn is_settled(&self) -> bool;

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()>;

    /// Gives the live cells of a part that [`Engine::loads`] listed, and frees its memory. This is
    /// for taking an engine apart: it must not be advanced afterwards.
    fn take(&mut self, part: Rect, sink: &mut SpanSink<'_>) -> Result<()>;

    /// A function from each cell of the block to its parcel.
    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel>;

    /// The number of live cells.
    fn population(&self) -> u64;

    /// The smallest rectangle around the live cells, if there are any.
    fn bounds(&self) -> Option<Rect>;

    /// The hash of the live cells.
    fn hash(&self) -> CellHash;

    /// The stored parts of the block.
    fn loads(&self) -> Vec<Load>;

    /// The bytes that it holds, or needs at hand to advance and read its cells.
    fn memory(&self) -> u64;

    /// The part of [`Engine::memory`] that its present cells would take in a new engine.
    fn stored_bytes(&self) -> u64 {
        self.memory()
    }

    /// Leaves so many bytes of [`Settings::max_memory`] to others, in place of the last such amount.
    /// An engine that does not grow in the host's memory ignores it.
    fn set_aside(&mut self, _bytes: u64) {}

    /// The cell updates that were computed and not skipped, since the engine was made.
    fn work(&self) -> u128;
}

/// What brings engines in place of the usual choice: other hardware, or one engine of the processor.
pub trait Device: Debug + Send + Sync {
    /// An empty engine for `block`, a rectangle of `grid` with at least one cell.
    fn create(
        &self,
        grid: Grid,
        block: Rect,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Box<dyn Engine>>;

    /// Whether it is hardware apart from the processor, with a memory of its own.
    fn is_separate(&self) -> bool {
        true
    }
}

/// How a simulation uses the machine. No setting changes the cells.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most threads to use. The default is one for each core that the process may use.
    pub threads: NonZeroUsize,
    /// The most bytes to spend on cells. The default is [`machine::available_memory`].
    pub max_memory: u64,
    /// Whether to count births and deaths, which takes time. The default is not to.
    pub count_births: bool,
    /// The instruction set. The default is the best that this processor has.
    pub isa: Isa,
    /// What computes in place of the processor, which is the default. All ranks of a cluster must
    /// use the same kind.
    pub device: Option<Arc<dyn Device>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: machine::cores(),
            max_memory: machine::available_memory(),
            count_births: false,
            isa: Isa::best(),
            device: None,
        }
    }
}
