//! Filling a tile's halo from its neighbours' borders.

use std::ops::Range;

use bytemuck::cast_slice;
use parlife_simd::{Line, Word};

use super::border::{Border, CopyRun, copy_columns, locate_rows};
use super::direction::Direction::{self, *};
use super::mask::ColumnMask;
use super::prefetch::Prefetcher;
use super::shape::{ColumnPlace, HALO, Shape, ShapeTask};
use super::tile::Surroundings;

/// Fills a halo, which must be clear.
pub(super) struct FillHalo<'a> {
    pub(super) tile: &'a mut [Line],
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) prefetcher: &'a Prefetcher,
}

impl ShapeTask for FillHalo<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(mut self, shape: Shape) {
        self.prefetcher.touch_pages::<W>();
        let surroundings = self.surroundings;
        let size = surroundings.size;

        // Columns go first, because they overwrite whole bytes, corners included.
        self.fill_columns(shape, West, 0);
        self.fill_columns(shape, East, HALO + size.width);
        self.fill_rows::<W>(shape, [NorthWest, North, NorthEast], 0);
        self.fill_rows::<W>(shape, [SouthWest, South, SouthEast], HALO + size.height);

        if let Some(west) = surroundings.neighbour(West)
            && west.size.width < HALO
        {
            repeat_columns(shape, self.tile, size.width);
        }
        if let Some(north) = surroundings.neighbour(North)
            && north.size.height < HALO
        {
            repeat_rows(shape, self.tile, size.height);
        }
    }
}

impl FillHalo<'_> {
    /// Fills the columns from `x` on, from the neighbour on that side.
    #[inline(always)]
    fn fill_columns(&mut self, shape: Shape, side: Direction, x: usize) {
        if let Some(neighbour) = self.surroundings.neighbour(side) {
            let columns = cast_slice(neighbour.border.facing(shape, side.opposite()));
            let tile = &mut *self.tile;
            copy_columns(shape, x, IntoTile { columns, tile });
        }
    }

    /// Fills the rows from `y` on, from the three neighbours on that side, given from west to east.
    #[inline(always)]
    fn fill_rows<W: Word>(&mut self, shape: Shape, sides: [Direction; 3], y: usize) {
        let [west, middle, east] = sides.map(|side| self.surroundings.neighbour(side));
        if west.is_none() && middle.is_none() && east.is_none() {
            return;
        }
        let facing = sides[1].opposite();
        let width = self.surroundings.size.width;
        let strip = middle.map(|middle| middle.border.facing(shape, facing));
        let mut corners = [
            west.map(|west| Corner::new(shape, west.border, facing, west.size.width, 0)),
            east.map(|east| Corner::new(shape, east.border, facing, HALO, HALO + width)),
        ];

        let rows = locate_rows(shape, y);
        for plane in 0..shape.planes() {
            let lines = &mut self.tile[shape.index(plane, 0)..][..shape.plane_lines()];
            for (index, rows) in rows.iter().enumerate() {
                for at in Line::offsets::<W>() {
                    let mut packed = match strip {
                        Some(strip) => strip[shape.strip().index(plane, index)].load(at),
                        None => W::zero(),
                    };
                    for corner in corners.iter().flatten() {
                        packed = packed | corner.word(shape, plane, index, at);
                    }
                    for (bit, row) in rows.iter().enumerate() {
                        let cells = packed.shift_down(bit) & W::splat_byte(1);
                        let line = &mut lines[row.line];
                        line.store(at, line.load::<W>(at) | cells.shift_up(row.bit));
                    }
                }
            }
            for corner in corners.iter_mut().flatten() {
                corner.source = shape.column_after(corner.source);
            }
        }
    }
}

struct IntoTile<'a> {
    columns: &'a [u8],
    tile: &'a mut [Line],
}

impl CopyRun for IntoTile<'_> {
    #[inline(always)]
    fn copy<const WIDTH: usize>(&mut self, start: usize, lines: Range<usize>, byte: usize) {
        let run = &self.columns[start..][..WIDTH * lines.len()];
        for (line, piece) in self.tile[lines].iter_mut().zip(run.chunks_exact(WIDTH)) {
            line.0[byte..][..WIDTH].copy_from_slice(piece);
        }
    }
}

/// The end of a diagonal neighbour's strip, moved sideways to its place in the halo.
struct Corner<'a> {
    /// The strip, with a line before it and a line after.
    bytes: &'a [u8],
    /// What moves to the first byte of the plane that is being filled. Its byte counts from the
    /// line before, so that it is never negative.
    source: ColumnPlace,
    target: ColumnMask,
}

impl<'a> Corner<'a> {
    /// The columns of a border's strip from `source_x` on, for those of the halo from `x` on.
    #[inline(always)]
    fn new(shape: Shape, border: &'a Border, side: Direction, source_x: usize, x: usize) -> Self {
        Self {
            bytes: cast_slice(border.around_strip(shape, side)),
            source: shape.locate_column(shape.size().width + source_x - x),
            target: ColumnMask::new(shape, x..x + HALO),
        }
    }

    /// Its cells in a word of the halo's strip.
    #[inline(always)]
    fn word<W: Word>(&self, shape: Shape, plane: usize, line: usize, at: usize) -> W {
        let start = shape.strip().index(self.source.plane, line) * Line::BYTES + self.source.byte;
        W::load(self.bytes, start + at) & self.target.word(plane, at)
    }
}

/// On a torus that is thinner than the halo, a tile is its own neighbour, and its border fills only
/// as much of the halo as the torus is thick. The rest is further turns around the torus. This
/// gives each column or row of that rest, with the one that is a turn nearer the middle.
fn turns(thickness: usize) -> impl Iterator<Item = (usize, usize)> {
    (thickness..HALO).flat_map(move |depth| {
        let before = HALO - 1 - depth;
        let after = HALO + thickness + depth;
        [(before, before + thickness), (after, after - thickness)]
    })
}

fn repeat_columns(shape: Shape, tile: &mut [Line], width: usize) {
    for (to, from) in turns(width) {
        let to = shape.locate_column(to);
        let from = shape.locate_column(from);
        for line in 0..shape.plane_lines() {
            let cells = tile[shape.index(from.plane, line)].0[from.byte];
            tile[shape.index(to.plane, line)].0[to.byte] = cells;
        }
    }
}

fn repeat_rows(shape: Shape, tile: &mut [Line], height: usize) {
    for (to, from) in turns(height) {
        let to = shape.locate_row(to);
        let from = shape.locate_row(from);
        for plane in 0..shape.planes() {
            let source = tile[shape.index(plane, from.line)];
            let target = &mut tile[shape.index(plane, to.line)];
            for (cells, source) in target.0.iter_mut().zip(source.0) {
                let is_alive = source & (1 << from.bit) != 0;
                *cells |= u8::from(is_alive) << to.bit;
            }
        }
    }
}
