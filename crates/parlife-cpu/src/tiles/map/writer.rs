//! Writing spans into tiles.

use parlife_model::{Rect, Result, Span};
use parlife_simd::Word;

use super::store::TileMap;
use crate::kernel::{RowCutter, Shape, ShapeTask};
use crate::tiles::tiling::{from_tile, region};

/// The most words that wait, so that they stay in the nearest cache.
const CAPACITY: usize = 2048;

/// The words before the first row and after the last. A tile that the rows touch reads no further.
const MARGIN: usize = Shape::MOST_PLANES + 1;

/// Brings the cells of spans to life, and wakes their tiles.
///
/// Finding a tile takes longer than writing one row of it. So spans of one length that follow each
/// other straight down, as the rows of an array do, are collected, and then written tile by tile.
#[derive(Default)]
pub(crate) struct SpanWriter {
    /// A margin, and then the rows that wait, if any do.
    bits: Vec<u64>,
    /// The column of each row's first bit. It wraps around if that is before column 0.
    x: u64,
    row_words: usize,
    /// The part of the rows that is to be written.
    area: Rect,
}

impl SpanWriter {
    /// Writes the cells of `span` within `part` by the end of [`SpanWriter::flush`]. That is one row
    /// high and lies in the span. Any other cell of the span must be dead, unless it is outside the
    /// rectangle around all parts.
    #[inline]
    pub(crate) fn write(&mut self, map: &mut TileMap, span: Span<'_>, part: Rect) -> Result<()> {
        if span.bits.len() > CAPACITY {
            return self.write_in_pieces(map, span, part);
        }
        let is_next_row = part.y == self.area.bottom() && span.x == self.x;
        let fits = span.bits.len() == self.row_words && self.bits.len() < CAPACITY;
        if !self.bits.is_empty() && is_next_row && fits {
            self.area = self.area.union(part);
        } else {
            self.flush(map)?;
            self.bits.reserve(4 * MARGIN + span.bits.len());
            self.bits.extend([0; MARGIN]);
            self.x = span.x;
            self.row_words = span.bits.len();
            self.area = part;
        }
        self.bits.extend_from_slice(span.bits);
        Ok(())
    }

    fn write_in_pieces(&mut self, map: &mut TileMap, span: Span<'_>, part: Rect) -> Result<()> {
        for x in (part.x..part.right()).step_by(64 * (CAPACITY - 1)) {
            let width = (part.right() - x).min(64 * (CAPACITY - 1) as u64);
            let offset = x.wrapping_sub(span.x);
            let piece = Span {
                x: x.wrapping_sub(offset % 64),
                y: span.y,
                bits: &span.bits[(offset / 64) as usize..(offset + width).div_ceil(64) as usize],
            };
            self.write(map, piece, Rect { x, width, ..part })?;
        }
        Ok(())
    }

    /// Writes the rows that wait. If memory runs out, the rest of them are dropped.
    pub(crate) fn flush(&mut self, map: &mut TileMap) -> Result<()> {
        if self.bits.is_empty() {
            return Ok(());
        }
        self.bits.extend([0; MARGIN]);
        let (isa, shape) = (map.kernel.isa, map.tiling.shape);
        let written = shape.run(isa, WriteRows { map, rows: self });
        self.bits.clear();
        written
    }
}

struct WriteRows<'a> {
    map: &'a mut TileMap,
    rows: &'a SpanWriter,
}

impl ShapeTask for WriteRows<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<W: Word>(self, shape: Shape) -> Result<()> {
        let Self { map, rows } = self;
        let row_bits = 64 * rows.row_words;
        let mut cutter = RowCutter::new();
        for position in map.tiling.positions(rows.area) {
            let tile = map.tiling.area(position);
            let part = tile
                .intersection(rows.area)
                .expect("the tile is in the area");
            let region = region(part, tile);
            // The bit of the tile's column 0, in each row in turn.
            let across = from_tile(0, tile.x).wrapping_sub(rows.x) as usize;
            let down = (part.y - rows.area.y) as usize;
            let mut origin = (64 * MARGIN + down * row_bits).wrapping_add(across);
            // A tile is stored only if it gets a live cell.
            let mut stored = None;
            cutter.fit(shape, &region.columns);
            for y in region.rows {
                if let Some(row) = cutter.cut(shape, &rows.bits, origin) {
                    let slot = match stored {
                        Some(slot) => slot,
                        None => *stored.insert(map.slot_to_edit(position)?),
                    };
                    map.cells_mut(slot).insert_row::<W>(shape, y, row);
                }
                origin += row_bits;
            }
        }
        Ok(())
    }
}
