//! An engine for one block of a grid, which trades cells with the blocks around it.

use std::ops::Range;

use super::advance::{Request, Tally};
use super::grid::Engine;
use crate::{Rect, Result, Span, SpanSink};

/// An engine that holds one rectangle of a grid, its *block*.
///
/// It advances in *passes*. A pass of n generations needs the cells within n of the block, its
/// *halo*. On an axis that the block spans from end to end, the engine supplies the halo itself.
/// On any other, an [`Exchange`] brings it from the *borders* of the blocks around.
///
/// The methods of [`Engine`] concern the block alone, and ignore any other cells that they are
/// given. [`Engine::advance`] leaves the halo as it is.
pub trait BlockEngine: Engine {
    /// The depth of its halo and of its border in cells, and so the generations in a full pass. It
    /// is the same for all blocks of a grid.
    fn halo_depth(&self) -> u64;

    /// Advances like [`Engine::advance`], with an exchange for each pass. All blocks must make the
    /// same passes, so their lengths depend on the request alone, and the deadline is ignored.
    ///
    /// Running out of memory is an error, unless the exchange is [in lockstep](Exchange::is_in_lockstep).
    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally>;

    /// Whether the last pass was a full one and changed nothing. If that holds for every block,
    /// any number of full passes need no exchange and take no time. An engine that does not watch
    /// for changes says no.
    fn is_settled(&self) -> bool {
        false
    }

    /// One step of [`Engine::load`], for a caller that has other work between two spans. The
    /// methods that only look at cells may miss these until [`BlockEngine::flush`].
    fn insert(&mut self, span: Span<'_>) -> Result<()>;

    /// Ends a run of insertions.
    fn flush(&mut self) -> Result<()>;

    /// The stored parts of the block.
    fn parts(&self) -> Vec<Part>;

    /// Gives the live cells of one of the [`BlockEngine::parts`], and frees what memory it can.
    /// This is for taking an engine apart: it must not be advanced afterwards.
    fn take_part(&mut self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()>;

    /// A function from each cell of the block to its parcel.
    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel>;

    /// The bytes that its present cells would take in a new engine, in whichever memory holds them.
    fn stored_bytes(&self) -> u64;
}

/// Carries cells between blocks. An engine calls `send` and then `receive`, once for each pass,
/// and computes the block's interior in between.
pub trait Exchange: Send {
    /// Starts sending the parts of the block's border that changed since the last call. The border
    /// is the block's own cells within the halo's depth of a side that faces another block. Before
    /// the first call it counts as empty. Patches may overlap, and agree where they do.
    fn send(&mut self, border: &[Patch]) -> Result<()>;

    /// Waits for the patches that other blocks sent for this pass, as they sent them. It must
    /// give every patch that reaches into the halo, around the torus too. The engine ignores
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

/// The state of every cell, live or dead, in a small rectangle of the grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    /// Where the cells are, in grid coordinates.
    pub area: Rect,
    /// The rows from top to bottom, each packed like a [`Span`] into `⌈width / 64⌉` words.
    pub bits: Vec<u64>,
}

impl Patch {
    /// No live cell.
    pub fn empty(area: Rect) -> Self {
        let words = area.width.div_ceil(64) * area.height;
        Self {
            area,
            bits: vec![0; words as usize],
        }
    }

    /// The cells of a row, counted from the patch's first.
    #[inline]
    pub fn row(&self, index: u64) -> &[u64] {
        &self.bits[self.words_of_row(index)]
    }

    /// The same, for changing.
    #[inline]
    pub fn row_mut(&mut self, index: u64) -> &mut [u64] {
        let words = self.words_of_row(index);
        &mut self.bits[words]
    }

    #[inline]
    fn words_of_row(&self, index: u64) -> Range<usize> {
        let length = self.area.width.div_ceil(64) as usize;
        let start = length * index as usize;
        start..start + length
    }
}

/// What one stored part of a block holds and costs, for sharing work among ranks.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Where it is.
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
