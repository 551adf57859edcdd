//! An engine for a grid.

use std::num::NonZeroU64;

use super::advance::{Request, Tally};
use crate::quadtree::{Point, Quadtree};
use crate::{CellHash, Rect, Result, Soup, SpanSink, SpanSource};

/// What an engine has used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The bytes of the host's memory that it holds, or needs at hand to advance and read its cells.
    pub memory: u64,
    /// The cell updates that it has computed and not skipped.
    pub work: u128,
}

/// Holds cells and advances them.
///
/// Every engine gives the same cells and counts. How it stores them is its own affair: they come
/// and go as [spans](crate::Span) or [trees](Quadtree), in grid coordinates. The caller keeps the generation and the totals.
///
/// # Failures
///
/// | What fails | What the cells are then |
/// |---|---|
/// | A method that takes `&self` | Unchanged |
/// | The source of a load | The old ones, and those given before the fault |
/// | Any other edit | Each is as it was before, or as the edit would have left it |
/// | An advance, with [`Tally::out_of_memory`] | Those of the generation reached. They can be read and copied, but not advanced |
/// | An advance, with an error | Unspecified. The engine is safe to drop |
pub trait Engine: Send + Sync {
    /// What it is called.
    fn name(&self) -> &'static str;

    /// The names of the engines that have advanced its cells, for one that is made of others. Any
    /// other engine gives its own.
    fn advanced_by(&self) -> Vec<&'static str> {
        vec![self.name()]
    }

    /// Prepares for cells all over the grid, or refuses before allocating anything.
    fn reserve_dense(&mut self) -> Result<()>;

    /// Brings to life the cells that `source` gives, in any order. They must lie in the grid.
    fn load(&mut self, source: SpanSource<'_>) -> Result<()>;

    /// Brings to life a tree's cells. They must lie in the grid.
    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let Some(bounds) = tree.bounds() else {
            return Ok(());
        };
        self.load(Box::new(|sink| tree.for_each_span_unsorted(bounds, sink)))
    }

    /// Brings to life a soup's cells, or refuses before allocating anything.
    fn fill(&mut self, soup: Soup) -> Result<()>;

    /// Kills the cells inside `area`, which may reach beyond the grid.
    fn clear(&mut self, area: Rect) -> Result<()>;

    /// Advances as far as is asked, or stops early at a whole generation and says where.
    fn advance(&mut self, request: Request<'_>) -> Result<Tally>;

    /// Advancing by multiples of this is fastest. It is at least 1, and an advance may change it.
    fn stride(&self) -> u64;

    /// The stride for requests with this [`Request::sample_spacing`].
    fn stride_with_samples(&self, _spacing: NonZeroU64) -> u64 {
        self.stride()
    }

    /// Whether it stops soon after a [`Request::deadline`]. It is then asked for a whole run at
    /// once. Any other engine is asked for as much as it is likely to finish in time.
    fn meets_deadlines(&self) -> bool {
        false
    }

    /// Whether it skips by itself any repeats of its present cells, so that the caller need not
    /// look for them. Unless it meets deadlines, the cells are then known to repeat, and any number
    /// of strides with no sample take next to no time.
    fn skips_repeats(&self) -> bool {
        false
    }

    /// Gives the live cells inside `area`, sorted by y and then x, in spans that are not empty.
    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()>;

    /// Whether it holds its cells as a tree. They may then be far too many to read as spans, and
    /// [`Engine::tree`] is quick.
    fn holds_tree(&self) -> bool {
        false
    }

    /// The live cells as a tree, which takes at most `max_memory` bytes to make. An engine that
    /// holds one gives it as it is aligned. Any other builds it around `centre`.
    fn tree(&self, centre: Point, max_memory: u64) -> Result<Quadtree> {
        let area = self.bounds().unwrap_or_default();
        Quadtree::from_spans(|sink| self.for_each_span(area, sink), centre, max_memory)
    }

    /// Whether a cell of the grid is alive.
    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        let mut is_alive = false;
        self.for_each_span(Rect::cell(x, y), &mut |_| {
            is_alive = true;
            Ok(())
        })?;
        Ok(is_alive)
    }

    /// The number of live cells.
    fn population(&self) -> u128;

    /// The smallest rectangle around the live cells, if there are any.
    fn bounds(&self) -> Option<Rect>;

    /// The hash of the live cells.
    fn hash(&self) -> CellHash;

    /// Another engine with the same cells and settings, and a memory limit of its own.
    fn copy(&self) -> Result<Box<dyn Engine>>;

    /// What it has used.
    fn usage(&self) -> Usage;

    /// Leaves so many bytes of its memory limit to others, in place of the last such amount. An
    /// engine that does not grow in the host's memory has nothing to do.
    fn set_aside(&mut self, _bytes: u64) {}
}
