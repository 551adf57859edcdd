//! What a tile shows its neighbours.

use std::ops::Range;

use parlife_simd::Line;

use super::direction::Direction;
use super::shape::{HALO, Shape};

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
/// rows. The north and south *strips* are lines whose byte `i` holds `PLANES` cells from column
/// `i × PLANES` on, for as many rows as fit in a byte.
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
        let strip = strip_lines(shape.planes());
        match side.offset() {
            (_, -1) => columns..columns + strip,
            (_, 1) => columns + strip..columns + 2 * strip,
            (-1, _) => 0..columns,
            _ => columns + 2 * strip..2 * (columns + strip),
        }
    }
}

/// The rows of cells in one line of a strip.
pub(super) const fn rows_per_line(planes: usize) -> usize {
    8 / planes
}

/// The lines in a strip.
#[inline(always)]
pub(super) const fn strip_lines(planes: usize) -> usize {
    // Constants, so that no division is left for run time.
    match planes {
        2 => HALO / rows_per_line(2),
        3 => HALO / rows_per_line(3),
        _ => HALO / rows_per_line(6),
    }
}

/// The bits of a strip's byte that belong to the planes below `count`.
#[inline(always)]
pub(super) fn planes_below(count: usize, planes: usize) -> u8 {
    let in_one_row = (1 << count) - 1;
    (0..rows_per_line(planes)).fold(0, |bits, row| bits | (in_one_row << (row * planes)))
}

/// Where a border's columns are in the tile: the lines, and the bytes of each, that hold column `x`
/// and the rest of that plane's share of [`HALO`] columns.
#[inline(always)]
pub(super) fn locate_columns<const PLANES: usize>(
    shape: Shape,
    x: usize,
) -> (Range<usize>, Range<usize>) {
    let first_line = shape.index(x % PLANES, 0);
    let first_byte = x / PLANES;
    (
        first_line..first_line + shape.plane_lines(),
        first_byte..first_byte + HALO / PLANES,
    )
}

/// The bits of a strip's line that lie in the corners of a tile of one width.
pub(super) struct Corners {
    width: usize,
    pub(super) own_west: Line,
    pub(super) own_east: Line,
    pub(super) halo_west: Line,
    pub(super) halo_east: Line,
}

impl Corners {
    pub(super) fn new(shape: Shape, width: usize) -> Self {
        Self {
            width,
            own_west: corner_from(shape, HALO),
            own_east: corner_from(shape, width),
            halo_west: corner_from(shape, 0),
            halo_east: corner_from(shape, HALO + width),
        }
    }

    /// Makes these the corners for `width`. That is free when they already are, as they mostly are.
    #[inline]
    pub(super) fn fit(&mut self, shape: Shape, width: usize) {
        if width != self.width {
            *self = Self::new(shape, width);
        }
    }
}

/// The bits of a strip's line that hold [`HALO`] columns from `x` on.
fn corner_from(shape: Shape, x: usize) -> Line {
    let planes = shape.planes();
    let column = shape.locate_column(x);
    let end = column.byte + HALO / planes;
    let mut line = Line::CLEAR;
    line.0[column.byte..end].fill(planes_below(planes, planes));
    // The planes before that of the first column have their share a byte later.
    let late = planes_below(column.plane, planes);
    if late != 0 {
        line.0[column.byte] ^= late;
        line.0[end] = late;
    }
    line
}
