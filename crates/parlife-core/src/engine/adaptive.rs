//! An engine that moves its cells from one of the processor's engines to another.

use std::num::NonZeroU64;
use std::time::Instant;

use parlife_hashlife::HashLifeEngine;
use parlife_model::engine::{Engine, Request, Tally, Usage};
use parlife_model::quadtree::{Point, Quadtree};
use parlife_model::{
    CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
};

use super::form::{Form, Kind};
use super::policy::{Choosers, Selector};
use super::race::{Race, is_clear_of_borders};
use super::trial::{self, Course, Lap};

/// The most generations from one review to the next.
const REVIEW_INTERVAL: u64 = 480;
/// The bytes beyond the limit that a tree may take for a moment, to get cells out of full tiles.
const LEAST_OVERDRAFT: u64 = 2 << 20;

/// Holds the cells in one [`Form`] at a time, and moves them when the [`Selector`] or the [`Race`]
/// says so, when HashLife comes to a dead border, or when the form runs out of memory.
///
/// A move fills the new engine before it drops the old one. So one that fails for want of memory
/// leaves the cells where they were.
pub(super) struct Adaptive {
    grid: Grid,
    rule: Rule,
    settings: Settings,
    form: Form,
    selector: Option<Selector>,
    race: Option<Race>,
    /// The part of the limit that is left to others.
    set_aside: u64,
    /// The work of the engines before this one.
    earlier_work: u128,
    advanced_by: Vec<&'static str>,
    /// Whether the cells have had to move for want of memory.
    has_run_out: bool,
}

