//! Copying out a tile's border, and telling which neighbours it disturbs.

use bytemuck::cast_slice_mut;
use parlife_simd::{Line, Word};

use super::border::{Border, read_columns, read_rows};
use super::direction::Direction::{self, *};
use super::direction::Directions;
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
        self.copy_rows::<W>(shape, North, HALO);
        self.copy_rows::<W>(shape, South, self.size.height);

        let mut disturbed = Directions::default();
        let in_west = self.has_changed::<W>(shape, West);
        let in_east = self.has_changed::<W>(shape, East);
        disturbed.insert_if(in_west, West);
        disturbed.insert_if(in_east, East);
        for [west, middle, east] in [[NorthWest, North, NorthEast], [SouthWest, South, SouthEast]] {
            if self.has_changed::<W>(shape, middle) {
                let in_corner = |x| self.has_corner_changed(shape, middle, x);
                disturbed.insert_if(true, middle);
                disturbed.insert_if(in_west && in_corner(HALO), west);
                disturbed.insert_if(in_east && in_corner(self.size.width), east);
            }
        }
        disturbed
    }
}

impl Publish<'_> {
    /// Writes one side from the columns from `x` on.
    #[inline(always)]
    fn copy_columns(&mut self, shape: Shape, side: Direction, x: usize) {
        let columns = self.new.facing_mut(shape, side);
        read_columns(shape, self.tile, x, cast_slice_mut(columns));
    }

    /// Writes one side from the rows from `y` on.
    #[inline(always)]
    fn copy_rows<W: Word>(&mut self, shape: Shape, side: Direction, y: usize) {
        read_rows::<W>(shape, self.tile, y, self.new.facing_mut(shape, side));
    }

    #[inline(always)]
    fn has_changed<W: Word>(&self, shape: Shape, side: Direction) -> bool {
        let old: &[W] = Line::as_words(self.old.facing(shape, side));
        let new: &[W] = Line::as_words(self.new.facing(shape, side));
        let mut changes = W::zero();
        for (&old, &new) in old.iter().zip(new) {
            changes = changes | (old ^ new);
        }
        changes.any()
    }

    /// Whether the strip on one side has changed in the [`HALO`] columns from `x` on.
    #[inline(always)]
    fn has_corner_changed(&self, shape: Shape, side: Direction, x: usize) -> bool {
        let old = self.old.facing(shape, side);
        let new = self.new.facing(shape, side);
        let mut column = shape.locate_column(x);
        for _ in 0..HALO {
            for line in 0..Shape::STRIP_LINES {
                let index = shape.strip().index(column.plane, line);
                if old[index].0[column.byte] != new[index].0[column.byte] {
                    return true;
                }
            }
            column = shape.column_after(column);
        }
        false
    }
}
