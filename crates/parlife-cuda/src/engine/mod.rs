//! The engine: one block of a grid, in a GPU's memory.
//!
//! The kernel knows nothing of tori or ranks. It advances a plain rectangle, which is the block and
//! a *margin* around it, and the margin goes stale from the outside by a cell a generation. A
//! *pass* renews the margin and then launches kernels for as long as it lasts. Only the bounding
//! box of the live cells is stored, which is how the plane fits; within that box, nothing is skipped.

mod counts;
mod margin;
mod site;
mod store;

use std::ops::Range;
use std::sync::Arc;

use parlife_model::engine::{
    BlockEngine, Engine, Exchange, Parcel, Part, Request, Sample, Tally, Usage,
};
use parlife_model::{CellHash, Grid, Rect, Result, Soup, Span, SpanSink, SpanSource};

use self::counts::Counts;
use self::margin::Halo;
use self::site::{HALO, Site, rect, union};
use self::store::{Planner, Store};
use crate::card::Card;
use crate::frame::{PAD, padded, unpadded};
use crate::kernels::{Cells, Job, Shape, Step, Survey};

/// The most parts along each side that [`BlockEngine::parts`] lists.
const PARTS_A_SIDE: u64 = 32;

pub(crate) struct GpuEngine {
    site: Site,
    job: Job,
    store: Store,
    counts: Counts,
    /// Inserted cells that are not on the card yet.
    inserted: Cells,
    halo: Halo,
    /// Taken at the end of every change, because the methods that report it cannot fail.
    survey: Survey,
    /// A rectangle around the block's live cells. While the frames can still grow, it does so at
    /// the speed of light between surveys.
    live: Option<Rect>,
    work: u128,
}

impl GpuEngine {
    pub(crate) fn new(
        card: &Arc<Card>,
        grid: Grid,
        block: Rect,
        job: Job,
        planner: Planner,
    ) -> Result<Self> {
        let site = Site::new(grid, block);
        let mut engine = Self {
            site,
            job,
            store: Store::new(card, site, planner),
            counts: Counts::new(card)?,
            inserted: Cells::default(),
            halo: Halo::default(),
            survey: Survey::default(),
            live: None,
            work: 0,
        };
        if job.rule.fills_empty_space() {
            engine.reserve_dense()?;
        }
        Ok(engine)
    }

    fn resurvey(&mut self) -> Result<()> {
        self.survey = self.store.survey()?;
        self.live = self.survey.bounds;
        Ok(())
    }

    /// Gets the frames and their margin ready for a pass of `length` generations.
    fn prepare(&mut self, length: u64, exchange: &mut Option<&mut dyn Exchange>) -> Result<()> {
        if let Some(exchange) = exchange {
            self.halo = self.site.trade(self.store.present(), *exchange)?;
        }
        if !self.store.holds(self.site.reach()) {
            self.grow(length)?;
        }
        self.store
            .present()
            .map_or(Ok(()), |frame| self.site.renew_margin(frame, &self.halo))
    }

    /// Makes room for all that the block's and the halo's live cells can affect in so many generations.
    fn grow(&mut self, generations: u64) -> Result<()> {
        let (site, halo) = (self.site, self.halo.bounds());
        let spread = |live| union(live, halo).map(|live| site.spread(live, generations));
        if spread(self.live).is_some_and(|needed| !self.store.holds(needed)) {
            self.resurvey()?;
        }
        if let Some(needed) = spread(self.live) {
            self.store.make_room(needed)?;
            self.live = needed.intersection(site.block);
        }
        Ok(())
    }

    /// Advances through one pass's generations, and takes the censuses `at` that fall among them.
    ///
    /// The last two generations before a census get a launch each. Then the second of them
    /// overwrites the cells of two generations earlier, and so can count the activity.
    fn pass(
        &mut self,
        Range {
            start: mut now,
            end,
        }: Range<u64>,
        at: &[u64],
    ) -> Result<()> {
        while now < end {
            let census = at.get(at.partition_point(|&census| census <= now));
            let most = census
                .map_or(end, |census| end.min(census.saturating_sub(2)))
                .saturating_sub(now);
            let shape = if census == Some(&(now + 1)) {
                Shape::Census
            } else {
                self.store.first_launch(self.job, most.max(1))
            };
            self.launch(shape)?;
            now += shape.depth();
        }
        Ok(())
    }

    fn launch(&mut self, shape: Shape) -> Result<()> {
        let counters = self.counts.slot(shape == Shape::Census)?;
        let Some([from, to]) = &self.store.frames else {
            return Ok(());
        };
        let [habitat, counted] = [self.site.habitat(), self.site.block].map(|part| {
            part.intersection(from.area).unwrap_or(Rect {
                width: 0,
                ..from.area
            })
        });
        Step {
            job: self.job,
            from,
            to,
            habitat,
            counted,
            counters,
        }
        .launch(shape)?;
        self.work += u128::from(shape.depth()) * counted.cells();
        self.store.swap();
        Ok(())
    }

    /// The census of the next generation, counted from this one, which stays as it is.
    fn look_ahead(&mut self, exchange: &mut Option<&mut dyn Exchange>) -> Result<Sample> {
        self.prepare(1, exchange)?;
        self.launch(Shape::Census)?;
        self.store.swap();
        Ok(self.counts.take()?.samples[0])
    }

