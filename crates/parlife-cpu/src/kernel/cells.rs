//! A tile's cells, one at a time and all together.

use parlife_simd::{Isa, Line, Task, Word};

use super::mask::ColumnMask;
use super::shape::{Region, Shape};

/// The cells of one tile, laid out as its [`Shape`] says.
#[derive(Default)]
pub(crate) struct Cells(pub(super) Box<[Line]>);

/// Where one cell is kept in its tile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bit {
    byte: u32,
    mask: u8,
}

impl Bit {
    #[inline]
    pub(crate) fn at(shape: Shape, x: usize, y: usize) -> Self {
        let column = shape.locate_column(x);
        let row = shape.locate_row(y);
        Self {
            byte: (shape.index(column.plane, row.line) * Line::BYTES + column.byte) as u32,
            mask: 1 << row.bit,
        }
    }
}

impl Cells {
    /// All dead.
    pub(crate) fn new(shape: Shape) -> Self {
        Self(Line::clear_lines(shape.lines()))
    }

    pub(crate) fn bytes(shape: Shape) -> usize {
        shape.lines() * Line::BYTES
    }

    #[inline]
    pub(crate) fn is_alive(&self, bit: Bit) -> bool {
        bytemuck::cast_slice::<_, u8>(&self.0)[bit.byte as usize] & bit.mask != 0
    }

    /// Brings one cell to life.
    #[inline]
    pub(crate) fn set(&mut self, bit: Bit) {
        bytemuck::cast_slice_mut::<_, u8>(&mut self.0)[bit.byte as usize] |= bit.mask;
    }

    /// Takes on the cells of a tile of the same shape.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.0.copy_from_slice(&other.0);
    }

    /// Kills the cells of `region`.
    pub(crate) fn clear(&mut self, shape: Shape, region: &Region) {
        let mut columns = [Line::CLEAR; Shape::MOST_PLANES];
        let columns = &mut columns[..shape.planes()];
        let inside = ColumnMask::new(shape, region.columns.clone());
        for (plane, mask) in columns.iter_mut().enumerate() {
            *mask = inside.line(plane);
        }
        // Further rows share their lines with these.
        for y in region.rows.clone().take(shape.plane_lines()) {
            let line = shape.locate_row(y).line;
            let rows = shape.bits_of(&region.rows, line);
            for (plane, mask) in columns.iter().enumerate() {
                let cells = &mut self.0[shape.index(plane, line)].0;
                for (byte, mask) in cells.iter_mut().zip(mask.0) {
                    *byte &= !(mask & rows);
                }
            }
        }
    }

    pub(crate) fn population(&self, isa: Isa) -> u64 {
        isa.run(Population(&self.0))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Line::is_clear)
    }
}

struct Population<'a>(&'a [Line]);

impl Task for Population<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        let mut counts = W::zero();
        for word in Line::as_words::<W>(self.0) {
            counts = counts.add(word.count_ones());
        }
        counts.sum()
    }
}
