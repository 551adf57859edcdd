//! Where readers put cells.

use std::ops::Range;

use parlife_model::{Axis, Bitmap, Grid, Result, Span, SpanSink, low_bits};

use crate::metadata::origin::Origin;

/// The longest span, in words.
const LONGEST_SPAN: usize = 1024;

/// The most bytes for a bitmap of scattered cells.
const LARGEST_BITMAP: u64 = 64 << 20;
/// A bitmap is made once there is a scattered cell for so many of the grid's, which bounds its waste.
const CELLS_PER_JUMP: u128 = 512;

/// The grid with its axes swapped.
pub(crate) fn transposed(grid: Grid) -> Grid {
    Grid {
        x: grid.y,
        y: grid.x,
    }
}

/// What stands between a reader and the sink that takes its cells.
///
/// A reader paints cells as it meets them, in the file's own coordinates. The canvas turns those
/// into the grid's, refuses cells outside the grid, and gathers neighbours in a row into one span,
/// so that the sink is called far less often than once a cell.
///
/// A list in no order would still make a span of each cell. So the canvas counts the *jumps* from
/// one row to another. When there have been many, and the grid is small enough, further cells go
/// into a bitmap, which is passed on in order at the end.
pub(crate) struct Canvas<'a, 'b> {
    sink: &'a mut SpanSink<'b>,
    sink_failed: bool,
    grid: Grid,
    origin: Origin,
    /// Whether the file's x is the grid's y. All other fields are in the grid's terms.
    transposed: bool,
    columns: Range<i64>,
    rows: Range<i64>,
    /// Where the span being gathered starts. On the grid, `x` is a multiple of 64.
    x: i64,
    y: i64,
    /// The span is the first `used` words. The rest are zero.
    words: Box<[u64; LONGEST_SPAN + 1]>,
    used: usize,
    /// Where single cells are sorted, once many have come in no order.
    scattered: Option<Bitmap>,
    /// The jumps after which they count as many.
    jumps_left: u64,
}

impl<'a, 'b> Canvas<'a, 'b> {
    /// `max_memory` is the limit for the cells, of which it takes a small part at most.
    pub(crate) fn new(
        grid: Grid,
        origin: Origin,
        max_memory: u64,
        sink: &'a mut SpanSink<'b>,
    ) -> Self {
        let columns = origin.range(grid.x);
        let rows = origin.range(grid.y);
        let area = grid.area();
        let bitmap_fits = area.cells() / 8 <= u128::from(LARGEST_BITMAP.min(max_memory / 8));
        let jumps_left = if bitmap_fits {
            area.height + (area.cells() / CELLS_PER_JUMP) as u64
        } else {
            u64::MAX
        };
        Self {
            sink,
            sink_failed: false,
            grid,
            origin,
            transposed: false,
            x: columns.start,
            y: rows.start,
            columns,
            rows,
            words: Box::new([0; LONGEST_SPAN + 1]),
            used: 0,
            scattered: None,
            jumps_left,
        }
    }

    /// Swaps x and y in all that it is given from now on.
    pub(crate) fn transpose(&mut self) {
        self.transposed = true;
    }

    /// The grid, as the file sees it.
    pub(crate) fn grid(&self) -> Grid {
        if self.transposed {
            transposed(self.grid)
        } else {
            self.grid
        }
    }

    /// Whether an error came from the sink, and so is no fault of the file.
    pub(crate) fn sink_failed(&self) -> bool {
        self.sink_failed
    }

    /// The top-left cell, or 0 along an unbounded axis.
    pub(crate) fn corner(&self) -> (i64, i64) {
        let first = |axis: Axis| axis.zero() as i64 - self.origin.on(axis) as i64;
        let grid = self.grid();
        (first(grid.x), first(grid.y))
    }

