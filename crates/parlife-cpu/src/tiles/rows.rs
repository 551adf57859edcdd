//! Writing spans into a board and reading them out, in local coordinates.

use parlife_model::{Rect, Result, Span, SpanSink, low_bits};

use super::board::{Board, Slot};
use super::tiling::Position;
use crate::kernel::{Bit, Cells, HALO, Plot, Region, Row};

/// The single cells that are gathered before any is stored.
pub(super) const LOOSE_CELLS: usize = 64;

/// The cells of `span` around the tile whose own cells are `tile`.
#[inline(always)]
pub(super) fn row_of(span: Span<'_>, tile: Rect) -> Row {
    std::array::from_fn(|word| span.word_at((tile.x + 64 * word as u64).wrapping_sub(HALO)))
}

/// The cells of a tile's row in the columns of `part`, or `None` if all are dead.
#[inline(always)]
pub(super) fn clip(mut row: Row, tile: Rect, part: Rect) -> Option<Row> {
    let (start, end) = (part.x - tile.x + HALO, part.right() - tile.x + HALO);
    for (word, x) in row.iter_mut().zip((0..).step_by(64)) {
        *word &= low_bits(end.saturating_sub(x)) & !low_bits(start.saturating_sub(x));
    }
    row.iter().any(|&word| word != 0).then_some(row)
}

/// A part of a tile, counted from the tile's first own cell.
pub(super) fn region(part: Rect, tile: Rect) -> Region {
    let (x, y) = ((part.x - tile.x) as usize, (part.y - tile.y) as usize);
    Region {
        columns: x..x + part.width as usize,
        rows: y..y + part.height as usize,
    }
}

impl Board {
    /// Brings to life the cells of `span` within `part`, which is one row high, and wakes their tiles.
    pub(super) fn write(&mut self, span: Span<'_>, part: Rect) -> Result<()> {
        let (shape, mut x) = (self.tiling.shape, part.x);
        while x < part.right() {
            let (position, tile) = self.tiling.locate(x, part.y);
            let end = tile.right().min(part.right());
            if let Some(live) = clip(
                row_of(span, tile),
                tile,
                Rect {
                    x,
                    width: end - x,
                    ..part
                },
            ) {
                let slot = self.slot_to_edit(position)?;
                self.bodies[slot as usize].tile.cells.set_row(
                    shape,
                    (part.y - tile.y) as usize,
                    &live,
                );
            }
            x = end;
        }
        Ok(())
    }

    /// Brings to life up to [`LOOSE_CELLS`] single cells, and wakes their tiles.
    pub(super) fn set(&mut self, cells: &[(u64, u64)]) -> Result<()> {
        let mut places = [(0, Bit::default()); LOOSE_CELLS];
        for (place, &(x, y)) in places.iter_mut().zip(cells) {
            let (position, tile) = self.tiling.locate(x, y);
            *place = (
                self.slot_to_edit(position)?,
                Bit::at(
                    self.tiling.shape,
                    (x - tile.x) as usize,
                    (y - tile.y) as usize,
                ),
            );
        }
        // Cells in random order miss the cache. In a loop this short, the misses overlap.
        for &(slot, bit) in &places[..cells.len()] {
            self.bodies[slot as usize].tile.cells.set(bit);
        }
        Ok(())
    }

    /// Kills a tile's cells inside `area`, and wakes it.
    pub(super) fn erase(&mut self, slot: Slot, area: Rect) {
        let (tile, shape) = (self.area(slot), self.tiling.shape);
        let Some(part) = tile.intersection(area) else {
            return;
        };
        self.wake(slot);
        let cells = &mut self.bodies[slot as usize].tile.cells;
        for y in region(part, tile).rows {
            if let Some(live) = cells
                .row(self.isa, shape, y)
                .and_then(|row| clip(row, tile, part))
            {
                cells.flip_row(shape, y, &live);
            }
        }
    }

    #[inline]
    fn slot_to_edit(&mut self, position: Position) -> Result<Slot> {
        self.slot(position).inspect(|&slot| self.wake(slot))
    }

    /// The local coordinates of a stored tile's own cells.
    pub(super) fn area(&self, slot: Slot) -> Rect {
        self.tiling.area(self.faces[slot as usize].position)
    }

    pub(super) fn cells(&self, slot: Slot) -> &Cells {
        &self.bodies[slot as usize].tile.cells
    }

