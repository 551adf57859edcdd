//! Reading the tiles' cells.

use std::ops::Range;

use parlife_model::{Rect, Result, Span, SpanSink, inspect_spans, low_bits};
use parlife_simd::Word;

use super::record::Slot;
use super::store::TileMap;
use crate::kernel::{Bit, Cells, Row, Shape, ShapeTask};
use crate::tiles::cuts::HALO;
use crate::tiles::tiling::{Position, from_tile, in_tile, region};

impl TileMap {
    /// The tile that holds a cell, and the cell's place in it.
    #[inline]
    pub(super) fn locate(&self, x: u64, y: u64) -> (Position, Bit) {
        let position = self.tiling.position(x, y);
        let tile = self.tiling.area(position);
        let bit = Bit::at(self.tiling.shape, in_tile(x, tile.x), in_tile(y, tile.y));
        (position, bit)
    }

    pub(crate) fn is_alive(&self, x: u64, y: u64) -> bool {
        let (position, bit) = self.locate(x, y);
        let slot = self.find(position);
        slot.is_some_and(|slot| self.cells(slot).is_alive(bit))
    }

    pub(crate) fn population(&self, slot: Slot) -> u64 {
        self.cells(slot).population(self.kernel.isa)
    }

    /// Gives the live cells inside `area`, sorted by y and then x.
    pub(crate) fn read(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let mut slots = self.slots_in(area);
        slots.retain(|&slot| !self.cells(slot).is_empty());
        let row_of = |slot: &Slot| self.headers[*slot as usize].position.row;
        let mut tiles = Vec::new();
        for side_by_side in slots.chunk_by(|one, next| row_of(one) == row_of(next)) {
            tiles.clear();
            tiles.extend(side_by_side.iter().map(|&slot| self.placed(slot)));
            self.read_tiles(&tiles, area, sink)?;
        }
        Ok(())
    }

    /// Gives the live cells of one tile, from top to bottom.
    pub(crate) fn read_tile(&self, slot: Slot, sink: &mut SpanSink<'_>) -> Result<()> {
        let tile = self.placed(slot);
        self.read_tiles(&[tile], tile.area, sink)
    }

    /// Calls `look` with the live cells of one tile.
    pub(crate) fn inspect_tile(&self, slot: Slot, look: impl FnMut(Span<'_>)) {
        inspect_spans(|sink| self.read_tile(slot, sink), look);
    }

    /// Calls `look` with each row of `part` of a tile that has live cells in it, for
    /// as long as that returns `true`. It gets the tile's whole row. Empty rows take very little time.
    #[inline]
    pub(crate) fn scan_tile(&self, slot: Slot, part: Rect, mut look: impl FnMut(Span<'_>) -> bool) {
        let tile = self.area(slot);
        let look_at_row = |y, bits: &[u64]| {
            look(Span {
                x: from_tile(0, tile.x),
                y: from_tile(y, tile.y),
                bits,
            })
        };
        let (isa, shape) = (self.kernel.isa, self.tiling.shape);
        let cells = self.cells(slot);
        cells.scan_rows(isa, shape, &region(part, tile), look_at_row);
    }

    fn placed(&self, slot: Slot) -> PlacedTile<'_> {
        PlacedTile {
            cells: self.cells(slot),
            area: self.area(slot),
        }
    }

    fn read_tiles(
        &self,
        tiles: &[PlacedTile<'_>],
        area: Rect,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        let task = ReadTiles { tiles, area, sink };
        self.tiling.shape.run(self.kernel.isa, task)
    }
}

#[derive(Clone, Copy)]
struct PlacedTile<'a> {
    cells: &'a Cells,
    area: Rect,
}

/// Reads the part inside `area` of some tiles that overlap it, and have the same rows.
struct ReadTiles<'a, 'sink> {
    /// From left to right. There is at least one.
    tiles: &'a [PlacedTile<'a>],
    area: Rect,
    sink: &'a mut SpanSink<'sink>,
}

impl ShapeTask for ReadTiles<'_, '_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<W: Word>(self, shape: Shape) -> Result<()> {
        let Self { area, sink, .. } = self;
        let mut row = Row::new();
        let first = self.tiles[0].area;
        let mut span = SpanBuilder::new();
        for y in first.y.max(area.y)..first.bottom().min(area.bottom()) {
            for tile in self.tiles {
                let Some(row) = tile.cells.row::<W>(shape, in_tile(y, first.y), &mut row) else {
                    continue;
                };
                let columns = tile.area.x.max(area.x)..tile.area.right().min(area.right());
                if !span.can_go_on_with(&columns) {
                    span.give(y, sink)?;
                    span.columns = columns.start..columns.start;
                }
                span.add(row, tile.area.x, columns.end);
            }
            span.give(y, sink)?;
        }
        Ok(())
    }
}

/// Joins the rows of tiles that lie side by side, since a sink is much faster on long spans.
struct SpanBuilder {
    /// The span starts after a margin. The margins take what is cut off the first and the last row.
    words: [u64; Self::MARGIN + Self::LONGEST + Self::MARGIN],
    columns: Range<u64>,
}

impl SpanBuilder {
    /// The most words in a span.
    const LONGEST: usize = 128;
    /// More words than a tile's row has.
    const MARGIN: usize = Shape::MOST_PLANES + 1;

    #[inline(always)]
    fn new() -> Self {
        Self {
            words: [0; _],
            columns: 0..0,
        }
    }

    #[inline(always)]
    fn can_go_on_with(&self, columns: &Range<u64>) -> bool {
        let is_next = !self.columns.is_empty() && columns.start == self.columns.end;
        is_next && columns.end - self.columns.start <= 64 * Self::LONGEST as u64
    }

    /// Adds the row of the tile whose own cells start at `tile_x`, up to column `end`.
    #[inline(always)]
    fn add(&mut self, row: &[u64], tile_x: u64, end: u64) {
        let start = 64 * Self::MARGIN as u64 + tile_x - HALO - self.columns.start;
        let words = &mut self.words[(start / 64) as usize..][..=row.len()];
        // The words up to that of the last column so far hold cells. Later ones are left from other spans.
        let used = Self::MARGIN + (self.columns.end - self.columns.start).div_ceil(64) as usize;
        let used = used - (start / 64) as usize;
        let mut before = 0;
        for (index, word) in words.iter_mut().enumerate() {
            let cells = row.get(index).copied().unwrap_or(0);
            let pair = (u128::from(cells) << 64) | u128::from(before);
            let kept = if index < 2 && index < used { *word } else { 0 };
            *word = kept | ((pair << (start % 64)) >> 64) as u64;
            before = cells;
        }
        self.columns.end = end;
    }

    /// Gives the span, unless it is empty, and starts afresh.
    #[inline(always)]
    fn give(&mut self, y: u64, sink: &mut SpanSink<'_>) -> Result<()> {
        if self.columns.is_empty() {
            return Ok(());
        }
        let Range { start: x, end } = std::mem::take(&mut self.columns);
        let count = (end - x).div_ceil(64) as usize;
        let bits = &mut self.words[Self::MARGIN..][..count];
        bits[count - 1] &= low_bits((end - x - 1) % 64 + 1);
        if bits.iter().any(|&word| word != 0) {
            sink(Span { x, y, bits })?;
        }
        Ok(())
    }
}
