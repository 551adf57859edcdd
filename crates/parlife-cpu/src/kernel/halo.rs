//! Filling a tile's halo from its neighbours' borders.

use bytemuck::cast_slice;
use parlife_simd::{Line, Word};

use super::border::{add_rows, write_columns};
use super::direction::Direction::{self, *};
use super::prefetch::Prefetcher;
use super::shape::{HALO, Shape, ShapeTask};
use super::tile::Surroundings;

/// Fills a halo, which must be clear.
pub(super) struct FillHalo<'a> {
    pub(super) tile: &'a mut [Line],
    pub(super) surroundings: &'a Surroundings<'a>,
    /// Room to put a strip together.
    pub(super) strip: &'a mut [Line],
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
            let columns = neighbour.border.facing(shape, side.opposite());
            write_columns(shape, self.tile, x, cast_slice(columns));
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
        let strip = &mut self.strip[..shape.strip().lines()];
        match middle {
            Some(middle) => strip.copy_from_slice(middle.border.facing(shape, facing)),
            None => strip.fill(Line::CLEAR),
        }
        if let Some(west) = west {
            let corner = west.border.corner(shape, facing, west.size.width);
            write_columns(shape.strip(), strip, 0, &corner);
        }
        if let Some(east) = east {
            let corner = east.border.corner(shape, facing, HALO);
            let x = HALO + self.surroundings.size.width;
            write_columns(shape.strip(), strip, x, &corner);
        }
        add_rows::<W>(shape, self.tile, y, strip);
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
