//! Trading a rectangle of cells for a dense array.

use parlife_model::{ErrorKind, Rect, Result, Span, SpanSink, low_bits, refuse};
use parlife_simd::bytes;

use super::cells::check_admitted;
use super::handle::Simulation;

impl Simulation {
    /// Copies the cells of `area` into `cells`, row after row, as 0 for dead and 1 for alive.
    ///
    /// On a cluster, only rank 0's array is used, here and in the three methods like this one.
    ///
    /// ```
    /// use parlife_core::{Edges, Grid, Rule, Settings, Simulation};
    ///
    /// let grid = Grid::new(3, 3, Edges::Dead)?;
    /// let mut blinker = Simulation::new(grid, Rule::LIFE, &Settings::default())?;
    /// let mut cells = [0, 0, 0, 1, 1, 1, 0, 0, 0];
    /// blinker.write_bytes(grid.area(), &cells)?;
    /// blinker.advance(1)?;
    /// blinker.read_bytes(grid.area(), &mut cells)?;
    /// assert_eq!(cells, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn read_bytes(&self, area: Rect, cells: &mut [u8]) -> Result<()> {
        if !self.check_array(area, area.width, cells.len(), "bytes")? {
            return self.for_each_span(area, &mut |_| Ok(()));
        }
        let width = area.width as usize;
        // The row is gathered as bits, since spans may share a word. So each byte is written once.
        let mut row = vec![0; width.div_ceil(64)];
        let mut y = 0;
        let mut finish_rows = |row: &mut [u64], y: usize, next: usize| {
            let (first, empty) = cells[y * width..next * width].split_at_mut(width);
            bytes::unpack(row, first);
            empty.fill(0);
            row.fill(0);
        };
        self.for_each_span(area, &mut |span| {
            let next = (span.y - area.y) as usize;
            if next > y {
                finish_rows(&mut row, y, next);
                y = next;
            }
            draw(span, &mut row, area.x);
            Ok(())
        })?;
        finish_rows(&mut row, y, area.height as usize);
        Ok(())
    }

    /// Copies the cells of `area` into `words`. Each row takes `⌈width / 64⌉` words, and is packed
    /// like a [`Span`]: its first cell is the lowest bit. Bits past the width are clear.
    pub fn read_bits(&self, area: Rect, words: &mut [u64]) -> Result<()> {
        let row_words = area.width.div_ceil(64);
        if self.check_array(area, row_words, words.len(), "words")? {
            words.fill(0);
        }
        let row_words = row_words as usize;
        self.for_each_span(area, &mut |span| {
            let row = &mut words[(span.y - area.y) as usize * row_words..][..row_words];
            draw(span, row, area.x);
            Ok(())
        })
    }

    /// Replaces the cells of `area` with `cells`, as [`Simulation::read_bytes`] gives them. A byte
    /// other than 0 or 1 is an error, and then nothing changes.
    pub fn write_bytes(&mut self, area: Rect, cells: &[u8]) -> Result<()> {
        if !self.check_array(area, area.width, cells.len(), "bytes")? {
            return self.write_bits(area, &[]);
        }
        let width = area.width as usize;
        let row_words = width.div_ceil(64);
        let mut words = vec![0; row_words * area.height as usize];
        let rows = cells
            .chunks_exact(width)
            .zip(words.chunks_exact_mut(row_words));
        for (y, (row, packed)) in rows.enumerate() {
            if let Err(x) = bytes::pack(row, packed) {
                refuse!(
                    Invalid,
                    "the element in row {y}, column {x} is {}, not 0 or 1",
                    row[x]
                );
            }
        }
        self.write_bits(area, &words)
    }

    /// Replaces the cells of `area` with `words`, as [`Simulation::read_bits`] gives them. Bits past
    /// the width are ignored.
    pub fn write_bits(&mut self, area: Rect, words: &[u64]) -> Result<()> {
        self.check_array(area, area.width.div_ceil(64), words.len(), "words")?;
        if area.cells() == 0 {
            return Ok(());
        }
        check_admitted(self.grid(), area.x, area.y)?;
        check_admitted(self.grid(), area.right() - 1, area.bottom() - 1)?;
        self.clear(area)?;
        if self.state.cells.is_in_one_process() && area == self.grid().area() && is_crowded(words) {
            // This only saves the engine from finding out as the cells come, so it may be refused.
            match self.reserve_dense() {
                Err(error) if error.kind() == ErrorKind::Memory => (),
                outcome => outcome?,
            }
        }
        let source = |sink: &mut SpanSink<'_>| give_rows(area, words, sink);
        self.cells_to_edit()
            .edit(|engine| engine.load(Box::new(source)))
    }

    /// Checks that `area` is in the grid, and that an array of `length` elements has `row_length`
    /// for each of its rows. Returns whether this rank has any cells to copy.
    fn check_array(
        &self,
        area: Rect,
        row_length: u64,
        length: usize,
        elements: &str,
    ) -> Result<bool> {
        let Rect {
            x,
            y,
            width,
            height,
        } = area;
        let grid = self.grid();
        if area.right() > grid.area().width || area.bottom() > grid.area().height {
            refuse!(
                OutsideGrid,
                "{width} x {height} cells from {x}, {y} on reach outside {grid}"
            );
        }
        if !self.cluster().is_root() {
            return Ok(false);
        }
        let needed = u128::from(row_length) * u128::from(height);
        if needed != length as u128 {
            refuse!(
                Invalid,
                "{width} x {height} cells take {needed} {elements}, and the array has {length}"
            );
        }
        Ok(length > 0)
    }
}

/// Sets the bits of a span's cells in a row that starts at column `left`, and holds them all.
#[inline]
fn draw(span: Span<'_>, row: &mut [u64], left: u64) {
    let Some(offset) = span.x.checked_sub(left) else {
        for (word, x) in row
            .iter_mut()
            .zip((left..).step_by(64))
            .take(span.bits.len())
        {
            *word |= span.word_at(x);
        }
        return;
    };
    let words = &mut row[(offset / 64) as usize..];
    let shift = offset % 64;
    for (word, bits) in words.iter_mut().zip(span.bits) {
        *word |= bits << shift;
    }
    if shift > 0 {
        for (word, bits) in words[1..].iter_mut().zip(span.bits) {
            *word |= bits >> (64 - shift);
        }
    }
}

/// Gives the packed rows of `area` as spans, without the bits past its width.
fn give_rows(area: Rect, words: &[u64], sink: &mut SpanSink<'_>) -> Result<()> {
    let last = (area.width - 1) / 64;
    let inside = low_bits(area.width - 64 * last);
    for (row, y) in words.chunks_exact(last as usize + 1).zip(area.y..) {
        let (start, end) = row.split_at(last as usize);
        if end[0] & !inside == 0 {
            sink(Span {
                x: area.x,
                y,
                bits: row,
            })?;
        } else {
            sink(Span {
                x: area.x,
                y,
                bits: start,
            })?;
            sink(Span {
                x: area.x + 64 * last,
                y,
                bits: &[end[0] & inside],
            })?;
        }
    }
    Ok(())
}

/// Whether live cells lie all over some packed rows.
fn is_crowded(words: &[u64]) -> bool {
    4 * words.iter().filter(|&&word| word != 0).count() > words.len()
}
