//! The [`Engine`] and the [`BlockEngine`] for tiles.

use std::num::NonZeroU64;

use parlife_model::circuit::CompiledRule;
use parlife_model::engine::{BlockEngine, Engine, Exchange, Parcel, Part, Request, Tally, Usage};
use parlife_model::hash::CellHasher;
use parlife_model::{
    CellHash, Grid, Quadtree, Rect, Result, Rule, Settings, Soup, Span, SpanSink, SpanSource,
    machine,
};

use super::advance::{History, advance, pass_for_series};
use super::cuts::HALO;
use super::load::Loader;
use super::map::{Budget, Slot, TileMap};
use super::ships::Ships;
use super::tiling::{Position, Scale, Tiling};
use crate::kernel::Kernel;

/// The side of a parcel in medium tiles: enough that a review sees a crowd in them, even with no neighbours.
const PARCEL_SIDE: u64 = 4;

/// Holds one block of a grid in tiles, and the ships that have left them.
///
/// Its callers use grid coordinates, and all its parts use local ones. This type converts.
pub struct TiledEngine {
    grid: Grid,
    map: TileMap,
    ships: Ships,
    loader: Loader,
    history: History,
}

impl TiledEngine {
    /// An empty block.
    pub fn new(grid: Grid, block: Rect, rule: Rule, settings: &Settings) -> Result<Self> {
        let kernel = Kernel {
            isa: settings.isa,
            rule: CompiledRule::new(rule),
            counts_births: settings.count_births,
        };
        let map = TileMap::new(
            Tiling::new(grid, block),
            kernel,
            machine::usable_threads(settings.threads),
            Budget::new(settings.max_memory),
            rule.fills_empty_space(),
        );
        let mut engine = Self::from_parts(grid, map, Ships::default());
        if rule.fills_empty_space() {
            engine.reserve_dense()?;
            engine.map.store_all()?;
        }
        Ok(engine)
    }

    /// Another engine with the same cells in its block, and an empty halo.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::from_parts(self.grid, self.map.copy_block()?, self.ships.copy());
        if copy.map.keeps_empty_tiles {
            copy.reserve_dense()?;
        }
        Ok(copy)
    }

    fn from_parts(grid: Grid, map: TileMap, ships: Ships) -> Self {
        Self {
            grid,
            map,
            ships,
            loader: Loader::new(),
            history: History::new(),
        }
    }

    fn run(&mut self, request: Request<'_>, exchange: Option<&mut dyn Exchange>) -> Result<Tally> {
        self.flush()?;
        advance(
            &mut self.map,
            &mut self.ships,
            &mut self.history,
            request,
            exchange,
        )
    }

    fn tile_hash(&self, slot: Slot) -> CellHash {
        self.map.hash(slot, || {
            let mut hasher = CellHasher::new(self.grid);
            let add = |span: Span<'_>| hasher.add(self.map.tiling.span_to_grid(span));
            self.map.inspect_tile(slot, add);
            hasher.finish()
        })
    }
}