    /// Brings to life `length` cells, from `(x, y)` rightwards.
    pub(crate) fn paint_run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        for offset in (0..length).step_by(64) {
            let bits = low_bits(length - offset);
            self.paint(x.saturating_add_unsigned(offset), y, bits)?;
        }
        Ok(())
    }

    /// Brings to life one cell of a list that may be in any order.
    #[inline(always)]
    pub(crate) fn paint_cell(&mut self, x: i64, y: i64) -> Result<()> {
        let (x, y) = if self.transposed { (y, x) } else { (x, y) };
        if self.jumps_left > 0 {
            self.jumps_left -= u64::from(y != self.y);
            return self.paint_row(x, y, 1);
        }
        self.check(x, y)?;
        let bitmap = self
            .scattered
            .get_or_insert_with(|| Bitmap::new(self.grid.area()));
        bitmap.set_cell(
            (x - self.columns.start) as u64,
            (y - self.rows.start) as u64,
        );
        Ok(())
    }

    #[inline]
    fn check(&self, x: i64, y: i64) -> Result<()> {
        let is_inside = self.columns.contains(&x) && self.rows.contains(&y);
        if is_inside {
            Ok(())
        } else {
            Err(self.origin.outside(self.grid, x, y))
        }
    }

    /// Brings to life the cell `(x + i, y)` for each set bit `i`.
    #[inline]
    pub(crate) fn paint(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        if self.transposed {
            self.paint_singly(x, y, bits)
        } else {
            self.paint_row(x, y, bits)
        }
    }

    #[inline(never)]
    fn paint_singly(&mut self, x: i64, y: i64, mut bits: u64) -> Result<()> {
        while bits != 0 {
            self.paint_cell(x.saturating_add(bits.trailing_zeros().into()), y)?;
            bits &= bits - 1;
        }
        Ok(())
    }

    #[inline]
    fn paint_row(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        let Some(last) = bits.checked_ilog2() else {
            return Ok(());
        };
        let offset = x.wrapping_sub(self.x) as u64;
        let is_near = y == self.y && offset / 64 < LONGEST_SPAN.min(self.used + 2) as u64;
        if is_near && x < self.columns.end - i64::from(last) {
            self.merge(offset, bits);
            return Ok(());
        }
        self.start_span(x, y, bits)
    }

    /// Adds cells to the span, `offset` columns from its start.
    #[inline]
    fn merge(&mut self, offset: u64, bits: u64) {
        let index = (offset / 64) as usize;
        let shifted = u128::from(bits) << (offset % 64);
        let low = shifted as u64;
        let high = (shifted >> 64) as u64;
        self.words[index] |= low;
        self.used = self.used.max(index + 1);
        // Not unconditionally: a wide load of words that were just stored singly would stall.
        if high != 0 {
            self.words[index + 1] |= high;
            self.used = self.used.max(index + 2);
        }
    }

    fn start_span(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        let first = x.saturating_add(bits.trailing_zeros().into());
        let last = x.saturating_add(bits.ilog2().into());
        self.check(first, y)?;
        self.check(last, y)?;
        self.pass_on_span()?;
        let offset = (first - self.columns.start) & 63;
        self.x = first - offset;
        self.y = y;
        self.merge(offset as u64, bits >> bits.trailing_zeros());
        Ok(())
    }

    /// Passes on all that is still held.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.pass_on_span()?;
        let Some(bitmap) = self.scattered.take() else {
            return Ok(());
        };
        bitmap
            .for_each_span(self.grid.area(), self.sink)
            .inspect_err(|_| self.sink_failed = true)
    }

    /// Passes on the span gathered so far.
    #[inline]
    fn pass_on_span(&mut self) -> Result<()> {
        let bits = &mut self.words[..std::mem::take(&mut self.used)];
        if !bits.is_empty() {
            let x = self.origin.on(self.grid.x).wrapping_add_signed(self.x);
            let y = self.origin.on(self.grid.y).wrapping_add_signed(self.y);
            (self.sink)(Span { x, y, bits }).inspect_err(|_| self.sink_failed = true)?;
            // Scattered cells make one word at a time, which is not worth a call to clear.
            match bits {
                [word] => *word = 0,
                words => words.fill(0),
            }
        }
        Ok(())
    }
}
