//! The engine that holds a bounded grid in one piece, on a [`Stepper`].

use std::sync::OnceLock;

use parlife_model::engine::{Engine, Request, Sample, Tally, Usage};
use parlife_model::{
    Bitmap, CellHash, Error, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
    U256,
};

use crate::kernel::HALO;
use crate::one_piece::{Layout, State, Stepper, fill};

/// The fewest and the most generations from one watched pass to the next. Watching one costs about
/// as much as a generation.
const WATCH_GAPS: (u64, u64) = (2 * HALO, 20 * HALO);

/// Holds all of a bounded grid in one piece.
pub struct OnePieceEngine {
    grid: Grid,
    layout: Layout,
    rule: Rule,
    settings: Settings,
    memory: u64,
    stepper: Stepper,
    /// The cells, unless they have been edited since the last advance.
    run: Option<Run>,
    /// The cells as they are edited and looked at. It is made from `run` when it is needed.
    bitmap: OnceLock<Bitmap>,
    work: u128,
}

/// Cells that are being advanced. Now and then a pass is watched, to see what it changes.
struct Run {
    state: State,
    /// The generations computed since the last edit, and their births.
    age: u64,
    births: u128,
    /// The age at which a watched pass next begins or ends.
    due: u64,
    /// The cells before the last watched pass.
    watched: State,
    /// The births before it, while it is under way.
    births_before: Option<u128>,
    changed_squares: Option<u64>,
    /// The births of every pass, once one has changed nothing.
    lap: Option<u128>,
}

impl Run {
    fn new(state: State) -> Self {
        let watched = State::default();
        Self {
            state,
            age: 0,
            births: 0,
            due: 0,
            watched,
            births_before: None,
            changed_squares: None,
            lap: None,
        }
    }

    /// Advances, and computes at least the last two generations.
    fn advance(&mut self, stepper: &mut Stepper, mut generations: u64, counts: bool) {
        while generations > 0 {
            if self.age == self.due {
                self.watch(stepper);
            }
            if let Some(births) = self.lap {
                let laps = generations.saturating_sub(2) / HALO;
                generations -= laps * HALO;
                self.births += u128::from(laps) * births;
            }
            let stride = generations.min(self.due - self.age);
            match counts {
                true => {
                    self.births += u128::from(stepper.advance_counting(&mut self.state, stride))
                }
                false => stepper.advance(&mut self.state, stride),
            }
            (self.age, generations) = (self.age + stride, generations - stride);
        }
    }

    fn watch(&mut self, stepper: &Stepper) {
        let Some(births_before) = self.births_before.take() else {
            self.watched.clone_from(&self.state);
            (self.births_before, self.due) = (Some(self.births), self.age + HALO);
            return;
        };
        let changed = stepper.changed_squares(&self.state, &self.watched);
        self.changed_squares = Some(changed);
        self.lap = (changed == 0).then(|| self.births - births_before);
        self.due = if changed == 0 {
            u64::MAX
        } else {
            self.age + (self.age / 4).clamp(WATCH_GAPS.0, WATCH_GAPS.1)
        };
    }
}

impl OnePieceEngine {
    /// The most bytes that it takes: the stepper's states, the present one, the watched one and a bitmap.
    pub fn bytes(layout: Layout) -> u128 {
        (Stepper::STATES + 3).saturating_mul(layout.state_bytes())
    }

    /// An empty grid.
    pub fn new(grid: Grid, layout: Layout, rule: Rule, settings: &Settings) -> Result<Self> {
        let (needed, available) = (Self::bytes(layout), settings.max_memory);
        // The limit may be more than the system has, and later allocations have no way to fail.
        if needed > u128::from(available)
            || Vec::<u8>::new().try_reserve_exact(needed as usize).is_err()
        {
            return Err(Error::memory(needed, available));
        }
        Ok(Self {
            grid,
            layout,
            rule,
            settings: settings.clone(),
            memory: needed as u64,
            stepper: Stepper::new(layout, rule),
            run: None,
            bitmap: Bitmap::new(grid.area()).into(),
            work: 0,
        })
    }

