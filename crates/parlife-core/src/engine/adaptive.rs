//! An engine that moves its cells from one of the processor's engines to another.

use std::num::NonZeroU64;

use parlife_model::engine::{Engine, Request, Tally, Usage};
use parlife_model::quadtree::{Point, Quadtree};
use parlife_model::{
    CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
};

use super::form::{Form, Kind};
use super::policy::Selector;

/// The most generations from one review to the next.
const REVIEW_INTERVAL: u64 = 480;

/// Holds the cells in one [`Form`] at a time, and moves them when the [`Selector`] says so.
///
/// A move fills the new engine before it drops the old one. So one that fails for want of memory
/// leaves the cells where they were.
pub(super) struct Adaptive {
    grid: Grid,
    rule: Rule,
    settings: Settings,
    form: Form,
    selector: Selector,
    /// The part of the limit that is left to others.
    set_aside: u64,
    /// The work of the engines before this one.
    earlier_work: u128,
    advanced_by: Vec<&'static str>,
}

impl Adaptive {
    pub(super) fn new(
        first: Kind,
        selector: Selector,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            grid,
            rule,
            settings: settings.clone(),
            form: Form::new(first, grid, rule, settings)?,
            selector,
            set_aside: 0,
            earlier_work: 0,
            advanced_by: Vec::new(),
        })
    }

    /// What the limit leaves for a second engine.
    fn spare_memory(&self) -> u64 {
        let used = self.usage().memory + self.set_aside;
        self.settings.max_memory.saturating_sub(used)
    }

    fn move_to(&mut self, kind: Kind) -> Result<()> {
        self.form.flush()?;
        let room = match kind {
            Kind::Tiles => self.room_for_tiles()?,
            // It is refused at its creation if it does not fit, and it never grows.
            Kind::OnePiece(_) => u64::MAX,
        };
        let mut new = Form::new(kind, self.grid, self.rule, &self.settings)?;
        new.engine_mut().set_aside(self.set_aside);
        self.for_each_span(self.grid.area(), &mut |span| {
            let needed = new.engine().usage().memory;
            if needed > room {
                return Err(Error::memory(needed.into(), room));
            }
            new.insert(span)
        })?;
        new.flush()?;
        self.earlier_work = self.usage().work;
        self.form = new;
        self.selector.note_move();
        Ok(())
    }

    /// The bytes that a move to tiles may take, or an error if they are known to be too few.
    fn room_for_tiles(&self) -> Result<u64> {
        let room = self.selector.room_for_tiles(self.spare_memory());
        if self.rule.fills_empty_space() {
            // Under B0 every tile is stored at once, so an engine for Life tells first whether they fit.
            let settings = Settings {
                max_memory: room,
                ..self.settings.clone()
            };
            let mut trial = Form::new(Kind::Tiles, self.grid, Rule::LIFE, &settings)?;
            trial.engine_mut().reserve_dense()?;
        }
        Ok(room)
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        if let Some(kind) = self.selector.while_loading(&self.form) {
            self.move_to(kind)?;
        }
        self.form.insert(span)
    }

    /// Advances the present form, and tells the selector. Returns whether the cells then moved.
    fn advance_and_review(&mut self, request: Request<'_>) -> Result<(Tally, bool)> {
        if !self.advanced_by.contains(&self.name()) {
            self.advanced_by.push(self.name());
        }
        let work_before = self.usage().work;
        let tally = self.form.engine_mut().advance(request)?;
        if tally.out_of_memory {
            return Ok((tally, false));
        }
        let work = self.usage().work - work_before;
        let spare = self.spare_memory();
        let better = self
            .selector
            .review(&self.form, tally.generations, work, spare);
        // The move is only for speed, so the run can go on without it.
        let has_moved = better.is_some_and(|kind| self.move_to(kind).is_ok());
        Ok((tally, has_moved))
    }
}

impl Engine for Adaptive {
    fn name(&self) -> &'static str {
        self.form.engine().name()
    }

    fn advanced_by(&self) -> Vec<&'static str> {
        self.advanced_by.clone()
    }

    fn reserve_dense(&mut self) -> Result<()> {
        if let Some(kind) = self.selector.for_dense_cells(&self.form) {
            // If the cells cannot move, the present form may still have room.
            let _ = self.move_to(kind);
        }
        let Err(error) = self.form.engine_mut().reserve_dense() else {
            return Ok(());
        };
        // The other form may need less.
        let dense_bytes = self.selector.dense_bytes();
        match error.shortfall() {
            Some(lack) if dense_bytes > u128::from(lack.available) => {
                Err(Error::memory(lack.needed.min(dense_bytes), lack.available))
            }
            _ => Err(error),
        }
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        if self.selector.for_dense_cells(&self.form).is_none() {
            return self.form.engine_mut().load(source);
        }
        let read = source(&mut |span| self.insert(span));
        read.and(self.form.flush())
    }

    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        if self.selector.for_dense_cells(&self.form).is_none() {
            return self.form.engine_mut().load_tree(tree);
        }
        let area = self.grid.area();
        self.load(Box::new(|sink| tree.for_each_span_unsorted(area, sink)))
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        self.form.engine_mut().fill(soup)
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.form.engine_mut().clear(area)
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        let mut tally = Tally::default();
        while tally.generations < request.generations {
            let mut generations = request.generations - tally.generations;
            // A sample looks two generations back, so a request that takes any is not cut.
            if request.sample_at.is_empty() && !self.skips_repeats() {
                generations = generations.min(REVIEW_INTERVAL);
            }
            let (part, has_moved) = self.advance_and_review(Request {
                generations,
                ..request
            })?;
            let has_stopped = part.out_of_memory || part.generations < generations;
            tally.generations += part.generations;
            tally.births += part.births;
            tally.samples = part.samples;
            tally.out_of_memory = part.out_of_memory;
            // The new form may not meet the deadline that the old one was given.
            if has_stopped || (has_moved && request.deadline.is_some()) {
                break;
            }
        }
        Ok(tally)
    }

    fn stride(&self) -> u64 {
        self.form.engine().stride()
    }

    fn stride_with_samples(&self, spacing: NonZeroU64) -> u64 {
        self.form.engine().stride_with_samples(spacing)
    }

    fn meets_deadlines(&self) -> bool {
        self.form.engine().meets_deadlines()
    }

    fn skips_repeats(&self) -> bool {
        self.form.engine().skips_repeats()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.form.engine().for_each_span(area, sink)
    }

    fn holds_tree(&self) -> bool {
        self.form.engine().holds_tree()
    }

    fn tree(&self, centre: Point, max_memory: u64) -> Result<Quadtree> {
        self.form.engine().tree(centre, max_memory)
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        self.form.engine().is_alive(x, y)
    }

    fn population(&self) -> u128 {
        self.form.engine().population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.form.engine().bounds()
    }

    fn hash(&self) -> CellHash {
        self.form.engine().hash()
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(Self {
            settings: self.settings.clone(),
            form: self.form.try_clone()?,
            set_aside: 0,
            earlier_work: 0,
            advanced_by: Vec::new(),
            ..*self
        }))
    }

    fn usage(&self) -> Usage {
        let mut usage = self.form.engine().usage();
        usage.work += self.earlier_work;
        usage
    }

    fn set_aside(&mut self, bytes: u64) {
        self.set_aside = bytes;
        self.form.engine_mut().set_aside(bytes);
    }
}
