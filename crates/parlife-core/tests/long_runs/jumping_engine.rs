//! The run loop, on an engine that jumps as a quadtree does: it stops early for its deadline, its
//! stride is huge and changes, and it finds repeats by itself.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parlife_core::engine::{
    BlockEngine, Device, Engine, Exchange, Parcel, Part, Request, Tally, Usage,
};
use parlife_core::{CellHash, Rect, Span, SpanSink, SpanSource};
use parlife_cpu::tiles::TiledEngine;

use super::*;

/// How the engine behaves, and how often it was called.
#[derive(Debug, Default)]
struct Habits {
    /// The most generations that it advances if it has a deadline.
    longest_jump: u64,
    advances: AtomicU64,
    hashes: AtomicU64,
}

#[derive(Debug)]
struct JumpingDevice(Arc<Habits>);

impl Device for JumpingDevice {
    fn create(
        &self,
        grid: Grid,
        block: Rect,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Box<dyn BlockEngine>> {
        let tiles = TiledEngine::new(grid, block, rule, settings)?;
        Ok(Box::new(Jumper {
            tiles,
            habits: self.0.clone(),
        }))
    }
}

struct Jumper {
    tiles: TiledEngine,
    habits: Arc<Habits>,
}

impl Engine for Jumper {
    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.habits.advances.fetch_add(1, Relaxed);
        let generations = match request.deadline {
            Some(_) => request.generations.min(self.habits.longest_jump),
            None => request.generations,
        };
        let samples = request
            .sample_at
            .partition_point(|&at| at <= generations + 1);
        self.tiles.advance(Request {
            generations,
            sample_at: &request.sample_at[..samples],
            ..request
        })
    }

    fn stride(&self) -> u64 {
        [1 << 40, 1, 7, 1 << 62, 64][self.habits.advances.load(Relaxed) as usize % 5]
    }

    fn meets_deadlines(&self) -> bool {
        true
    }

    fn skips_repeats(&self) -> bool {
        true
    }

    fn hash(&self) -> CellHash {
        self.habits.hashes.fetch_add(1, Relaxed);
        self.tiles.hash()
    }

    fn name(&self) -> &'static str {
        "jumper"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        self.tiles.reserve_dense()
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        self.tiles.load(source)
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.tiles.fill(soup)
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.tiles.clear(area)
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.tiles.for_each_span(area, sink)
    }

    fn population(&self) -> u128 {
        self.tiles.population()
    }

    fn bounds(&self) -> Option<Rect> {
        self.tiles.bounds()
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        self.tiles.copy()
    }

    fn usage(&self) -> Usage {
        self.tiles.usage()
    }
}

impl BlockEngine for Jumper {
    fn halo_depth(&self) -> u64 {
        self.tiles.halo_depth()
    }

    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally> {
        self.tiles.advance_with(request, exchange)
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        self.tiles.insert(span)
    }

    fn flush(&mut self) -> Result<()> {
        self.tiles.flush()
    }

    fn parts(&self) -> Vec<Part> {
        self.tiles.parts()
    }

    fn take_part(&mut self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        self.tiles.take_part(area, sink)
    }

    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel> {
        self.tiles.parcels()
    }

    fn stored_bytes(&self) -> u64 {
        self.tiles.stored_bytes()
    }
}

fn jumping(start: &Start, longest_jump: u64) -> Result<(Simulation, Arc<Habits>)> {
    let habits = Arc::new(Habits {
        longest_jump,
        ..Habits::default()
    });
    let device = Arc::new(JumpingDevice(habits.clone()));
    let settings = Settings {
        device: Some(device),
        ..settings()
    };
    Ok((start.simulation(&Cluster::solo(), &settings)?, habits))
}

#[test]
fn a_vast_run_takes_a_slice_for_each_jump_and_no_hash() -> Result<()> {
    const END: u64 = 1_000_000_000_000_000_000;

    let start = Start::torus((9, 9), &[(1, 1), (2, 1), (3, 1)]);
    let (mut life, habits) = jumping(&start, END / 4)?;
    let mut stops = Vec::new();
    life.advance_with_progress(END, |done| stops.push(done))?;
    assert_eq!(stops, [END / 4, END / 2, END / 4 * 3, END]);
    assert_eq!(habits.hashes.load(Relaxed), 0);
    assert_eq!(state(&life)?, start.story(10).at(END));
    assert_eq!(life.engines(), ["jumper"]);
    Ok(())
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn rows_survive_early_stops(
        start in starts(), every in series::spacings(), end in 0..900u64, longest_jump in 1..50u64,
    ) {
        let (mut life, _) = jumping(&start, longest_jump)?;
        life.set_series(every.try_into().ok())?;
        let story = start.story(end);
        assert_eq!(rows_to(&mut life, end)?, story.rows(every, end));
        assert_eq!(state(&life)?, story.at(end));
    }

    #[test]
    fn the_cycle_does_not_depend_on_the_stride(start in starts(), cap in 0..700u64, longest_jump in 1..500u64) {
        let (mut life, habits) = jumping(&start, longest_jump)?;
        habits.advances.store(cap, Relaxed);
        let mut usual = start.simulation(&Cluster::solo(), &settings())?;
        assert_eq!(life.advance_until_settled(cap)?, usual.advance_until_settled(cap)?);
        assert_eq!(state(&life)?, state(&usual)?);
    }
}