impl Adaptive {
    pub(super) fn new(
        choosers: Choosers,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            grid,
            rule,
            settings: settings.clone(),
            form: Form::new(choosers.first, grid, rule, settings)?,
            selector: choosers.selector,
            race: choosers.race,
            set_aside: 0,
            earlier_work: 0,
            advanced_by: Vec::new(),
            has_run_out: false,
        })
    }

    /// Whether the user wants HashLife wherever it can run.
    fn is_forced(&self) -> bool {
        self.race.as_ref().is_some_and(Race::is_forced)
    }

    /// What the limit leaves for a second engine.
    fn spare_memory(&self) -> u64 {
        let used = self.usage().memory + self.set_aside;
        self.settings.max_memory.saturating_sub(used)
    }

    /// Moves the cells to tiles or to one piece.
    fn move_to(&mut self, kind: Kind) -> Result<()> {
        self.form.flush()?;
        let room = match kind {
            // It is refused at its creation if it does not fit, and it never grows.
            Kind::OnePiece(_) => u64::MAX,
            _ => self.room_for_tiles()?,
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
        self.adopt(new);
        Ok(())
    }

    /// Moves the cells to `hashlife`, in place of its own.
    fn move_to_hashlife(&mut self, mut hashlife: Box<HashLifeEngine>) -> Result<()> {
        let room = self.spare_memory() / 2;
        hashlife.set_aside(self.settings.max_memory - room);
        trial::copy_cells(self.form.engine(), &mut hashlife, self.grid, room)?;
        hashlife.set_aside(self.set_aside);
        self.adopt(Form::HashLife(hashlife));
        Ok(())
    }

    /// Moves the cells from HashLife to tiles. Its results make way first.
    fn leave_hashlife(&mut self) -> Result<()> {
        if let Form::HashLife(hashlife) = &mut self.form {
            hashlife.forget_all();
            let tree = hashlife.tree(Point::default(), u64::MAX)?;
            tree.check_expansion(self.settings.max_memory)?;
            self.move_to(Kind::Tiles)?;
        }
        Ok(())
    }

    /// Moves the cells out of a form that has run out of memory, and tells whether it could. Chaos
    /// takes far less in tiles, and order far less in HashLife.
    fn move_for_memory(&mut self) -> bool {
        let has_moved = if self.holds_tree() {
            !self.is_forced() && self.leave_hashlife().is_ok()
        } else {
            // Otherwise the cells could go back and forth for ever.
            !self.has_run_out && self.leave_full_tiles().unwrap_or(false)
        };
        self.has_run_out |= has_moved;
        has_moved
    }

    /// Moves the cells to HashLife if they make a small tree, and tells whether they did.
    fn leave_full_tiles(&mut self) -> Result<bool> {
        let tiles = self.form.engine();
        let Some(race) = &self.race else {
            return Ok(false);
        };
        if !is_clear_of_borders(self.grid, tiles) {
            return Ok(false);
        }
        // The default limit leaves a sixteenth free, which the tree and HashLife's copy share.
        let overdraft = (self.settings.max_memory / 32).max(LEAST_OVERDRAFT);
        let room = overdraft.max(self.spare_memory() / 2);
        let tree = tiles.tree(Point::centre_of(self.grid), room)?;
        if !race.prefers_tree(&tree) {
            return Ok(false);
        }
        let mut hashlife = HashLifeEngine::new(self.grid, self.rule, &self.settings)?;
        hashlife.set_aside(self.set_aside);
        hashlife.load_tree(&tree)?;
        self.adopt(Form::HashLife(hashlife.into()));
        Ok(true)
    }

    fn adopt(&mut self, new: Form) {
        if self.holds_tree() || new.engine().holds_tree() {
            self.race = self.race.as_ref().map(Race::restarted);
        }
        if let Some(selector) = &mut self.selector {
            selector.note_move();
        }
        self.earlier_work = self.usage().work;
        self.form = new;
    }

    /// The bytes that a move to tiles may take, or an error if they are known to be too few.
    fn room_for_tiles(&self) -> Result<u64> {
        let (Some(selector), Form::OnePiece(_)) = (&self.selector, &self.form) else {
            return Ok(self.spare_memory());
        };
        let room = selector.room_for_tiles(self.spare_memory());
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

    /// The form for cells all over the grid, if it is not the present one.
    fn for_dense_cells(&self) -> Option<Kind> {
        self.selector.as_ref()?.for_dense_cells(&self.form)
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        if let Some(selector) = &self.selector
            && let Some(kind) = selector.while_loading(&self.form)
        {
            self.move_to(kind)?;
        }
        self.form.insert(span)
    }

    /// Whether the cells must leave HashLife before this request, for a dead border's sake.
    fn is_blocked(&self, request: Request<'_>) -> bool {
        let Form::HashLife(hashlife) = &self.form else {
            return false;
        };
        if request.sample_at.is_empty() {
            hashlife.reach() == 0
        } else if request.deadline.is_some() {
            hashlife.reach() <= 1
        } else {
            // A sample looks two generations back, so this request cannot be cut.
            hashlife.reach() <= request.generations
        }
    }

    /// Advances the present form, and considers a move. Returns whether the cells then moved.
    fn advance_and_review(&mut self, request: Request<'_>) -> Result<(Tally, bool)> {
        if self.is_blocked(request) {
            let tally = Tally {
                out_of_memory: self.leave_hashlife().is_err(),
                ..Tally::default()
            };
            return Ok((tally, true));
        }
        if !self.advanced_by.contains(&self.name()) {
            self.advanced_by.push(self.name());
        }
        let work_before = self.usage().work;
        let start = Instant::now();
        let mut tally = self.form.engine_mut().advance(request)?;
        let lap = Lap::since(start, tally.generations);
        if tally.out_of_memory {
            let may_be_cut = request.deadline.is_some() || request.sample_at.is_empty();
            let has_moved = may_be_cut && self.move_for_memory();
            tally.out_of_memory = !has_moved;
            return Ok((tally, has_moved));
        }
        let work = self.usage().work - work_before;
        // These moves are only for speed, so the run can go on without them.
        let has_moved = self.review_race(lap, request, tally.generations)
            || self.review_selector(tally.generations, work);
        Ok((tally, has_moved))
    }

    fn review_selector(&mut self, generations: u64, work: u128) -> bool {
        let spare = self.spare_memory();
        let review =
            |selector: &mut Selector| selector.review(&self.form, generations, work, spare);
        let better = self.selector.as_mut().and_then(review);
        better.is_some_and(|kind| self.move_to(kind).is_ok())
    }

    fn review_race(&mut self, lap: Lap, request: Request<'_>, done: u64) -> bool {
        let spare = self.spare_memory();
        let Some(race) = &mut self.race else {
            return false;
        };
        let remaining = request.generations - done + request.generations_after;
        let spacing = request.sample_spacing.map_or(u64::MAX, NonZeroU64::get);
        let course = Course {
            grid: self.grid,
            rule: self.rule,
            settings: &self.settings,
            spare,
            remaining,
            longest_jump: spacing.min(remaining.max(request.generations)),
            sample_spacing: request.sample_spacing,
        };
        match &self.form {
            Form::HashLife(hashlife) => {
                race.review_hashlife(hashlife, lap, course) && self.leave_hashlife().is_ok()
            }
            form => {
                let winner = race.review_tiles(form.engine(), lap, course);
                winner.is_some_and(|hashlife| self.move_to_hashlife(hashlife).is_ok())
            }
        }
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
        // If the cells cannot move, the present form may still have room.
        if !self.is_forced() {
            let _ = self.leave_hashlife();
        }
        if let Some(kind) = self.for_dense_cells() {
            let _ = self.move_to(kind);
        }
        let Err(error) = self.form.engine_mut().reserve_dense() else {
            return Ok(());
        };
        // The other form may need less.
        match (
            error.shortfall(),
            self.selector.as_ref().map(Selector::dense_bytes),
        ) {
            (Some(lack), Some(dense_bytes)) if dense_bytes > u128::from(lack.available) => {
                Err(Error::memory(lack.needed.min(dense_bytes), lack.available))
            }
            _ => Err(error),
        }
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        if self.for_dense_cells().is_none() {
            return self.form.engine_mut().load(source);
        }
        let read = source(&mut |span| self.insert(span));
        read.and(self.form.flush())
    }

    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let is_wanted = |race: &Race| race.prefers_tree(tree);
        let is_most_of_the_cells = || tree.expanded_memory() > u128::from(self.usage().memory);
        if !self.holds_tree()
            && self.race.as_ref().is_some_and(is_wanted)
            && (self.population() == 0 || is_most_of_the_cells())
        {
            let hashlife = HashLifeEngine::new(self.grid, self.rule, &self.settings)?;
            // If the cells cannot move, the present form may still have room.
            let _ = self.move_to_hashlife(hashlife.into());
        }
        if self.for_dense_cells().is_none() {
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
            let left = request.generations - tally.generations;
            // A sample looks two generations back, so a request that takes any is not cut.
            let is_cut =
                self.selector.is_some() && request.sample_at.is_empty() && !self.skips_repeats();
            let generations = if is_cut {
                left.min(REVIEW_INTERVAL)
            } else {
                left
            };
            let (part, has_moved) = self.advance_and_review(Request {
                generations,
                generations_after: left - generations + request.generations_after,
                ..request
            })?;
            tally.generations += part.generations;
            tally.births += part.births;
            tally.samples = part.samples;
            tally.out_of_memory = part.out_of_memory;
            // The new form may not meet the deadline that the old one was given.
            let has_stopped = has_moved || part.generations < generations;
            if part.out_of_memory || (has_stopped && request.deadline.is_some()) {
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
            race: self.race.as_ref().map(Race::restarted),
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