    fn run_passes(
        &mut self,
        request: Request<'_>,
        mut exchange: Option<&mut dyn Exchange>,
    ) -> Result<Tally> {
        let (generations, at) = (request.generations, request.sample_at);
        self.flush()?;
        if generations == 0 || self.stays_empty() {
            let samples = if generations == 0 { 0 } else { at.len() };
            return Ok(Tally {
                generations,
                samples: vec![Sample::default(); samples],
                ..Tally::default()
            });
        }
        let mut done = 0;
        while done < generations {
            let length = self.site.full_pass().min(generations - done);
            self.prepare(length, &mut exchange)?;
            self.pass(done..done + length, at)?;
            done += length;
        }
        let mut tally = self.counts.take()?;
        tally.generations = generations;
        if at.last() == Some(&(generations + 1)) {
            let next = self.look_ahead(&mut exchange)?;
            tally.samples.push(Sample {
                births: tally.births + next.births,
                ..next
            });
        }
        if at.first() == Some(&1) {
            tally.samples[0].activity = 0;
        }
        self.resurvey()?;
        Ok(tally)
    }

    fn stays_empty(&self) -> bool {
        self.live.is_none() && !self.job.rule.fills_empty_space() && !self.site.has_neighbours()
    }
}

impl Engine for GpuEngine {
    fn name(&self) -> &'static str {
        "gpu"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        self.store.make_room(self.site.reach())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        let read = source(&mut |span| self.insert(span));
        read.and(self.flush())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        self.store
            .present()
            .map_or(Ok(()), |frame| frame.fill(self.site.block, soup))?;
        self.resurvey()
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.flush()?;
        if let Some((frame, part)) = self.store.own(padded(area)) {
            frame.clear(part)?;
        }
        self.resurvey()
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.run_passes(request, None)
    }

    fn stride(&self) -> u64 {
        HALO
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let live = self
            .survey
            .bounds
            .and_then(|live| live.intersection(padded(area)));
        let Some((frame, part)) = live.and_then(|live| self.store.own(live)) else {
            return Ok(());
        };
        frame.read(part, &mut |patch| {
            let rows = margin::rows(&patch, (patch.area.x, patch.area.y));
            rows.filter(|row| row.extent().is_some())
                .try_for_each(&mut *sink)
        })
    }

    fn population(&self) -> u128 {
        self.survey.population.into()
    }

    fn bounds(&self) -> Option<Rect> {
        self.survey.bounds.map(unpadded)
    }

    fn hash(&self) -> CellHash {
        self.survey.hash
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        let (grid, block) = (self.site.grid, unpadded(self.site.block));
        let planner = self.store.planner.clone();
        let mut copy = Self::new(&self.store.card, grid, block, self.job, planner)?;
        if let (Some(live), Some(original)) = (self.survey.bounds, self.store.present()) {
            copy.store.make_room(live)?;
            if let Some(frame) = copy.store.present() {
                frame.copy(live, original, (live.x, live.y))?;
            }
            copy.resurvey()?;
        }
        Ok(Box::new(copy))
    }

    fn usage(&self) -> Usage {
        Usage {
            memory: 0,
            work: self.work,
        }
    }
}

impl BlockEngine for GpuEngine {
    fn halo_depth(&self) -> u64 {
        HALO
    }

    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally> {
        self.run_passes(request, Some(exchange))
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        if let Some(part) = span
            .live_part()
            .and_then(|part| padded(part).intersection(self.site.block))
        {
            self.inserted.add(
                Span {
                    x: span.x.wrapping_add(PAD),
                    y: part.y,
                    ..span
                },
                part,
            );
        }
        if self.inserted.are_many() {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<()> {
        let cells = std::mem::take(&mut self.inserted);
        let Some(bounds) = cells.bounds() else {
            return Ok(());
        };
        self.store.make_room(bounds)?;
        self.store
            .present()
            .map_or(Ok(()), |frame| frame.scatter(&cells))?;
        self.resurvey()
    }

    /// Every cell of the bounding box costs the same, so its parts are given equal shares of the population.
    fn parts(&self) -> Vec<Part> {
        let Some(bounds) = self.bounds() else {
            return Vec::new();
        };
        let cuts = |start: u64, length: u64| {
            let step = length.div_ceil(PARTS_A_SIDE);
            (start..start + length)
                .step_by(step as usize)
                .map(move |at| at..(at + step).min(start + length))
        };
        let rows = cuts(bounds.y, bounds.height);
        let parts = rows.flat_map(|rows| {
            cuts(bounds.x, bounds.width).map(move |columns| rect(columns, rows.clone()))
        });
        let share = |area: Rect| (self.population() * area.cells()).div_ceil(bounds.cells()) as u64;
        parts
            .map(|area| Part {
                area,
                population: share(area),
                awake: true,
                bytes: (area.cells() / 4) as u64,
            })
            .collect()
    }

    /// Frames cannot be freed in parts, so the memory stays in use until the engine is dropped.
    fn take_part(&mut self, part: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.for_each_span(part, sink)
    }

    /// There is one parcel: scattered ones would give each engine a bounding box as large as the whole.
    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel> {
        let right = unpadded(self.site.block).right();
        Box::new(move |_, _| Parcel {
            column: 0,
            row: 0,
            right,
        })
    }

    fn stored_bytes(&self) -> u64 {
        self.store.bytes()
    }
}
