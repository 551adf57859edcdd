//! What a tile shows its neighbours.

use std::ops::Range;

use parlife_simd::{Line, Word};

use super::direction::Direction;
use super::shape::{HALO, RowPlace, Shape};

/// A copy of a tile's outermost own cells, [`HALO`] deep.
///
/// Tiles advance in place, so a neighbour cannot read the tile itself: it may be a pass ahead.
/// Each visit instead ends by *publishing* a border, and starts by copying the neighbours' borders
/// of the pass before into its halo.
///
/// ```text
/// ┌─────────────────────┐
/// │     north strip     │     in memory:
/// ├───────┬─────┬───────┤
/// │ west  │     │ east  │     west columns │ north strip │ south strip │ east columns
/// ├───────┴─────┴───────┤
/// │     south strip     │
/// └─────────────────────┘
/// ```
///
/// The west and east *columns* are whole bytes cut from each line of the tile, so they run its full
/// height. That works because tiles side by side have the same height, so their bits mean the same
/// rows. The north and south *strips* are laid out as tiles themselves, of the shape
/// [`Shape::strip`]. A diagonal neighbour cuts its [`Corner`] from the end of a strip.
#[derive(Default)]
pub(crate) struct Border(pub(super) Box<[Line]>);

/// The rows in each line of a strip.
const ROWS_A_LINE: usize = HALO / Shape::STRIP_LINES;

/// Some columns of a strip, as [`read_columns`] gives them.
pub(super) type Corner = [u8; HALO * Shape::STRIP_LINES];

impl Border {
    /// The border of an empty tile.
    pub(crate) fn new(shape: Shape) -> Self {
        Self(Line::clear_lines(Self::bytes(shape) / Line::BYTES))
    }

    pub(crate) fn bytes(shape: Shape) -> usize {
        Self::lines_facing(shape, Direction::East).end * Line::BYTES
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.0.iter().all(Line::is_clear)
    }

    /// The columns or the strip that the neighbour in direction `side` reads.
    #[inline(always)]
    pub(super) fn facing(&self, shape: Shape, side: Direction) -> &[Line] {
        &self.0[Self::lines_facing(shape, side)]
    }

    #[inline(always)]
    pub(super) fn facing_mut(&mut self, shape: Shape, side: Direction) -> &mut [Line] {
        &mut self.0[Self::lines_facing(shape, side)]
    }

    /// The columns from `x` on of the strip on one side.
    #[inline(always)]
    pub(super) fn corner(&self, shape: Shape, side: Direction, x: usize) -> Corner {
        let mut corner = Corner::default();
        read_columns(shape.strip(), self.facing(shape, side), x, &mut corner);
        corner
    }

    #[inline(always)]
    fn lines_facing(shape: Shape, side: Direction) -> Range<usize> {
        let columns = (HALO * shape.plane_lines()).div_ceil(Line::BYTES);
        let strip = shape.strip().lines();
        match side.offset() {
            (_, -1) => columns..columns + strip,
            (_, 1) => columns + strip..columns + 2 * strip,
            (-1, _) => 0..columns,
            _ => columns + 2 * strip..2 * (columns + strip),
        }
    }
}

/// Copies out the bytes that hold the [`HALO`] columns from `x` on.
#[inline(always)]
pub(super) fn read_columns(shape: Shape, cells: &[Line], x: usize, bytes: &mut [u8]) {
    for_each_run(shape, x, &mut ReadRun { cells, bytes });
}

/// Replaces the [`HALO`] columns from `x` on by what [`read_columns`] gave for the same shape.
#[inline(always)]
pub(super) fn write_columns(shape: Shape, cells: &mut [Line], x: usize, bytes: &[u8]) {
    for_each_run(shape, x, &mut WriteRun { cells, bytes });
}

/// A copy between the same few bytes of each line of a plane, and a run of consecutive bytes.
trait CopyRun {
    fn copy<const WIDTH: usize>(&mut self, lines: Range<usize>, byte: usize, run_start: usize);
}

