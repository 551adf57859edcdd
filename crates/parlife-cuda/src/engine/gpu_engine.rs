//! Passes, edits and reads.

use std::ops::Range;
use std::sync::Arc;

use parlife_model::engine::{
    BlockEngine, Engine, Exchange, Parcel, Part, Request, Sample, Tally, Usage,
};
use parlife_model::{CellHash, Grid, Quadtree, Rect, Result, Soup, Span, SpanSink, SpanSource};

use super::launcher::Launcher;
use super::margin::{self, Halo};
use super::overlap::Overlap;
use super::rectangles::{rect, union};
use super::store::{KernelChooser, Store};
use super::subdomain::Subdomain;
use crate::card::Card;
use crate::frame::{PAD, padded, unpadded};
use crate::kernels::advance::{Launch, Variant};
use crate::kernels::read::Survey;
use crate::kernels::write::PendingCells;

/// The most parts along each side that [`BlockEngine::parts`] lists.
const PARTS_PER_SIDE: u64 = 32;

/// One block of a grid on one GPU.
///
/// Launches are queued and not waited for. The host waits only where it needs a result: for the
/// counts at the end of an advance, for a survey, and for the border in each exchange.
pub(crate) struct GpuEngine {
    subdomain: Subdomain,
    store: Store,
    launcher: Launcher,
    /// Made once the store holds all of a block that has neighbours.
    overlap: Option<Overlap>,
    /// Inserted cells that are not on the card yet.
    inserted: PendingCells,
    halo: Halo,
    /// Taken at the end of every change, because the methods that report it cannot fail.
    survey: Survey,
    /// A rectangle around the block's live cells. While the frames can still grow, it does so at
    /// the speed of light between surveys.
    live: Option<Rect>,
}

impl GpuEngine {
    pub(crate) fn new(
        card: &Arc<Card>,
        grid: Grid,
        block: Rect,
        variant: Variant,
        choose_kernel: KernelChooser,
    ) -> Result<Self> {
        let subdomain = Subdomain::new(grid, block);
        let mut engine = Self {
            subdomain,
            store: Store::new(card, subdomain, choose_kernel),
            launcher: Launcher::new(card, variant, subdomain.habitat())?,
            overlap: None,
            inserted: PendingCells::default(),
            halo: Halo::default(),
            survey: Survey::default(),
            live: None,
        };
        if variant.rule.fills_empty_space() {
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
            let own_border = self
                .subdomain
                .send_border(self.store.present(), *exchange)?;
            self.halo = self.subdomain.receive_halo(*exchange, own_border)?;
        }
        if !self.store.holds(self.subdomain.with_margin()) {
            self.grow(length)?;
        }
        if let Some(frame) = self.store.present() {
            self.subdomain.renew_margin(frame, &self.halo)?;
        }
        Ok(())
    }

    /// Makes room for all that the block's and the halo's live cells can affect in so many generations.
    fn grow(&mut self, generations: u64) -> Result<()> {
        let subdomain = self.subdomain;
        let halo = self.halo.bounds();
        let spread = |live| union(live, halo).map(|live| subdomain.spread(live, generations));
        if spread(self.live).is_some_and(|needed| !self.store.holds(needed)) {
            self.resurvey()?;
        }
        if let Some(needed) = spread(self.live) {
            self.store.make_room(needed)?;
            self.live = needed.intersection(subdomain.block);
        }
        Ok(())
    }

    /// Advances through one pass's generations, with its exchange and its samples.
    fn pass(
        &mut self,
        generations: Range<u64>,
        sample_at: &[u64],
        exchange: &mut Option<&mut dyn Exchange>,
    ) -> Result<()> {
        let length = generations.end - generations.start;
        // A sample needs the two generations before it whole, in the block's own frames.
        let taken = sample_at.partition_point(|&sample| sample <= generations.start);
        let next_sample = sample_at.get(taken);
        let is_sampled = next_sample.is_some_and(|&sample| sample <= generations.end + 1);
        if let Some(exchange) = exchange
            && !is_sampled
            && self.store.holds(self.subdomain.with_margin())
        {
            if self.overlap.is_none() {
                self.overlap = Overlap::new(self.subdomain, &self.store)?;
            }
            if let Some(overlap) = &mut self.overlap {
                return overlap.pass(&mut self.store, &mut self.launcher, length, *exchange);
            }
        }
        self.prepare(length, exchange)?;
        let block = self.subdomain.block;
        self.launcher
            .advance(&mut self.store, block, generations, sample_at)
    }

    /// The sample of the next generation, counted from this one, which stays as it is.
    fn look_ahead(&mut self, exchange: &mut Option<&mut dyn Exchange>) -> Result<Sample> {
        self.prepare(1, exchange)?;
        self.launcher
            .start(Launch::Sample, &mut self.store, self.subdomain.block)?;
        self.store.swap();
        Ok(self.launcher.counts.take()?.samples[0])
    }

