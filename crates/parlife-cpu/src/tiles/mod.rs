//! The engine that runs on the processor's vector units and threads.
//!
//! `tiling` cuts the block into tiles, `board` stores those that matter and knows which are
//! awake, and `pass` has the kernel visit them on `workers`. Gliders and their like leave the
//! tiles for the `fleet`. `advance` is the loop over all of these, `load` puts cells in, and
//! `budget` keeps them within the memory limit.

mod advance;
mod backlog;
mod board;
mod budget;
mod census;
mod dispatch;
mod fill;
mod fleet;
mod halo;
mod load;
mod pass;
mod rescale;
mod rows;
mod tiling;
mod workers;

use std::num::NonZeroU64;

use parlife_model::engine::{BlockEngine, Engine, Exchange, Parcel, Part, Request, Tally, Usage};
use parlife_model::{
    CellHash, Grid, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource, machine,
};

use self::board::{Board, Slot};
use self::budget::Budget;
use self::fleet::Fleet;
use self::load::Loading;
use self::pass::Crew;
use self::rescale::Reviews;
pub use self::tiling::with_halos;
use self::tiling::{Position, Scale, Tiling};
use self::workers::Workers;
use crate::kernel::{HALO, Kernel};

/// A grid with a side up to this long would leave tiles mostly empty.
pub const THIN: u64 = 32;

/// Holds one block in tiles.
pub struct TiledEngine {
    grid: Grid,
    block: Rect,
    rule: Rule,
    settings: Settings,
    scale: Scale,
    board: Board,
    fleet: Fleet,
    /// The passes until the tiles are next searched for ships.
    passes_to_search: u64,
    /// Shared, so that the engine can move onto one of the crew's own threads.
    crew: std::sync::Arc<Crew>,
    reviews: Reviews,
    loading: Loading,
    /// Whether awake tiles may hold cells that their rims do not show yet.
    edited: bool,
    /// The generations in the last pass. Sleeping tiles are known to repeat only over that many.
    last_pass: u64,
    work: u128,
}

impl TiledEngine {
    /// An empty block.
    pub fn new(grid: Grid, block: Rect, rule: Rule, settings: &Settings) -> Result<Self> {
        let kernel = Kernel::new(settings.isa, rule, settings.count_births);
        let crew = Crew {
            kernel,
            workers: Workers::new(machine::usable_threads(settings.threads)),
        };
        let tiling = Tiling::new(grid, block, Scale::Small);
        let budget = Budget {
            limit: settings.max_memory,
            ..Budget::default()
        };
        let mut engine = Self {
            grid,
            block,
            rule,
            settings: settings.clone(),
            scale: Scale::Small,
            board: Board::new(tiling, &crew, budget, rule.fills_empty_space()),
            fleet: Fleet::new(kernel),
            passes_to_search: 0,
            crew: crew.into(),
            reviews: Reviews::new(),
            loading: Loading::default(),
            edited: false,
            last_pass: HALO,
            work: 0,
        };
        if rule.fills_empty_space() {
            engine.reserve_dense()?;
            engine.board.store_all()?;
        }
        Ok(engine)
    }

    /// Another engine with the same cells in its block, and an empty halo.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new(self.grid, self.block, self.rule, &self.settings)?;
        copy.load(Box::new(|sink| self.for_each_span(self.block, sink)))?;
        Ok(copy)
    }

    fn tiling(&self, scale: Scale) -> Tiling {
        Tiling::new(self.grid, self.block, scale)
    }

    fn is_asleep(&self) -> bool {
        self.board.awake.is_empty() && self.fleet.is_empty()
    }

    /// The sum of `measure` over the block's stored tiles.
    fn sum<T: std::iter::Sum + Send>(&self, measure: impl Fn(Slot) -> T + Sync) -> T {
        let slots: Vec<Slot> = self.board.own_slots().collect();
        self.crew
            .workers
            .sum(&slots, self.board.tiling.cost(), measure)
    }

    fn tile_population(&self, slot: Slot) -> u64 {
        self.board.cells(slot).population(self.board.isa)
    }

    fn tile_hash(&self, slot: Slot) -> CellHash {
        let mut hash = CellHash::default();
        self.inspect_tile(slot, |span| {
            hash = [hash, CellHash::of(span, self.grid)].into_iter().sum()
        });
        hash
    }

    /// Calls `look` with the live cells of one tile, in grid coordinates.
    fn inspect_tile(&self, slot: Slot, mut look: impl FnMut(Span<'_>)) {
        self.board
            .inspect_tile(slot, |span| look(to_grid(self.board.tiling, span)));
    }
}

