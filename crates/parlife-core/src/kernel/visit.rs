//! A visit: advancing one tile by several generations while it is in the cache.

use super::Isa;
use super::cells::Cells;
use super::circuit::{AnyRule, Circuit, Life};
use super::counter::Pending;
use super::direction::Directions;
use super::lookahead::Lookahead;
use super::rim::{Border, Corners, Neighbour, Rim};
use super::shape::{LINE, Line, Mask, PAGE, RING, Region, Shape, Size, clear_lines};
use super::step::{Earlier, Step};
use super::word::{Task, Word};
use crate::Rule;

/// What stays the same in every visit of a run.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    isa: Isa,
    /// `None` for Life, which has a circuit of its own.
    other_rule: Option<AnyRule>,
    count_births: bool,
}

/// One thread's working memory.
pub(crate) struct Scratch {
    shape: Shape,
    /// Two tiles that hold the generations in turn, and stay in the cache. They are a
    /// whole number of pages apart, or the processor would mistake loads from one for loads of
    /// what was just stored in the other, and make them wait.
    turns: Box<[Line]>,
    /// Receives the last generation, and then trades places with the visited tile's cells.
    result: Cells,
    pending: Pending,
    own: Mask,
    inside: Mask,
    corners: Corners,
}

/// What a visit changes.
#[derive(Default)]
pub(crate) struct Tile {
    pub(crate) cells: Cells,
    /// Where the visit publishes its rim, while the neighbours may still read the last one.
    pub(crate) next_rim: Rim,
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
}

impl Scratch {
    pub(crate) fn new(shape: Shape) -> Self {
        let (turns, result) =
            (clear_lines(2 * shape.lines().next_multiple_of(PAGE / LINE)), Cells::new(shape));
        Self {
            shape,
            turns,
            result,
            pending: Pending::new(shape),
            own: Mask::new(shape),
            inside: Mask::new(shape),
            corners: Corners::new(),
        }
    }
}

impl Kernel {
    pub(crate) fn new(isa: Isa, rule: Rule, count_births: bool) -> Self {
        Self { isa, other_rule: (rule != Rule::LIFE).then(|| AnyRule::new(rule)), count_births }
    }

    pub(crate) fn isa(self) -> Isa {
        self.isa
    }

    /// Advances a tile by up to [`RING`] generations and publishes its rim. With 0 generations it
    /// only publishes, for cells that were edited.
    pub(crate) fn visit(
        self,
        generations: usize,
        tile: &mut Tile,
        surroundings: &Surroundings<'_>,
        scratch: &mut Scratch,
        lookahead: Lookahead,
    ) -> Outcome {
        assert!(generations <= RING);
        scratch.corners.fit(scratch.shape, surroundings.size.width);
        let mut outcome = Outcome { changed: true, ..Outcome::default() };
        if generations > 0 {
            self.isa.run(FillRing { tile, surroundings, scratch, lookahead: &lookahead });
            outcome.births = match self.other_rule {
                None => self.advance(Life, generations, &tile.cells, surroundings, scratch, lookahead),
                Some(rule) => self.advance(rule, generations, &tile.cells, surroundings, scratch, lookahead),
            };
            let result = &mut scratch.result;
            outcome.changed = self.isa.run(Differs(&scratch.own, &tile.cells, result));
            outcome.void = !outcome.changed && tile.cells.is_empty();
            std::mem::swap(&mut tile.cells, result);
        }
        outcome.disturbed = self.isa.run(Publish { tile, surroundings, scratch });
        outcome
    }

    /// Leaves only own cells set in the scratch's result. Returns the births.
    fn advance<C: Circuit>(
        self,
        circuit: C,
        generations: usize,
        start: &Cells,
        surroundings: &Surroundings<'_>,
        scratch: &mut Scratch,
        mut lookahead: Lookahead,
    ) -> u32 {
        let Scratch { shape, turns, result, pending, own, inside, .. } = scratch;
        own.cover(surroundings.size.own());
        let inside = surroundings.inside.clone().map(|region| {
            inside.cover(region);
            &*inside
        });
        let (first, second) = turns.split_at_mut(turns.len() / 2);
        let (mut stale, mut latest) = (&mut first[..shape.lines()], &mut second[..shape.lines()]);
        let mut births = 0;
        for generation in 1..=generations {
            let last = generation == generations;
            let source = if generation == 1 { &*start.0 } else { &*latest };
            let (target, two_back) = match last {
                true => (&mut *result.0, Earlier::In(&*stale)),
                false => (&mut *stale, Earlier::InTarget),
            };
            let earlier = match generation {
                2 => Some(Earlier::In(&start.0)),
                _ if generation % 2 == 0 => Some(two_back),
                // An odd generation at the end is counted alone, as if nothing had changed before it.
                _ => last.then_some(Earlier::In(source)),
            };
            births += self.isa.run(Step {
                circuit,
                shape: *shape,
                source,
                target,
                keep: if last { Some(own) } else { inside },
                count: earlier.filter(|_| self.count_births).map(|earlier| (&*own, earlier)),
                pending,
                lookahead: &mut lookahead,
            });
            std::mem::swap(&mut stale, &mut latest);
        }
        births as u32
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
        Border { shape: self.shape, size, corners: &self.corners }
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
