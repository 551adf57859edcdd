//! What a tile shows its neighbours.

use std::ops::Range;

use parlife_simd::Line;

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
/// [`Shape::strip`].
///
/// A diagonal neighbour takes its corner from the end of a strip, with loads that may reach a line
/// before or after it. The order in memory keeps those in bounds.
#[derive(Default)]
pub(crate) struct Border(pub(super) Box<[Line]>);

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

    /// A strip and the line at each end of it: all that loading one of its corners may touch.
    #[inline(always)]
    pub(super) fn around_strip(&self, shape: Shape, side: Direction) -> &[Line] {
        let strip = Self::lines_facing(shape, side);
        &self.0[strip.start - 1..strip.end + 1]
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

/// The rows in each line of a strip.
const ROWS_A_LINE: usize = HALO / Shape::STRIP_LINES;

/// Where a strip that starts at row `y` is in a tile: a row for each line of a strip's plane, and
/// for each bit of that line.
#[inline(always)]
pub(super) fn locate_rows(shape: Shape, y: usize) -> [[RowPlace; ROWS_A_LINE]; Shape::STRIP_LINES] {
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

/// A copy between a border's columns and a tile's. The border has them in *runs*, each made of
/// the same `WIDTH` bytes of every line of a plane.
pub(super) trait CopyRun {
    /// The run starts at byte `start` of the border's columns, and at `byte` of the tile's `lines`.
    fn copy<const WIDTH: usize>(&mut self, start: usize, lines: Range<usize>, byte: usize);
}

/// Copies all runs of the [`HALO`] columns of a tile from `x` on.
#[inline(always)]
pub(super) fn copy_columns(shape: Shape, x: usize, copy: impl CopyRun) {
    match shape.run_width() {
        6 => copy_runs::<6>(shape, x, copy),
        4 => copy_runs::<4>(shape, x, copy),
        2 => copy_runs::<2>(shape, x, copy),
        _ => copy_runs::<1>(shape, x, copy),
    }
}

#[inline(always)]
fn copy_runs<const WIDTH: usize>(shape: Shape, x: usize, mut copy: impl CopyRun) {
    let mut column = shape.locate_column(x);
    for run in 0..HALO / WIDTH {
        let first_line = shape.index(column.plane, 0);
        let lines = first_line..first_line + shape.plane_lines();
        copy.copy::<WIDTH>(run * WIDTH * shape.plane_lines(), lines, column.byte);
        column = shape.column_after(column);
    }
}