    /// The stored tiles that overlap `area`, in reading order.
    pub(super) fn slots_in(&self, area: Rect) -> Vec<Slot> {
        let first = self.tiling.position(area.x, area.y);
        let last = self.tiling.position(area.right() - 1, area.bottom() - 1);
        // Whichever is shorter: looking each position up, or going through all that is stored.
        if (last.row - first.row + 1).saturating_mul(last.column - first.column + 1)
            <= self.slots.len() as u64
        {
            return self
                .tiling
                .positions(area)
                .filter_map(|position| self.slots.get(&position).copied())
                .collect();
        }
        let (rows, columns) = (first.row..=last.row, first.column..=last.column);
        let inside = self
            .slots
            .iter()
            .filter(|(at, _)| rows.contains(&at.row) && columns.contains(&at.column));
        let mut found: Vec<_> = inside.map(|(&position, &slot)| (position, slot)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, slot)| slot).collect()
    }

    /// Gives the live cells inside `area`, sorted by y and then x.
    pub(super) fn read(&self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        let row = |slot: &Slot| self.faces[*slot as usize].position.row;
        for band in self
            .slots_in(area)
            .chunk_by(|one, next| row(one) == row(next))
        {
            let parts = band
                .iter()
                .filter(|&&slot| !self.cells(slot).is_empty())
                .filter_map(|&slot| {
                    Some((
                        self.cells(slot),
                        self.area(slot),
                        self.area(slot).intersection(area)?,
                    ))
                });
            let parts: Vec<_> = parts.collect();
            let Some(&(.., first)) = parts.first() else {
                continue;
            };
            for y in first.y..first.bottom() {
                for &(cells, tile, part) in &parts {
                    self.read_row(cells, tile, part, y, sink)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the live cells of row `y` of a tile, within the columns of `part`.
    #[inline]
    fn read_row(
        &self,
        cells: &Cells,
        tile: Rect,
        part: Rect,
        y: u64,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        let Some(row) = cells.row(self.isa, self.tiling.shape, (y - tile.y) as usize) else {
            return Ok(());
        };
        let (whole, start) = (
            Span {
                x: 0,
                y,
                bits: &row,
            },
            part.x - tile.x + HALO,
        );
        let (mut bits, mut any) = (Row::default(), 0);
        let bits = &mut bits[..part.width.div_ceil(64) as usize];
        for (index, word) in bits.iter_mut().enumerate() {
            let x = 64 * index as u64;
            *word = whole.word_at(start + x) & low_bits(part.width - x);
            any |= *word;
        }
        if any == 0 {
            Ok(())
        } else {
            sink(Span { x: part.x, y, bits })
        }
    }

    /// The first live cell of a tile from its row `row` on, which is moved down to that cell's.
    pub(super) fn first_cell(&self, slot: Slot, row: &mut usize) -> Option<(u64, u64)> {
        let (tile, cells, shape) = (self.area(slot), self.cells(slot), self.tiling.shape);
        let Region { columns, rows } = region(tile, tile);
        *row = (*row..rows.end).step_by(64).find_map(|first| {
            let band = Region {
                columns: columns.clone(),
                rows: first..rows.end.min(first + 64),
            };
            let occupied = cells.occupied_rows(self.isa, shape, &band);
            (occupied != 0).then(|| first + occupied.trailing_zeros() as usize)
        })?;
        let live = Span {
            x: tile.x - HALO,
            y: 0,
            bits: &cells.row(self.isa, shape, *row)?,
        }
        .extent()?;
        Some((live.start, tile.y + *row as u64))
    }

    /// A plot with its top-left corner at `x`, `y`, and the cells in `part` of it, unless all are dead.
    #[inline(always)]
    pub(super) fn plot(&self, (x, y): (u64, u64), part: Rect) -> Option<Plot> {
        let (area, mut plot) = (
            Rect {
                x: x + part.x,
                y: y + part.y,
                ..part
            },
            None,
        );
        for position in self.tiling.positions(area) {
            let Some(&slot) = self.slots.get(&position) else {
                continue;
            };
            let (tile, cells, shape) = (
                self.tiling.area(position),
                self.cells(slot),
                self.tiling.shape,
            );
            let Some(shared) = tile.intersection(area) else {
                continue;
            };
            let occupied = [cells.occupied_rows(self.isa, shape, &region(shared, tile))];
            for row in (Span {
                x: shared.y,
                y: 0,
                bits: &occupied,
            })
            .columns()
            {
                let Some(bits) = cells.row(self.isa, shape, (row - tile.y) as usize) else {
                    continue;
                };
                let live = Span {
                    x: tile.x - HALO,
                    y: row,
                    bits: &bits,
                }
                .word_at(area.x);
                plot.get_or_insert(Plot::EMPTY).0[(row - y) as usize] |=
                    (live & low_bits(part.width)) << part.x;
            }
        }
        plot
    }

    /// Gives the live cells of one tile, from top to bottom.
    pub(super) fn read_tile(&self, slot: Slot, sink: &mut SpanSink<'_>) -> Result<()> {
        let tile = self.area(slot);
        (tile.y..tile.bottom())
            .try_for_each(|y| self.read_row(self.cells(slot), tile, tile, y, sink))
    }

    /// Calls `look` with the live cells of one tile.
    pub(super) fn inspect_tile(&self, slot: Slot, mut look: impl FnMut(Span<'_>)) {
        let read = self.read_tile(slot, &mut |span| {
            look(span);
            Ok(())
        });
        read.expect("only the sink can fail");
    }

    /// Gives the live cells inside `area`, which must be whole tiles, and frees each tile after its cells.
    pub(super) fn drain(&mut self, area: Rect, sink: &mut SpanSink<'_>) -> Result<()> {
        for slot in self.slots_in(area) {
            self.read_tile(slot, sink)?;
            self.bodies[slot as usize].tile = Default::default();
            self.faces[slot as usize].rim = Default::default();
            self.drained += 1;
        }
        Ok(())
    }
}