impl Engine for TiledEngine {
    fn name(&self) -> &'static str {
        "tiles"
    }

    fn reserve_dense(&mut self) -> Result<()> {
        self.loader.expect_dense(&mut self.map)
    }

    fn load(&mut self, source: SpanSource<'_>) -> Result<()> {
        let read = source(&mut |span| self.insert(span));
        let stored = self.flush();
        read.and(stored)
    }

    fn load_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let limit = self.map.budget.limit;
        self.load(Box::new(|sink| tree.expand(limit, sink)))
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        if soup.is_empty() {
            return Ok(());
        }
        self.reserve_dense()?;
        self.ships.land_all(&mut self.map)?;
        self.map.fill(soup)
    }

    fn clear(&mut self, area: Rect) -> Result<()> {
        self.flush()?;
        let Some(area) = self.map.tiling.to_local(area) else {
            return Ok(());
        };
        self.map.has_unpublished_edits = true;
        self.ships.vacate(area, &mut self.map)?;
        for slot in self.map.slots_in(area) {
            self.map.clear(slot, area);
        }
        Ok(())
    }

    fn advance(&mut self, request: Request<'_>) -> Result<Tally> {
        self.run(request, None)
    }

    fn stride(&self) -> u64 {
        HALO
    }

    fn stride_with_samples(&self, spacing: NonZeroU64) -> u64 {
        pass_for_series(spacing)
    }

    fn skips_repeats(&self) -> bool {
        self.is_settled()
    }

    fn for_each_span(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let tiling = &self.map.tiling;
        let Some(area) = tiling.to_local(area) else {
            return Ok(());
        };
        let local_sink = &mut |span: Span<'_>| sink(tiling.span_to_grid(span));
        self.ships.read_with(&self.map, area, local_sink)
    }

    fn is_alive(&self, x: u64, y: u64) -> Result<bool> {
        let Some(Rect { x, y, .. }) = self.map.tiling.to_local(Rect::cell(x, y)) else {
            return Ok(false);
        };
        Ok(self.map.is_alive(x, y) || self.ships.is_alive(x, y))
    }

    fn population(&self) -> u128 {
        let in_tiles = self.map.sum(|slot| self.map.population(slot));
        let in_ships: u64 = self.ships.parts().map(|(_, population)| population).sum();
        u128::from(in_tiles + in_ships)
    }

    fn bounds(&self) -> Option<Rect> {
        let mut bounds = self.ships.parts().map(|(part, _)| part).reduce(Rect::union);
        for slot in self.map.own_slots() {
            let tile = self.map.area(slot);
            let may_widen = bounds.is_none_or(|bounds| bounds.union(tile) != bounds);
            if may_widen {
                self.map
                    .inspect_tile(slot, |span| bounds = span.widen(bounds));
            }
        }
        bounds.map(|local| self.map.tiling.to_grid(local))
    }

    fn hash(&self) -> CellHash {
        let mut hash = self.map.sum(|slot| self.tile_hash(slot));
        let mut ships = CellHasher::new(self.grid);
        self.ships
            .inspect(|span| ships.add(self.map.tiling.span_to_grid(span)));
        hash += ships.finish();
        hash
    }

    fn copy(&self) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.try_clone()?))
    }

    #[inline]
    fn usage(&self) -> Usage {
        Usage {
            memory: self.map.memory() + self.ships.bytes() + self.loader.bytes(),
            work: self.history.work,
        }
    }

    fn set_aside(&mut self, bytes: u64) {
        self.map.budget.outside = bytes;
    }
}

impl BlockEngine for TiledEngine {
    fn halo_depth(&self) -> u64 {
        HALO
    }

    fn advance_with(&mut self, request: Request<'_>, exchange: &mut dyn Exchange) -> Result<Tally> {
        self.run(request, Some(exchange))
    }

    fn is_settled(&self) -> bool {
        let is_asleep = self.map.awake().is_empty() && self.ships.is_empty();
        is_asleep && !self.map.has_unsent_border() && self.history.last_pass == HALO
    }

    fn insert(&mut self, span: Span<'_>) -> Result<()> {
        let tiling = &self.map.tiling;
        let Some(part) = span.live_part().and_then(|part| tiling.to_local(part)) else {
            return Ok(());
        };
        let span = tiling.span_to_local(span);
        self.loader
            .insert(&mut self.map, &mut self.ships, span, part)
    }

    fn flush(&mut self) -> Result<()> {
        self.loader.finish(&mut self.map, &mut self.ships)
    }

    fn parts(&self) -> Vec<Part> {
        let map = &self.map;
        let mut parts = Vec::with_capacity(map.len() + self.ships.len());
        parts.extend(map.own_slots().map(|slot| Part {
            area: map.tiling.to_grid(map.area(slot)),
            population: map.population(slot),
            awake: map.is_awake(slot),
            bytes: map.bytes_a_tile(),
        }));
        parts.extend(self.ships.parts().map(|(bounds, population)| Part {
            area: map.tiling.to_grid(bounds),
            population,
            awake: false,
            bytes: Ships::BYTES_A_SHIP,
        }));
        parts
    }

    fn take_part(&mut self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let tiling = self.map.tiling;
        let Some(area) = tiling.to_local(area) else {
            return Ok(());
        };
        let local_sink = &mut |span: Span<'_>| sink(tiling.span_to_grid(span));
        let was_a_ship = self.ships.take(area, local_sink)?;
        if !was_a_ship {
            for slot in self.map.slots_in(area) {
                self.map.read_tile(slot, local_sink)?;
                self.map.free_buffers(slot);
            }
        }
        Ok(())
    }

    fn parcels(&self) -> Box<dyn Fn(u64, u64) -> Parcel> {
        let tiling = self.map.tiling.at_scale(Scale::Medium, 1);
        Box::new(move |x, y| {
            let cell = tiling.span_to_local(Span::cell(x, y));
            let tile = tiling.position(cell.x, cell.y);
            // The block's own tiles are numbered from 1.
            let column = (tile.column - 1) / PARCEL_SIDE;
            let row = (tile.row - 1) / PARCEL_SIDE;
            let last = Position {
                column: tiling.x.count.min(PARCEL_SIDE * (column + 1)),
                ..tile
            };
            let right = tiling.to_grid(tiling.area(last)).right();
            Parcel { column, row, right }
        })
    }

    fn stored_bytes(&self) -> u64 {
        self.map.stored_bytes() + self.ships.bytes()
    }
}
