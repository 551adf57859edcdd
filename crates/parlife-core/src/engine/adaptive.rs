//! Keeping a small or thin grid in one piece or in tiles, whichever is cheaper.
//!
//! One piece computes every cell and wastes nothing. Tiles skip what is empty or settled, and pay
//! for rings and overhang. So the engine adds up how much time the other would have saved, and
//! moves the cells once that is as much as the move takes.

use std::num::NonZeroU64;

use parlife_cpu::one_piece::{Layout, OnePieceEngine, SQUARE};
use parlife_cpu::tiles::{THIN, TiledEngine, with_halos};
use parlife_model::engine::{BlockEngine, Engine, Request, Tally, Usage};
use parlife_model::{
    CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
};

// Times are in the unit of `Layout::cost`.

/// The longest generation in one piece that is as quick as in full tiles, on one thread and on more.
const SMALL: [u128; 2] = [1_300_000, 700_000];
/// Up to here, even a lone glider is cheap in one piece, so that is how the grid starts.
const TINY: u128 = 1 << 17;
/// What tiles take for each patch that changes. On a grid of a few tiles they take two of these at least.
const PATCH_IN_TILES: u128 = 5 * (SQUARE * SQUARE) as u128;
/// A move takes about as long as this many generations in one piece.
const MOVE: u128 = 240;
/// The generations from one review to the next.
const STRETCH: u64 = 480;

pub(super) struct Adaptive {
    grid: Grid,
    layout: Layout,
    /// The memory of the grid in one piece.
    whole_bytes: u128,
    rule: Rule,
    settings: Settings,
    holder: Holder,
    /// The part of the limit that is left to others.
    set_aside: u64,
    /// The time that the other engine would have saved lately.
    regret: u128,
    /// How many moves' time in regret calls for one. It doubles with each try, so that wrong guesses cost little.
    patience: u128,
    /// The work of the engines before this one.
    earlier_work: u128,
}

enum Holder {
    Whole(Box<OnePieceEngine>),
    Tiled(Box<TiledEngine>),
}

impl Adaptive {
    /// The layout of a grid that can be better off in one piece.
    pub(super) fn layout(grid: Grid, settings: &Settings) -> Option<Layout> {
        let layout = Layout::of(grid, settings.isa)?;
        // Full tiles take less memory than one piece, so they stay where memory is short.
        let is_small = layout.cost() <= SMALL[usize::from(settings.threads.get() > 1)]
            && 2 * OnePieceEngine::bytes(layout) <= u128::from(settings.max_memory);
        let is_thin = grid.area().width.min(grid.area().height) <= THIN;
        (is_small || is_thin).then_some(layout)
    }

    pub(super) fn new(grid: Grid, layout: Layout, rule: Rule, settings: &Settings) -> Result<Self> {
        let whole_bytes = OnePieceEngine::bytes(layout);
        let wants_whole = layout.cost() <= TINY || rule.fills_empty_space();
        let starts_whole = wants_whole && whole_bytes <= u128::from(settings.max_memory);
        let holder = Holder::new(starts_whole, grid, layout, rule, settings)?;
        let settings = settings.clone();
        Ok(Self {
            grid,
            layout,
            whole_bytes,
            rule,
            settings,
            holder,
            set_aside: 0,
            regret: 0,
            patience: 1,
            earlier_work: 0,
        })
    }

    fn engine(&self) -> &dyn Engine {
        match &self.holder {
            Holder::Whole(whole) => &**whole,
            Holder::Tiled(tiled) => &**tiled,
        }
    }

    fn is_whole(&self) -> bool {
        matches!(self.holder, Holder::Whole(_))
    }

    /// Moves the cells to the other engine. If that fails for want of memory, they stay.
    fn change_engine(&mut self) -> Result<()> {
        self.holder.flush()?;
        let room = self.room_for_tiles();
        if self.is_whole() && self.rule.fills_empty_space() {
            // Under B0 every tile is stored at once, so an engine for Life tells first whether they fit.
            let settings = Settings {
                max_memory: room,
                ..self.settings.clone()
            };
            TiledEngine::new(self.grid, self.grid.area(), Rule::LIFE, &settings)?
                .reserve_dense()?;
        }
        let mut other = Holder::new(
            !self.is_whole(),
            self.grid,
            self.layout,
            self.rule,
            &self.settings,
        )?;
        other.engine().set_aside(self.set_aside);
        self.engine()
            .for_each_span(
                self.grid.area(),
                &mut |span| match other.engine().usage().memory {
                    needed if needed > room && self.is_whole() => {
                        Err(Error::memory(needed.into(), room))
                    }
                    _ => other.insert(span),
                },
            )?;
        other.flush()?;
        self.earlier_work = self.usage().work;
        (self.holder, self.regret) = (other, 0);
        Ok(())
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        // A list of cells is taken for a crowd once its tiles are half the size of one piece.
        if let Holder::Tiled(tiled) = &self.holder
            && 2 * u128::from(tiled.usage().memory) > self.whole_bytes
            && self.whole_bytes <= u128::from(self.settings.max_memory)
        {
            self.change_engine()?;
        }
        self.holder.insert(span)
    }