#[inline(always)]
fn for_each_run(shape: Shape, x: usize, copy: &mut impl CopyRun) {
    match shape.run_width() {
        6 => for_each_run_of::<6>(shape, x, copy),
        4 => for_each_run_of::<4>(shape, x, copy),
        2 => for_each_run_of::<2>(shape, x, copy),
        _ => for_each_run_of::<1>(shape, x, copy),
    }
}

#[inline(always)]
fn for_each_run_of<const WIDTH: usize>(shape: Shape, x: usize, copy: &mut impl CopyRun) {
    let mut column = shape.locate_column(x);
    for run in 0..HALO / WIDTH {
        let first_line = shape.index(column.plane, 0);
        let lines = first_line..first_line + shape.plane_lines();
        copy.copy::<WIDTH>(lines, column.byte, run * WIDTH * shape.plane_lines());
        column = shape.column_after(column);
    }
}

struct ReadRun<'a> {
    cells: &'a [Line],
    bytes: &'a mut [u8],
}

impl CopyRun for ReadRun<'_> {
    #[inline(always)]
    fn copy<const WIDTH: usize>(&mut self, lines: Range<usize>, byte: usize, run_start: usize) {
        let run = &mut self.bytes[run_start..][..WIDTH * lines.len()];
        for (line, piece) in self.cells[lines].iter().zip(run.chunks_exact_mut(WIDTH)) {
            piece.copy_from_slice(&line.0[byte..][..WIDTH]);
        }
    }
}

struct WriteRun<'a> {
    cells: &'a mut [Line],
    bytes: &'a [u8],
}

impl CopyRun for WriteRun<'_> {
    #[inline(always)]
    fn copy<const WIDTH: usize>(&mut self, lines: Range<usize>, byte: usize, run_start: usize) {
        let run = &self.bytes[run_start..][..WIDTH * lines.len()];
        for (line, piece) in self.cells[lines].iter_mut().zip(run.chunks_exact(WIDTH)) {
            line.0[byte..][..WIDTH].copy_from_slice(piece);
        }
    }
}

/// Fills a strip with the [`HALO`] rows of a tile from `y` on.
#[inline(always)]
pub(super) fn read_rows<W: Word>(shape: Shape, tile: &[Line], y: usize, strip: &mut [Line]) {
    let rows = locate_rows(shape, y);
    for plane in 0..shape.planes() {
        let lines = &tile[shape.index(plane, 0)..][..shape.plane_lines()];
        for (index, rows) in rows.iter().enumerate() {
            let target = &mut strip[shape.strip().index(plane, index)];
            for at in Line::offsets::<W>() {
                let mut packed = W::zero();
                for (bit, row) in rows.iter().enumerate() {
                    let word: W = lines[row.line].load(at);
                    let cells = word.shift_down(row.bit).shift_up(bit);
                    packed = packed | (cells & W::splat_byte(1 << bit));
                }
                target.store(at, packed);
            }
        }
    }
}

/// Brings a strip's cells to life in the rows of a tile from `y` on.
#[inline(always)]
pub(super) fn add_rows<W: Word>(shape: Shape, tile: &mut [Line], y: usize, strip: &[Line]) {
    let rows = locate_rows(shape, y);
    for plane in 0..shape.planes() {
        let lines = &mut tile[shape.index(plane, 0)..][..shape.plane_lines()];
        for (index, rows) in rows.iter().enumerate() {
            let source = &strip[shape.strip().index(plane, index)];
            for at in Line::offsets::<W>() {
                let packed: W = source.load(at);
                for (bit, row) in rows.iter().enumerate() {
                    let cells = packed.shift_down(bit) & W::splat_byte(1);
                    let line = &mut lines[row.line];
                    line.store(at, line.load::<W>(at) | cells.shift_up(row.bit));
                }
            }
        }
    }
}

/// For each line of a strip's plane, and each of its bits, the row of the tile.
#[inline(always)]
fn locate_rows(shape: Shape, y: usize) -> [[RowPlace; ROWS_A_LINE]; Shape::STRIP_LINES] {
    let mut row = shape.locate_row(y);
    let mut rows = [[row; _]; _];
    for bit in 0..ROWS_A_LINE {
        for line in &mut rows {
            line[bit] = row;
            row = shape.row_below(row);
        }
    }
    rows
}
