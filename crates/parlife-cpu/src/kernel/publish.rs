//! Copying out a tile's border, and telling which neighbours it disturbs.

use bytemuck::cast_slice_mut;
use parlife_simd::{Line, Word};

use super::border::{Border, Corners, locate_columns, rows_per_line};
use super::direction::Direction::{self, *};
use super::direction::Directions;
use super::shape::{HALO, PlanesTask, Shape, Size};

/// Writes the border of a tile whose halo is clear. Gives the neighbours that see it change.
pub(super) struct Publish<'a> {
    pub(super) shape: Shape,
    pub(super) size: Size,
    pub(super) tile: &'a [Line],
    pub(super) old: &'a Border,
    pub(super) new: &'a mut Border,
    pub(super) corners: &'a Corners,
}

impl PlanesTask for Publish<'_> {
    type Output = Directions;

    #[inline(always)]
    fn run<const PLANES: usize, W: Word>(mut self) -> Directions {
        self.copy_columns::<PLANES>(West, HALO);
        self.copy_columns::<PLANES>(East, self.size.width);
        self.pack_strip::<PLANES, W>(North, HALO);
        self.pack_strip::<PLANES, W>(South, self.size.height);

        let mut disturbed = Directions::default();
        self.compare_strips::<W>([NorthWest, North, NorthEast], &mut disturbed);
        self.compare_strips::<W>([SouthWest, South, SouthEast], &mut disturbed);
        self.compare_columns::<W>(West, &mut disturbed);
        self.compare_columns::<W>(East, &mut disturbed);
        disturbed
    }
}

impl Publish<'_> {
    /// Writes one side from the columns from `x` on.
    #[inline(always)]
    fn copy_columns<const PLANES: usize>(&mut self, side: Direction, x: usize) {
        let width = HALO / PLANES;
        let target: &mut [u8] = cast_slice_mut(self.new.facing_mut(self.shape, side));
        let plane_bytes = width * self.shape.plane_lines();
        for plane in 0..PLANES {
            let (lines, bytes) = locate_columns::<PLANES>(self.shape, x + plane);
            let pieces = target[plane * plane_bytes..][..plane_bytes].chunks_exact_mut(width);
            for (line, piece) in self.tile[lines].iter().zip(pieces) {
                piece.copy_from_slice(&line.0[bytes.clone()]);
            }
        }
    }

    /// Writes one side from the rows from `y` on.
    #[inline(always)]
    fn pack_strip<const PLANES: usize, W: Word>(&mut self, side: Direction, y: usize) {
        let Self { shape, tile, .. } = *self;
        let strip = self.new.facing_mut(shape, side);
        for at in Line::offsets::<W>() {
            let mut row = shape.locate_row(y);
            for target in &mut *strip {
                let mut packed = W::zero();
                for index in 0..rows_per_line(PLANES) {
                    for plane in 0..PLANES {
                        let bit = index * PLANES + plane;
                        let word: W = tile[shape.index(plane, row.line)].load(at);
                        let cells = word.shift_down(row.bit).shift_up(bit);
                        packed = packed | (cells & W::splat_byte(1 << bit));
                    }
                    row = shape.row_below(row);
                }
                target.store(at, packed);
            }
        }
    }

    /// `sides` are the three neighbours that read a strip, from west to east.
    #[inline(always)]
    fn compare_strips<W: Word>(&self, sides: [Direction; 3], disturbed: &mut Directions) {
        let [west, middle, east] = sides;
        let mut anywhere = W::zero();
        let mut in_west = W::zero();
        let mut in_east = W::zero();
        for at in Line::offsets::<W>() {
            let changes: W = self.changes(middle, at);
            anywhere = anywhere | changes;
            in_west = in_west | (changes & self.corners.own_west.load(at));
            in_east = in_east | (changes & self.corners.own_east.load(at));
        }
        disturbed.insert_if(anywhere.any(), middle);
        disturbed.insert_if(in_west.any(), west);
        disturbed.insert_if(in_east.any(), east);
    }

    #[inline(always)]
    fn compare_columns<W: Word>(&self, side: Direction, disturbed: &mut Directions) {
        let mut anywhere = W::zero();
        for at in Line::offsets::<W>() {
            anywhere = anywhere | self.changes(side, at);
        }
        disturbed.insert_if(anywhere.any(), side);
    }

    /// The bits that changed in any line of one side, in the word at `at`.
    #[inline(always)]
    fn changes<W: Word>(&self, side: Direction, at: usize) -> W {
        let old = self.old.facing(self.shape, side);
        let new = self.new.facing(self.shape, side);
        let mut bits = W::zero();
        for (old, new) in old.iter().zip(new) {
            bits = bits | (old.load::<W>(at) ^ new.load(at));
        }
        bits
    }
}
