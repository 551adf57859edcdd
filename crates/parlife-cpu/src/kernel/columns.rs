//! Reading and writing a few columns of a tile, such as the side of a block's border.
//!
//! Converting whole rows for the sake of twelve cells each would cost more than a visit does.
//! A byte holds eight cells of one column, so a byte from each of eight columns is a square of
//! cells, and its transpose is a byte from each of eight rows:
//!
//! ```text
//! by column    column 0: line 0, line 1, …    column 1: line 0, line 1, …    …
//! by row       bit 0:    line 0, line 1, …    bit 1:    line 0, line 1, …    …
//! ```
//!
//! All lines' squares are transposed side by side, and the rows come out in order.

use super::cells::Cells;
use super::shape::{Region, Shape};

impl Cells {
    /// The most columns in a narrow region.
    pub(crate) const NARROW: usize = 16;

    /// The rows of a narrow region from the top down, each with its leftmost cell in the lowest bit.
    pub(crate) fn read_narrow(&self, shape: Shape, region: &Region) -> Vec<u16> {
        assert!(region.columns.len() <= Self::NARROW);
        let lines = shape.plane_lines();
        let mut squares = vec![0; Self::NARROW * lines];
        for (x, column) in region.columns.clone().zip(squares.chunks_exact_mut(lines)) {
            let place = shape.locate_column(x);
            let plane = &self.0[shape.index(place.plane, 0)..];
            for (cells, line) in column.iter_mut().zip(plane) {
                *cells = line.0[place.byte];
            }
        }
        transpose(&mut squares, lines);

        let (left, right) = squares.split_at(8 * lines);
        let rows = region.rows.clone();
        let halves = left[rows.clone()].iter().zip(&right[rows]);
        halves
            .map(|(&left, &right)| u16::from_le_bytes([left, right]))
            .collect()
    }

    /// Replaces the cells of a narrow region by rows such as [`Cells::read_narrow`] gives.
    pub(crate) fn write_narrow(
        &mut self,
        shape: Shape,
        region: &Region,
        rows: impl Iterator<Item = u16>,
    ) {
        assert!(region.columns.len() <= Self::NARROW);
        let lines = shape.plane_lines();
        let mut squares = vec![0; Self::NARROW * lines];
        let (left, right) = squares.split_at_mut(8 * lines);
        let halves = left[region.rows.clone()].iter_mut();
        let halves = halves.zip(&mut right[region.rows.clone()]);
        for ((left, right), row) in halves.zip(rows) {
            [*left, *right] = row.to_le_bytes();
        }
        transpose(&mut squares, lines);

        let kept: Vec<u8> = (0..lines)
            .map(|line| !shape.bits_of(&region.rows, line))
            .collect();
        for (x, column) in region.columns.clone().zip(squares.chunks_exact(lines)) {
            let place = shape.locate_column(x);
            let plane = &mut self.0[shape.index(place.plane, 0)..];
            for ((line, cells), kept) in plane.iter_mut().zip(column).zip(&kept) {
                line.0[place.byte] = (line.0[place.byte] & kept) | cells;
            }
        }
    }
}

/// Transposes squares of 8 by 8 bits, whose bytes lie `pitch` apart.
fn transpose(squares: &mut [u8], pitch: usize) {
    // Blocks of side 4, 2 and 1 trade places across the diagonal.
    for (side, low_blocks) in [(4, 0x0F), (2, 0x33), (1, 0x55)] {
        for blocks in squares.chunks_exact_mut(2 * side * pitch) {
            let (upper, lower) = blocks.split_at_mut(side * pitch);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = ((*upper >> side) ^ *lower) & low_blocks;
                *upper ^= differing << side;
                *lower ^= differing;
            }
        }
    }
}