    /// The bytes that tiles may take in order to save time: the more time, the more bytes.
    fn room_for_tiles(&self) -> u64 {
        self.whole_bytes
            .max(1 << 20)
            .saturating_mul(self.patience)
            .min(self.spare().into()) as u64
    }

    /// What the limit leaves for a second engine.
    fn spare(&self) -> u64 {
        let used = self.engine().usage().memory + self.set_aside;
        self.settings.max_memory.saturating_sub(used)
    }

    /// Takes note of some generations, and of the cell updates that they took.
    fn review(&mut self, generations: u64, work: u128) {
        let (area, generations) = (self.grid.area(), u128::from(generations));
        let (taken, other) = match &self.holder {
            Holder::Whole(whole) => {
                let Some(patches) = whole.changed_squares() else {
                    return;
                };
                let in_tiles = PATCH_IN_TILES * u128::from(patches.max(2));
                (
                    work / area.cells() * self.layout.cost(),
                    generations.saturating_mul(in_tiles),
                )
            }
            Holder::Tiled(_) => (
                with_halos(work, area),
                generations.saturating_mul(self.layout.cost()),
            ),
        };
        self.regret = (self.regret + taken).saturating_sub(other);
        if self.regret / MOVE / self.patience > self.layout.cost() {
            self.patience *= 2;
            // The move is only for speed, so the run goes on without it.
            if self.is_whole() || self.whole_bytes <= u128::from(self.spare()) {
                let _ = self.change_engine();
            }
        }
    }
}

impl Holder {
    fn new(
        whole: bool,
        grid: Grid,
        layout: Layout,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(match whole {
            true => Self::Whole(OnePieceEngine::new(grid, layout, rule, settings)?.into()),
            false => Self::Tiled(TiledEngine::new(grid, grid.area(), rule, settings)?.into()),
        })
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        match self {
            Self::Whole(whole) => whole.load(Box::new(|sink| sink(span))),
            Self::Tiled(tiled) => tiled.insert(span),
        }
    }

    fn flush(&mut self) -> Result<()> {
        match self {
            Self::Whole(_) => Ok(()),
            Self::Tiled(tiled) => tiled.flush(),
        }
    }

    fn engine(&mut self) -> &mut dyn Engine {
        match self {
            Self::Whole(whole) => &mut **whole,
            Self::Tiled(tiled) => &mut **tiled,
        }
    }
}

impl Engine for Adaptive {
    fn name(&self) -> &'static str {
        self.engine().name()
    }

    fn reserve_dense(&mut self) -> Result<()> {
        if self.is_whole() || self.change_engine().is_ok() {
            return Ok(());
        }
        self.holder
            .engine()
            .reserve_dense()
            .map_err(|error| match error.shortfall() {
                Some(lack) if self.whole_bytes > u128::from(lack.available) => {
                    Error::memory(lack.needed.min(self.whole_bytes), lack.available)
                }
                _ => error,
            })
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        if let Holder::Whole(whole) = &mut self.holder {
            return whole.load(source);
        }
        let read = source(&mut |span| self.insert(span));
        read.and(self.holder.flush())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        self.holder.engine().fill(soup)
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.holder.engine().clear(area)
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        let mut tally = Tally::default();
        while tally.generations < request.generations && !tally.out_of_memory {
            let mut generations = request.generations - tally.generations;
            // A sample looks two generations back, so a request that takes any is not cut.
            if request.sample_at.is_empty() && !self.skips_repeats() {
                generations = generations.min(STRETCH);
            }
            let work_before = self.usage().work;
            let counted = self.holder.engine().advance(Request {
                generations,
                ..request
            })?;
            tally = Tally {
                generations: tally.generations + counted.generations,
                births: tally.births + counted.births,
                ..counted
            };
            if !tally.out_of_memory {
                self.review(generations, self.usage().work - work_before);
            }
        }
        Ok(tally)
    }

    fn stride(&self) -> u64 {
        self.engine().stride()
    }

    fn stride_with_samples(&self, spacing: NonZeroU64) -> u64 {
        self.engine().stride_with_samples(spacing)
    }

    fn skips_repeats(&self) -> bool {
        self.engine().skips_repeats()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.engine().for_each_span(area, sink)
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        self.engine().is_alive(x, y)
    }

    fn population(&self) -> u128 {
        self.engine().population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.engine().bounds()
    }

    fn hash(&self) -> CellHash {
        self.engine().hash()
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        let holder = match &self.holder {
            Holder::Whole(whole) => Holder::Whole(whole.try_clone()?.into()),
            Holder::Tiled(tiled) => Holder::Tiled(tiled.try_clone()?.into()),
        };
        Ok(Box::new(Self {
            holder,
            settings: self.settings.clone(),
            set_aside: 0,
            earlier_work: 0,
            ..*self
        }))
    }

    fn usage(&self) -> Usage {
        let mut usage = self.engine().usage();
        usage.work += self.earlier_work;
        usage
    }

    fn set_aside(&mut self, bytes: u64) {
        self.set_aside = bytes;
        self.holder.engine().set_aside(bytes);
    }
}