    /// Another engine with the same cells.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new(self.grid, self.layout, self.rule, &self.settings)?;
        copy.bitmap = self.bitmap().clone().into();
        Ok(copy)
    }

    /// One step of [`Engine::load`], for a caller that has other work between two spans.
    #[inline]
    pub fn insert(&mut self, span: Span<'_>) {
        self.edit().insert(span);
    }

    /// About how many squares of side [`SQUARE`](crate::one_piece::SQUARE) a recent pass changed, if one was watched.
    pub fn changed_squares(&self) -> Option<u64> {
        self.run.as_ref()?.changed_squares
    }

    fn bitmap(&self) -> &Bitmap {
        let run = || {
            self.run
                .as_ref()
                .expect("the cells are in one form or the other")
        };
        self.bitmap
            .get_or_init(|| self.stepper.unpack(&run().state))
    }

    fn edit(&mut self) -> &mut Bitmap {
        if self.run.is_some() {
            self.bitmap();
            self.run = None;
        }
        self.bitmap
            .get_mut()
            .expect("the cells are in one form or the other")
    }

    /// Calls `look` with all live cells.
    fn inspect(&self, mut look: impl FnMut(Span<'_>)) {
        let read = self.for_each_span(self.grid.area(), &mut |span| {
            look(span);
            Ok(())
        });
        read.expect("only the sink can fail");
    }
}

impl Engine for OnePieceEngine {
    fn name(&self) -> &'static str {
        "one piece"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        Ok(())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        let bitmap = self.edit();
        source(&mut |span| {
            bitmap.insert(span);
            Ok(())
        })
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        let isa = self.settings.isa;
        fill(self.edit(), soup, isa);
        Ok(())
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.edit().clear(area);
        Ok(())
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        let (generations, at) = (request.generations, request.sample_at);
        if generations == 0 {
            return Ok(Tally::default());
        }
        let mut run = self
            .run
            .take()
            .unwrap_or_else(|| Run::new(self.stepper.pack(self.bitmap())));
        self.bitmap.take();
        let (stepper, counts) = (
            &mut self.stepper,
            self.settings.count_births || !at.is_empty(),
        );
        let (first_age, first_births) = (run.age, run.births);
        let since_first = |births: u128| {
            if self.settings.count_births {
                U256::from(births - first_births)
            } else {
                U256::ZERO
            }
        };
        let (mut done, mut samples) = (0, Vec::with_capacity(at.len()));
        for &generation in at {
            run.advance(stepper, generation.min(generations) - done, counts);
            done = generation.min(generations);
            let is_past_the_end = generation > generations;
            let more = if is_past_the_end {
                stepper.advance_counting(&mut run.state, 1)
            } else {
                0
            };
            samples.push(Sample {
                population: stepper.population(&run.state).into(),
                births: since_first(run.births + u128::from(more)),
                activity: if generation == 1 {
                    0
                } else {
                    stepper.activity(&run.state).into()
                },
            });
            if is_past_the_end {
                stepper.step_back(&mut run.state);
            }
        }
        run.advance(stepper, generations - done, counts);
        self.work += u128::from(run.age - first_age) * self.grid.area().cells();
        let births = since_first(run.births);
        self.run = Some(run);
        Ok(Tally {
            generations,
            births,
            samples,
            out_of_memory: false,
        })
    }

    fn stride(&self) -> u64 {
        HALO
    }

    fn skips_repeats(&self) -> bool {
        self.changed_squares() == Some(0)
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.bitmap().for_each_span(area, sink)
    }

    fn population(&self) -> u128 {
        match &self.run {
            Some(run) => self.stepper.population(&run.state).into(),
            None => self.bitmap().population().into(),
        }
    }

    fn bounds(&self) -> Option<Rect> {
        let mut bounds = None;
        self.inspect(|span| {
            bounds = span
                .live_part()
                .into_iter()
                .chain(bounds)
                .reduce(Rect::union)
        });
        bounds
    }

    fn hash(&self) -> CellHash {
        let mut hash = CellHash::default();
        self.inspect(|span| hash = [hash, CellHash::of(span, self.grid)].into_iter().sum());
        hash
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