fn to_grid(tiling: Tiling, span: Span<'_>) -> Span<'_> {
    let Rect { x, y, .. } = tiling.to_grid(Rect {
        x: span.x,
        y: span.y,
        width: 1,
        height: 1,
    });
    Span { x, y, ..span }
}

impl Engine for TiledEngine {
    fn name(&self) -> &'static str {
        "tiles"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        let tiling = self.tiling(Scale::Large);
        Board::check_room_for_all(&tiling, self.board.budget.limit)?;
        self.reviews.skip_loading();
        if self.scale == Scale::Large {
            Ok(())
        } else {
            self.rescale(Scale::Large)
        }
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        let read = source(&mut |span| self.insert(span));
        read.and(self.flush())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if !soup.is_empty() {
            self.reserve_dense()?;
            self.fleet.land_all(&mut self.board)?;
            self.edited = true;
            self.board.store_all()?;
            self.board.fill(&self.crew, soup);
        }
        Ok(())
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.flush()?;
        let Some(area) = self.board.tiling.to_local(area) else {
            return Ok(());
        };
        self.edited = true;
        self.passes_to_search = 0;
        self.fleet.land_all(&mut self.board)?;
        for slot in self.board.slots_in(area) {
            self.board.erase(slot, area);
        }
        Ok(())
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.run_passes(request, None)
    }

    fn stride(&self) -> u64 {
        HALO
    }

    fn stride_with_samples(&self, spacing: NonZeroU64) -> u64 {
        advance::pass_for_series(spacing)
    }

    fn skips_repeats(&self) -> bool {
        self.is_settled()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let tiling = self.board.tiling;
        tiling.to_local(area).map_or(Ok(()), |area| {
            self.fleet
                .read_with(&self.board, area, &mut |span| sink(to_grid(tiling, span)))
        })
    }

    fn population(&self) -> u128 {
        let ships: u64 = self.fleet.parts().map(|(_, population)| population).sum();
        u128::from(ships + self.sum(|slot| self.tile_population(slot)))
    }

    fn bounds(&self) -> Option<Rect> {
        let mut bounds = self
            .fleet
            .parts()
            .map(|(part, _)| self.board.tiling.to_grid(part))
            .reduce(Rect::union);
        for slot in self.board.own_slots() {
            let tile = self.board.tiling.to_grid(self.board.area(slot));
            if bounds.is_none_or(|bounds| bounds.union(tile) != bounds) {
                self.inspect_tile(slot, |span| {
                    bounds = span
                        .live_part()
                        .into_iter()
                        .chain(bounds)
                        .reduce(Rect::union)
                });
            }
        }
        bounds
    }

    fn hash(&self) -> CellHash {
        let ships = self
            .fleet
            .rows()
            .map(|row| CellHash::of(to_grid(self.board.tiling, row.span()), self.grid));
        ships
            .chain([self.sum(|slot| self.board.hash(slot, || self.tile_hash(slot)))])
            .sum()
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.try_clone()?))
    }

    #[inline]
    fn usage(&self) -> Usage {
        Usage {
            memory: self.board.memory() + self.bytes_beside_tiles(),
            work: self.work,
        }
    }

    fn set_aside(&mut self, bytes: u64) {
        self.board.budget.outside = bytes;
    }
}

impl BlockEngine for TiledEngine {
    fn halo_depth(&self) -> u64 {
        HALO
    }

    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally> {
        self.run_passes(request, Some(exchange))
    }

    fn is_settled(&self) -> bool {
        self.is_asleep() && self.board.unsent.is_empty() && self.last_pass == HALO
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        let Some(part) = span
            .live_part()
            .and_then(|part| self.board.tiling.to_local(part))
        else {
            return Ok(());
        };
        let span = Span {
            x: span.x.wrapping_sub(self.block.x).wrapping_add(HALO),
            y: part.y,
            ..span
        };
        self.load_span(span, part)
    }

    fn flush(&mut self) -> Result<()> {
        self.end_loading()
    }

    fn parts(&self) -> Vec<Part> {
        let tile = |slot| Part {
            area: self.board.tiling.to_grid(self.board.area(slot)),
            population: self.tile_population(slot),
            awake: self.board.is_awake(slot),
            bytes: self.board.bytes_a_tile(),
        };
        let ship = |(part, population)| Part {
            area: self.board.tiling.to_grid(part),
            population,
            awake: false,
            bytes: Fleet::BYTES_A_SHIP,
        };
        let mut parts = Vec::with_capacity(self.board.slots.len() + self.fleet.len());
        parts.extend(self.board.own_slots().map(tile));
        parts.extend(self.fleet.parts().map(ship));
        parts
    }

    fn take_part(&mut self, part: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let tiling = self.board.tiling;
        let Some(part) = tiling.to_local(part) else {
            return Ok(());
        };
        let sink = &mut |span: Span<'_>| sink(to_grid(tiling, span));
        self.fleet
            .take(part, sink)
            .unwrap_or_else(|| self.board.drain(part, sink))
    }

    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel> {
        // Enough large tiles that a review sees a crowd in them, even with no neighbours.
        const SIDE: u64 = 4;

        let (tiling, block) = (self.tiling(Scale::Large), self.block);
        let position = move |x, y| tiling.position(x - block.x + HALO, y - block.y + HALO);
        let end = position(block.right() - 1, block.bottom() - 1);
        Box::new(move |x, y| {
            let tile = position(x, y);
            let (column, row) = ((tile.column - 1) / SIDE, (tile.row - 1) / SIDE);
            let last = Position {
                column: end.column.min(SIDE * (column + 1)),
                ..tile
            };
            Parcel {
                column,
                row,
                right: tiling.to_grid(tiling.area(last)).right(),
            }
        })
    }

    fn stored_bytes(&self) -> u64 {
        self.board.bytes_a_tile() * self.board.slots.len() as u64 + self.fleet.bytes()
    }
}
