//! Filling a tile's halo from its neighbours' borders.

use bytemuck::cast_slice;
use parlife_simd::{Line, Word};

use super::border::{Corners, locate_columns, planes_below, rows_per_line, strip_lines};
use super::direction::Direction::{self, *};
use super::prefetch::Prefetcher;
use super::shape::{HALO, PlanesTask, Shape};
use super::tile::Surroundings;

/// Fills a halo, which must be clear.
pub(super) struct FillHalo<'a> {
    pub(super) shape: Shape,
    pub(super) tile: &'a mut [Line],
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) corners: &'a Corners,
    pub(super) prefetcher: &'a Prefetcher,
}

impl PlanesTask for FillHalo<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const PLANES: usize, W: Word>(mut self) {
        self.prefetcher.touch_pages::<W>();
        let surroundings = self.surroundings;
        let size = surroundings.size;

        // Columns go first, because they overwrite whole bytes, corners included.
        self.fill_columns::<PLANES>(West, 0);
        self.fill_columns::<PLANES>(East, HALO + size.width);
        self.fill_rows::<PLANES, W>([NorthWest, North, NorthEast], 0);
        self.fill_rows::<PLANES, W>([SouthWest, South, SouthEast], HALO + size.height);

        if let Some(west) = surroundings.neighbour(West)
            && west.size.width < HALO
        {
            repeat_columns(self.shape, self.tile, size.width);
        }
        if let Some(north) = surroundings.neighbour(North)
            && north.size.height < HALO
        {
            repeat_rows(self.shape, self.tile, size.height);
        }
    }
}

impl FillHalo<'_> {
    /// Fills the columns from `x` on, from the neighbour on that side.
    #[inline(always)]
    fn fill_columns<const PLANES: usize>(&mut self, side: Direction, x: usize) {
        let Some(neighbour) = self.surroundings.neighbour(side) else {
            return;
        };
        let width = HALO / PLANES;
        let source: &[u8] = cast_slice(neighbour.border.facing(self.shape, side.opposite()));
        let plane_bytes = width * self.shape.plane_lines();
        for plane in 0..PLANES {
            let (lines, bytes) = locate_columns::<PLANES>(self.shape, x + plane);
            let pieces = source[plane * plane_bytes..][..plane_bytes].chunks_exact(width);
            for (line, piece) in self.tile[lines].iter_mut().zip(pieces) {
                line.0[bytes.clone()].copy_from_slice(piece);
            }
        }
    }

    /// Fills the rows from `y` on, from the three neighbours on that side, given from west to east.
    #[inline(always)]
    fn fill_rows<const PLANES: usize, W: Word>(&mut self, sides: [Direction; 3], y: usize) {
        let Self { shape, corners, .. } = *self;
        let [west, middle, east] = sides.map(|side| self.surroundings.neighbour(side));
        if west.is_none() && middle.is_none() && east.is_none() {
            return;
        }
        let facing = sides[1].opposite();
        let mut strip = [Line::CLEAR; HALO];
        let strip = &mut strip[..strip_lines(PLANES)];
        if let Some(middle) = middle {
            strip.copy_from_slice(middle.border.facing(shape, facing));
        }
        if let Some(west) = west {
            let source = west.border.around_strip(shape, facing);
            let distance = west.size.width as isize;
            add_corner::<PLANES, W>(strip, source, distance, &corners.halo_west);
        }
        if let Some(east) = east {
            let source = east.border.around_strip(shape, facing);
            let distance = -(self.surroundings.size.width as isize);
            add_corner::<PLANES, W>(strip, source, distance, &corners.halo_east);
        }
        self.unpack_strip::<PLANES, W>(strip, y);
    }

    /// Brings a strip's cells to life in the rows from `y` on.
    #[inline(always)]
    fn unpack_strip<const PLANES: usize, W: Word>(&mut self, strip: &[Line], y: usize) {
        let mut row = self.shape.locate_row(y);
        for source in strip {
            for index in 0..rows_per_line(PLANES) {
                for plane in 0..PLANES {
                    let target = &mut self.tile[self.shape.index(plane, row.line)];
                    for at in Line::offsets::<W>() {
                        let cells = source.load::<W>(at).shift_down(index * PLANES + plane);
                        let cells = cells.shift_up(row.bit) & W::splat_byte(1 << row.bit);
                        target.store(at, target.load::<W>(at) | cells);
                    }
                }
                row = self.shape.row_below(row);
            }
        }
    }
}

/// Adds to `strip`, inside `corner`, the cells that lie `distance` columns further right in another
/// strip. `source` is that one, with a line before it and a line after.
#[inline(always)]
fn add_corner<const PLANES: usize, W: Word>(
    strip: &mut [Line],
    source: &[Line],
    distance: isize,
    corner: &Line,
) {
    let bytes = distance.div_euclid(PLANES as isize);
    let planes = distance.rem_euclid(PLANES as isize) as usize;
    let source = &cast_slice::<_, u8>(source)[Line::BYTES.wrapping_add_signed(bytes)..];
    let source = &source[..size_of_val(strip) + 1];
    let in_same_byte = W::splat_byte(planes_below(PLANES - planes, PLANES));
    for at in Line::offsets::<W>() {
        let corner: W = corner.load(at);
        if !corner.any() {
            continue;
        }
        for (index, line) in strip.iter_mut().enumerate() {
            let start = index * Line::BYTES + at;
            let from_same_byte = W::load(source, start).shift_down(planes);
            let from_next_byte = W::load(source, start + 1).shift_up(PLANES - planes);
            let cells = W::select(in_same_byte, from_same_byte, from_next_byte) & corner;
            line.store(at, line.load::<W>(at) | cells);
        }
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
