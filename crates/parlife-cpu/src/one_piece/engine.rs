//! The [`Engine`] for a bounded grid in one piece.

use std::sync::OnceLock;

use parlife_model::engine::{Engine, Request, Tally, Usage};
use parlife_model::hash::CellHasher;
use parlife_model::{
    Bitmap, CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
    inspect_spans,
};

use super::fill::fill;
use super::layout::Layout;
use super::run::{Run, STRIDE};
use super::stepper::Stepper;

/// Holds all of a bounded grid in one piece.
///
/// The cells have two forms. They are *packed* for advancing, and a plain [`Bitmap`] for reading and
/// editing. At least one form is there at all times, and each is made from the other when it is
/// needed. Converting takes as long as a few generations, so a handful of cells are instead read or
/// edited where they lie in the packed form.
pub struct OnePieceEngine {
    grid: Grid,
    rule: Rule,
    counts_births: bool,
    max_memory: u64,
    memory: u64,
    stepper: Stepper,
    packed: Option<Run>,
    bitmap: OnceLock<Bitmap>,
    /// The packed cells that were edited since the last advance.
    edited_in_place: u64,
    work: u128,
}

impl OnePieceEngine {
    /// The most bytes that it takes: the stepper's states, the present one, its copy and a bitmap.
    pub fn bytes(layout: Layout) -> u128 {
        (Stepper::STATES + 3).saturating_mul(layout.state_bytes())
    }

    /// An empty grid.
    pub fn new(grid: Grid, layout: Layout, rule: Rule, settings: &Settings) -> Result<Self> {
        let memory = reserve(Self::bytes(layout), settings.max_memory)?;
        Ok(Self {
            grid,
            rule,
            counts_births: settings.count_births,
            max_memory: settings.max_memory,
            memory,
            stepper: Stepper::new(layout, rule),
            packed: None,
            bitmap: Bitmap::new(grid.area()).into(),
            edited_in_place: 0,
            work: 0,
        })
    }

    /// Another engine with the same cells.
    pub fn try_clone(&self) -> Result<Self> {
        let memory = reserve(self.memory.into(), self.max_memory)?;
        let (packed, bitmap) = match &self.packed {
            Some(run) => (Some(Run::new(run.state().clone())), OnceLock::new()),
            None => (None, self.bitmap.clone()),
        };
        Ok(Self {
            memory,
            stepper: Stepper::new(*self.stepper.layout(), self.rule),
            packed,
            bitmap,
            edited_in_place: 0,
            work: 0,
            ..*self
        })
    }

    /// About how many squares of side [`SQUARE`](super::measure::SQUARE) changed in a recent stride,
    /// if it has looked since the last edit.
    pub fn changed_squares(&self) -> Option<u64> {
        self.packed.as_ref()?.changed_squares()
    }

    fn bitmap(&self) -> &Bitmap {
        self.bitmap.get_or_init(|| {
            let run = self.packed.as_ref().expect("one form is there");
            self.stepper.unpack(run.state())
        })
    }

    /// The bitmap, as the only form.
    fn bitmap_mut(&mut self) -> &mut Bitmap {
        if self.packed.is_some() {
            self.bitmap();
            self.packed = None;
        }
        self.bitmap.get_mut().expect("one form is there")
    }

    /// The packed cells that can be dealt with one by one in the time of a conversion.
    fn handful(&self) -> u64 {
        32 + (self.grid.area().cells() / 1024) as u64
    }

    /// Sets `count` cells in the packed form, if there is one and they are few. Otherwise it drops that form.
    fn edit_packed(&mut self, count: u64, cells: impl Iterator<Item = (u64, u64)>, alive: bool) {
        self.edited_in_place = self.edited_in_place.saturating_add(count);
        let are_few = self.edited_in_place <= self.handful();
        if are_few && let Some(run) = &mut self.packed {
            for (x, y) in cells {
                self.stepper.set(run.edit(), x, y, alive);
            }
        } else {
            self.bitmap_mut();
        }
    }