    fn run_passes(
        &mut self,
        request: Request<'_>,
        mut exchange: Option<&mut dyn Exchange>,
    ) -> Result<Tally> {
        let Request {
            generations,
            sample_at,
            ..
        } = request;
        self.flush()?;
        if generations == 0 || self.stays_empty() {
            let samples = if generations == 0 { 0 } else { sample_at.len() };
            return Ok(Tally {
                generations,
                samples: vec![Sample::default(); samples],
                ..Tally::default()
            });
        }
        let mut done = 0;
        while done < generations {
            let length = self.subdomain.full_pass().min(generations - done);
            self.pass(done..done + length, sample_at, &mut exchange)?;
            done += length;
        }
        let mut tally = self.launcher.counts.take()?;
        tally.generations = generations;
        if sample_at.last() == Some(&(generations + 1)) {
            let next = self.look_ahead(&mut exchange)?;
            tally.samples.push(Sample {
                births: tally.births + next.births,
                ..next
            });
        }
        if sample_at.first() == Some(&1) {
            tally.samples[0].activity = 0;
        }
        self.resurvey()?;
        Ok(tally)
    }

    fn stays_empty(&self) -> bool {
        self.live.is_none()
            && !self.launcher.variant.rule.fills_empty_space()
            && !self.subdomain.has_neighbours()
    }
}

impl Engine for GpuEngine {
    fn name(&self) -> &'static str {
        "gpu"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        self.store.make_room(self.subdomain.with_margin())
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        let read = source(&mut |span| self.insert(span));
        read.and(self.flush())
    }

    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let Some(bounds) = tree.bounds() else {
            return Ok(());
        };
        // The frames grow once, or the tree is refused before any of it is expanded.
        self.store.make_room(padded(bounds))?;
        self.load(Box::new(|sink| tree.for_each_span_unsorted(bounds, sink)))
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        if let Some(frame) = self.store.present() {
            frame.fill(self.subdomain.block, soup)?;
        }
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
        self.subdomain.halo_depth()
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
        let grid = self.subdomain.grid;
        let block = unpadded(self.subdomain.block);
        let choose_kernel = self.store.choose_kernel.clone();
        let mut copy = Self::new(
            &self.store.card,
            grid,
            block,
            self.launcher.variant,
            choose_kernel,
        )?;
        if let Some(live) = self.survey.bounds {
            copy.store.make_room(live)?;
            copy.store.copy_from(&self.store, live)?;
            copy.resurvey()?;
        }
        Ok(Box::new(copy))
    }

    fn usage(&self) -> Usage {
        Usage {
            memory: 0,
            work: self.launcher.work,
        }
    }
}

impl BlockEngine for GpuEngine {
    fn halo_depth(&self) -> u64 {
        self.subdomain.halo_depth()
    }

    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally> {
        self.run_passes(request, Some(exchange))
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        if let Some(live) = span.live_part()
            && let Some(part) = padded(live).intersection(self.subdomain.block)
        {
            let x = span.x.wrapping_add(PAD);
            let y = part.y;
            self.inserted.add(Span { x, y, ..span }, part);
        }
        if self.inserted.is_full() {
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
        if let Some(frame) = self.store.present() {
            frame.scatter(&cells)?;
        }
        self.resurvey()
    }

    /// Every cell of the bounding box costs the same, so its parts are given equal shares of the population.
    fn parts(&self) -> Vec<Part> {
        let Some(bounds) = self.bounds() else {
            return Vec::new();
        };
        let mut parts = Vec::new();
        for rows in cut(bounds.y..bounds.bottom()) {
            for columns in cut(bounds.x..bounds.right()) {
                let area = rect(columns, rows.clone());
                let population = self.population() * area.cells();
                parts.push(Part {
                    area,
                    population: population.div_ceil(bounds.cells()) as u64,
                    awake: true,
                    // Two frames, at a bit a cell.
                    bytes: (area.cells() / 4) as u64,
                });
            }
        }
        parts
    }

    /// Frames cannot be freed in parts, so the memory stays in use until the engine is dropped.
    fn take_part(&mut self, part: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.for_each_span(part, sink)
    }

    /// There is one parcel: scattered ones would give each engine a bounding box as large as the whole.
    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel> {
        let right = unpadded(self.subdomain.block).right();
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

/// Cuts a range into [`PARTS_PER_SIDE`] pieces at most.
fn cut(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let end = range.end;
    let length = (end - range.start).div_ceil(PARTS_PER_SIDE);
    let starts = range.step_by(length as usize);
    starts.map(move |start| start..end.min(start + length))
}
