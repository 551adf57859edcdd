//! A visit: advancing one tile by several generations while it is in the cache.

use parlife_model::Rule;
use parlife_model::circuit::CompiledRule;
use parlife_simd::{Isa, Task, Word};

use super::cells::Cells;
use super::census::{Counts, Moments};
use super::direction::Directions;
use super::lookahead::Lookahead;
use super::plot::{Plot, StepPlot};
use super::rim::{Border, Neighbour, Rim};
use super::scratch::Scratch;
use super::shape::{Mask, RING, Region, Size};

/// What stays the same in every visit of a run.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    isa: Isa,
    pub(super) rule: CompiledRule,
    count_births: bool,
}

/// What one visit is to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Errand {
    /// At most [`RING`].
    pub(crate) generations: usize,
    /// When to count the cells; some of [`Moments::all`].
    pub(crate) census: Moments,
}

/// What a visit changes.
#[derive(Default)]
pub(crate) struct Tile {
    pub(crate) cells: Cells,
    /// Where the visit publishes its rim, while the neighbours may still read the last one.
    pub(crate) next_rim: Rim,
    /// The figures from the last visit that took a census.
    pub(crate) counts: Option<Box<Counts>>,
}

/// What a visit only reads.
pub(crate) struct Surroundings<'a> {
    pub(crate) size: Size,
    /// The tile's own rim from the last pass.
    pub(crate) rim: &'a Rim,
    /// By direction. A missing tile is empty.
    pub(crate) around: [Option<Neighbour<'a>>; 8],
    /// The part of the tile and its ring that is in the grid, if a dead border cuts any off.
    pub(crate) inside: Option<Region>,
}

/// What a visit did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    /// Whether the own cells differ from those before the visit.
    pub(crate) changed: bool,
    /// The neighbours whose rings differ as a result.
    pub(crate) disturbed: Directions,
    /// Whether the tile and its ring were empty and stayed so.
    pub(crate) void: bool,
    pub(crate) births: u32,
    /// Whether the tile's counts now cover every generation that such a visit can see.
    pub(crate) counted_all: bool,
}

impl Kernel {
    pub(crate) fn new(isa: Isa, rule: Rule, count_births: bool) -> Self {
        Self {
            isa,
            rule: CompiledRule::new(rule),
            count_births,
        }
    }

    pub(crate) fn isa(self) -> Isa {
        self.isa
    }

    pub(crate) fn counts_births(self) -> bool {
        self.count_births
    }

    /// Advances a plot by one generation.
    pub(crate) fn step(self, plot: &mut Plot) {
        self.rule.run_on(self.isa, StepPlot(plot));
    }

    /// Advances a tile and publishes its rim. With 0 generations it only publishes, for cells that were edited.
    pub(crate) fn visit(
        self,
        errand: Errand,
        tile: &mut Tile,
        surroundings: &Surroundings<'_>,
        scratch: &mut Scratch,
        lookahead: Lookahead,
    ) -> Outcome {
        assert!(errand.generations <= RING);
        scratch.corners.fit(scratch.shape, surroundings.size.width);
        let mut outcome = Outcome {
            changed: true,
            ..Outcome::default()
        };
        if errand.generations > 0 {
            self.isa.run(FillRing {
                tile,
                surroundings,
                scratch,
                lookahead: &lookahead,
            });
            outcome.births = scratch.advance(self, errand, tile, surroundings, lookahead);
            outcome.changed = self
                .isa
                .run(Differs(&scratch.own, &tile.cells, &scratch.result));
            outcome.void = !outcome.changed && tile.cells.is_empty();
            outcome.counted_all = errand.census == Moments::all(errand.generations);
            std::mem::swap(&mut tile.cells, &mut scratch.result);
        }
        outcome.disturbed = self.isa.run(Publish {
            tile,
            surroundings,
            scratch,
        });
        outcome
    }
}

struct FillRing<'a> {
    tile: &'a mut Tile,
    surroundings: &'a Surroundings<'a>,
    scratch: &'a Scratch,
    lookahead: &'a Lookahead,
}

impl FillRing<'_> {
    #[inline(always)]
    fn with<const PLANES: usize, W: Word>(self) {
        let border = self.scratch.border::<PLANES>(self.surroundings.size);
        border.fill_ring::<W>(&mut self.tile.cells.0, &self.surroundings.around);
    }
}

impl Task for FillRing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self) {
        self.lookahead.touch_pages::<W>();
        for_planes!(self.scratch.shape, self.with::<W>());
    }
}

struct Publish<'a> {
    tile: &'a mut Tile,
    surroundings: &'a Surroundings<'a>,
    scratch: &'a Scratch,
}

impl Publish<'_> {
    #[inline(always)]
    fn with<const PLANES: usize, W: Word>(self) -> Directions {
        let border = self.scratch.border::<PLANES>(self.surroundings.size);
        border.publish::<W>(&self.tile.cells.0, &mut self.tile.next_rim);
        border.compare::<W>(self.surroundings.rim, &self.tile.next_rim)
    }
}

impl Task for Publish<'_> {
    type Output = Directions;

    #[inline(always)]
    fn run<W: Word>(self) -> Directions {
        for_planes!(self.scratch.shape, self.with::<W>())
    }
}

impl Scratch {
    #[inline(always)]
    fn border<const PLANES: usize>(&self, size: Size) -> Border<'_, PLANES> {
        Border {
            shape: self.shape,
            size,
            corners: &self.corners,
        }
    }
}

struct Differs<'a>(&'a Mask, &'a Cells, &'a Cells);

impl Task for Differs<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<W: Word>(self) -> bool {
        self.0.differs::<W>(&self.1.0, &self.2.0)
    }
}