    /// One step of [`Engine::load`], for a caller that has other work between two spans.
    pub fn insert(&mut self, span: Span<'_>) {
        if self.packed.is_some() {
            let area = self.grid.area();
            let cells = span.columns().map(|x| (x, span.y));
            let inside = cells.filter(|&(x, y)| area.contains(x, y));
            self.edit_packed(span.population(), inside, true);
        }
        if let Some(bitmap) = self.bitmap.get_mut() {
            bitmap.insert(span);
        }
    }

    /// Calls `look` with all live cells.
    fn inspect(&self, look: impl FnMut(Span<'_>)) {
        let bitmap = self.bitmap();
        inspect_spans(|sink| bitmap.for_each_span(bitmap.area(), sink), look);
    }
}

/// Refuses unless so many bytes can be had. The limit may be more than the system has, and later
/// allocations have no way to fail.
fn reserve(needed: u128, limit: u64) -> Result<u64> {
    let is_within_limit = needed <= u128::from(limit);
    if is_within_limit && Vec::<u8>::new().try_reserve_exact(needed as usize).is_ok() {
        Ok(needed as u64)
    } else {
        Err(Error::memory(needed, limit))
    }
}

/// The cells of a rectangle, in reading order.
fn cells_of(area: Rect) -> impl Iterator<Item = (u64, u64)> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| (x, y)))
}

impl Engine for OnePieceEngine {
    fn name(&self) -> &'static str {
        "one piece"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        Ok(())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        source(&mut |span| {
            self.insert(span);
            Ok(())
        })
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        let isa = self.stepper.layout().isa;
        fill(self.bitmap_mut(), soup, isa);
        Ok(())
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        let Some(area) = area.intersection(self.grid.area()) else {
            return Ok(());
        };
        if area == self.grid.area() {
            // Nothing is left to unpack.
            self.packed = None;
            self.bitmap.take();
            self.bitmap = Bitmap::new(area).into();
            return Ok(());
        }
        self.edit_packed(area.cells() as u64, cells_of(area), false);
        if let Some(bitmap) = self.bitmap.get_mut() {
            bitmap.clear(area);
        }
        Ok(())
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        if request.generations == 0 {
            return Ok(Tally::default());
        }
        let bitmap = self.bitmap.take();
        let run = self.packed.get_or_insert_with(|| {
            Run::new(self.stepper.pack(&bitmap.expect("one form is there")))
        });
        self.edited_in_place = 0;
        let age_before = run.age();
        let tally = run.advance(&mut self.stepper, request, self.counts_births);
        self.work += u128::from(run.age() - age_before) * self.grid.area().cells();
        Ok(tally)
    }

    fn stride(&self) -> u64 {
        STRIDE
    }

    fn skips_repeats(&self) -> bool {
        self.changed_squares() == Some(0)
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.grid.area()) else {
            return Ok(());
        };
        if self.bitmap.get().is_some() || area.cells() > u128::from(self.handful()) {
            return self.bitmap().for_each_span(area, sink);
        }
        for (x, y) in cells_of(area) {
            if self.is_alive(x, y)? {
                sink(Span::cell(x, y))?;
            }
        }
        Ok(())
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        if !self.grid.area().contains(x, y) {
            return Ok(false);
        }
        Ok(match &self.packed {
            Some(run) => self.stepper.is_alive(run.state(), x, y),
            None => self.bitmap().is_alive(x, y),
        })
    }

    fn population(&self) -> u128 {
        let population = match &self.packed {
            Some(run) => self.stepper.population(run.state()),
            None => self.bitmap().population(),
        };
        population.into()
    }

    fn bounds(&self) -> Option<Rect> {
        let mut bounds = None;
        self.inspect(|span| bounds = span.widen(bounds));
        bounds
    }

    fn hash(&self) -> CellHash {
        let mut hasher = CellHasher::new(self.grid);
        self.inspect(|span| hasher.add(span));
        hasher.finish()
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.try_clone()?))
    }

    fn usage(&self) -> Usage {
        Usage {
            memory: self.memory,
            work: self.work,
        }
    }
}
