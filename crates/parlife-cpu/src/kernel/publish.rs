//! Copying out a tile's border, and telling which neighbours it disturbs.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use parlife_simd::{Line, Word};

use super::border::{Border, CopyRun, copy_columns, locate_rows};
use super::direction::Direction::{self, *};
use super::direction::Directions;
use super::mask::ColumnMask;
use super::shape::{HALO, Shape, ShapeTask, Size};

/// Writes the border of a tile whose halo is clear. Gives the neighbours that see it change.
pub(super) struct Publish<'a> {
    pub(super) size: Size,
    pub(super) tile: &'a [Line],
    pub(super) old: &'a Border,
    pub(super) new: &'a mut Border,
}

impl ShapeTask for Publish<'_> {
    type Output = Directions;

    #[inline(always)]
    fn run<W: Word>(mut self, shape: Shape) -> Directions {
        self.copy_columns(shape, West, HALO);
        self.copy_columns(shape, East, self.size.width);

        let mut disturbed = Directions::default();
        let north = [NorthWest, North, NorthEast];
        let south = [SouthWest, South, SouthEast];
        self.pack_strip::<W>(shape, north, HALO, &mut disturbed);
        self.pack_strip::<W>(shape, south, self.size.height, &mut disturbed);
        // By now the small stores of the columns are done, and whole words can be loaded at once.
        disturbed.insert_if(self.have_columns_changed::<W>(shape, West), West);
        disturbed.insert_if(self.have_columns_changed::<W>(shape, East), East);
        disturbed
    }
}

impl Publish<'_> {
    /// Writes one side from the columns from `x` on.
    #[inline(always)]
    fn copy_columns(&mut self, shape: Shape, side: Direction, x: usize) {
        let columns = cast_slice_mut(self.new.facing_mut(shape, side));
        let tile = self.tile;
        copy_columns(shape, x, OutOfTile { tile, columns });
    }

    /// Writes one side from the rows from `y` on. `sides` are the three neighbours that read it,
    /// from west to east.
    #[inline(always)]
    fn pack_strip<W: Word>(
        &mut self,
        shape: Shape,
        sides: [Direction; 3],
        y: usize,
        disturbed: &mut Directions,
    ) {
        let [west, middle, east] = sides;
        let old = self.old.facing(shape, middle);
        let new = self.new.facing_mut(shape, middle);
        let west_corner = ColumnMask::new(shape, HALO..2 * HALO);
        let east_corner = ColumnMask::new(shape, self.size.width..self.size.width + HALO);
        let mut anywhere = W::zero();
        let mut in_west = W::zero();
        let mut in_east = W::zero();

        let rows = locate_rows(shape, y);
        for plane in 0..shape.planes() {
            let lines = &self.tile[shape.index(plane, 0)..][..shape.plane_lines()];
            for at in Line::offsets::<W>() {
                let mut changes = W::zero();
                for (index, rows) in rows.iter().enumerate() {
                    let mut packed = W::zero();
                    for (bit, row) in rows.iter().enumerate() {
                        let word: W = lines[row.line].load(at);
                        let cells = word.shift_down(row.bit).shift_up(bit);
                        packed = packed | (cells & W::splat_byte(1 << bit));
                    }
                    let line = shape.strip().index(plane, index);
                    new[line].store(at, packed);
                    changes = changes | (packed ^ old[line].load(at));
                }
                anywhere = anywhere | changes;
                in_west = in_west | (changes & west_corner.word(plane, at));
                in_east = in_east | (changes & east_corner.word(plane, at));
            }
        }
        disturbed.insert_if(anywhere.any(), middle);
        disturbed.insert_if(in_west.any(), west);
        disturbed.insert_if(in_east.any(), east);
    }

    #[inline(always)]
    fn have_columns_changed<W: Word>(&self, shape: Shape, side: Direction) -> bool {
        let old: &[W] = Line::as_words(self.old.facing(shape, side));
        let new: &[W] = Line::as_words(self.new.facing(shape, side));
        let mut changes = W::zero();
        for (&old, &new) in old.iter().zip(new) {
            changes = changes | (old ^ new);
        }
        changes.any()
    }
}

struct OutOfTile<'a> {
    tile: &'a [Line],
    columns: &'a mut [u8],
}

impl CopyRun for OutOfTile<'_> {
    #[inline(always)]
    fn copy<const WIDTH: usize>(&mut self, start: usize, lines: Range<usize>, byte: usize) {
        let run = &mut self.columns[start..][..WIDTH * lines.len()];
        for (line, piece) in self.tile[lines].iter().zip(run.chunks_exact_mut(WIDTH)) {
            piece.copy_from_slice(&line.0[byte..][..WIDTH]);
        }
    }
}
