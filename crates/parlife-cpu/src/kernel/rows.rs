//! Turning a tile's rows into plain strings of bits and back, by way of [`spread`](mod@super::spread) rows.

use std::ops::Range;

use parlife_model::low_bits;
use parlife_simd::{Isa, Line, Word};

use super::cells::Cells;
use super::mask::ColumnMask;
use super::shape::{Region, Shape, ShapeTask};
use super::spread::{Row, Spread, gather, spread};

/// The lowest bit of every byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Cuts the rows of a tile out of longer strings of bits.
pub(crate) struct RowCutter {
    /// The columns to keep.
    wanted: Row,
    row: Row,
}

impl RowCutter {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self {
            wanted: Row::new(),
            row: Row::new(),
        }
    }

    /// Keeps only these columns of a tile from now on.
    #[inline(always)]
    pub(crate) fn fit(&mut self, shape: Shape, columns: &Range<usize>) {
        for (index, word) in self.wanted.0[..shape.planes()].iter_mut().enumerate() {
            let below = |x: usize| low_bits(x.saturating_sub(64 * index) as u64);
            *word = below(columns.end) & !below(columns.start);
        }
    }

    /// The row whose column 0 is bit `origin`, unless all of its cells are dead. It reads a word for
    /// each plane, and one more.
    #[inline(always)]
    pub(crate) fn cut(&mut self, shape: Shape, bits: &[u64], origin: usize) -> Option<&Row> {
        let planes = shape.planes();
        let bits = &bits[origin / 64..][..=planes];
        let row = &mut self.row.0[..planes];
        let wanted = &self.wanted.0[..planes];
        let shift = origin % 64;
        let mut any = 0;
        for index in 0..planes {
            // Two shifts, since one by 64 would overflow.
            let from_next = (bits[index + 1] << 1) << (63 - shift);
            row[index] = ((bits[index] >> shift) | from_next) & wanted[index];
            any |= row[index];
        }
        (any != 0).then_some(&self.row)
    }
}

impl Cells {
    /// Brings to life the cells of `cells` in row `y`.
    #[inline(always)]
    pub(crate) fn insert_row<W: Word>(&mut self, shape: Shape, y: usize, cells: &Row) {
        let row = shape.locate_row(y);
        let spread = spread::<W>(shape.planes(), cells);
        for plane in 0..shape.planes() {
            let line = &mut self.0[shape.index(plane, row.line)];
            prefetch_later_row::<W>(line);
            for at in Line::offsets::<W>() {
                let word: W = spread[plane / 8].load(at);
                let bits = word.shift_down(plane % 8) & W::splat(LOW_BITS);
                line.store(at, line.load::<W>(at) | bits.shift_up(row.bit));
            }
        }
    }

    /// Puts the cells of row `y` in `room` and returns them, unless all are dead.
    #[inline(always)]
    pub(crate) fn row<'a, W: Word>(
        &self,
        shape: Shape,
        y: usize,
        room: &'a mut Row,
    ) -> Option<&'a [u64]> {
        let planes = shape.planes();
        let row = shape.locate_row(y);
        let mut spread: Spread = [Line::CLEAR; _];
        let mut any = W::zero();
        for (first, target) in (0..planes).step_by(8).zip(&mut spread) {
            for at in Line::offsets::<W>() {
                let mut cells = W::zero();
                for plane in (first..planes.min(first + 8)).rev() {
                    let line = &self.0[shape.index(plane, row.line)];
                    if at == 0 {
                        prefetch_later_row::<W>(line);
                    }
                    let word: W = line.load(at);
                    cells = cells.add(cells) | (word.shift_down(row.bit) & W::splat(LOW_BITS));
                }
                target.store(at, cells);
                any = any | cells;
            }
        }
        if !any.any() {
            return None;
        }
        gather::<W>(planes, &spread, room);
        Some(&room.0[..planes])
    }

    /// Calls `look` with each row of `region` that has live cells in its columns, from
    /// the top down, for as long as it returns `true`. It gets the whole row.
    #[inline]
    pub(crate) fn scan_rows(
        &self,
        isa: Isa,
        shape: Shape,
        region: &Region,
        look: impl FnMut(usize, &[u64]) -> bool,
    ) {
        let task = ScanRows {
            cells: self,
            region,
            look,
        };
        shape.run(isa, task);
    }
}

/// Rows come in order, but a wide grid has too many planes for the processor to see that.
#[inline(always)]
fn prefetch_later_row<W: Word>(line: &Line) {
    const ROWS_AHEAD: usize = 8;

    W::prefetch(std::ptr::from_ref(line).wrapping_add(ROWS_AHEAD).cast());
}

struct ScanRows<'a, F> {
    cells: &'a Cells,
    region: &'a Region,
    look: F,
}

impl<F: FnMut(usize, &[u64]) -> bool> ShapeTask for ScanRows<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(mut self, shape: Shape) {
        let cells = self.cells;
        let Region { columns, rows } = self.region;
        let inside = ColumnMask::new(shape, columns.clone());
        let mut room = Row::new();
        let mut row = shape.locate_row(rows.start);
        for y in rows.clone() {
            let mut live = W::zero();
            for at in Line::offsets::<W>() {
                for plane in 0..shape.planes() {
                    let word: W = cells.0[shape.index(plane, row.line)].load(at);
                    live = live | (word & inside.word(plane, at));
                }
            }
            if (live & W::splat(LOW_BITS << row.bit)).any()
                && let Some(plain) = cells.row::<W>(shape, y, &mut room)
                && !(self.look)(y, plain)
            {
                return;
            }
            row = shape.row_below(row);
        }
    }
}
