//! Reading and writing a few columns of a tile, such as the side of a block's border.
//!
//! Converting whole rows for the sake of twelve cells each would cost more than a visit does.
//! A byte holds eight cells of one column, so a byte from each column makes eight rows at once.

use super::cells::Cells;
use super::shape::{ColumnPlace, Region, Shape};

impl Cells {
    /// The most columns in a narrow region.
    pub(crate) const NARROW: usize = 16;

    /// Gives each row of a narrow region and its cells, the leftmost in the lowest bit, in no set order.
    pub(crate) fn read_narrow(
        &self,
        shape: Shape,
        region: &Region,
        mut give: impl FnMut(usize, u16),
    ) {
        let columns = locate_columns(shape, region);
        for line in 0..shape.plane_lines() {
            let mut by_column = [0; Self::NARROW];
            for (cells, column) in by_column.iter_mut().zip(&columns) {
                *cells = self.0[shape.index(column.plane, line)].0[column.byte];
            }
            let by_row = transpose_halves(by_column);
            for (bit, y) in rows_of_line(shape, line, region) {
                give(y, u16::from_le_bytes([by_row[bit], by_row[8 + bit]]));
            }
        }
    }

    /// Replaces the cells of a narrow region. `row` gives them as [`Cells::read_narrow`] does.
    pub(crate) fn write_narrow(
        &mut self,
        shape: Shape,
        region: &Region,
        row: impl Fn(usize) -> u16,
    ) {
        let columns = locate_columns(shape, region);
        for line in 0..shape.plane_lines() {
            let mut by_row = [0; Self::NARROW];
            let mut kept = u8::MAX;
            for (bit, y) in rows_of_line(shape, line, region) {
                [by_row[bit], by_row[8 + bit]] = row(y).to_le_bytes();
                kept &= !(1 << bit);
            }
            for (cells, column) in transpose_halves(by_row).into_iter().zip(&columns) {
                let byte = &mut self.0[shape.index(column.plane, line)].0[column.byte];
                *byte = (*byte & kept) | cells;
            }
        }
    }
}

fn locate_columns(shape: Shape, region: &Region) -> Vec<ColumnPlace> {
    assert!(region.columns.len() <= Cells::NARROW);
    let columns = region.columns.clone();
    columns.map(|x| shape.locate_column(x)).collect()
}

/// The bits of a line's bytes that are in the region, each with its row.
fn rows_of_line(
    shape: Shape,
    line: usize,
    region: &Region,
) -> impl Iterator<Item = (usize, usize)> {
    (0..8)
        .map(move |bit| (bit, bit * shape.plane_lines() + line))
        .filter(|(_, y)| region.rows.contains(y))
}

/// Transposes each half as a matrix of 8 by 8 bits.
fn transpose_halves(mut bytes: [u8; 16]) -> [u8; 16] {
    /// Blocks of side 1, 2 and 4 trade places across the diagonal: how far they move, and where they are.
    const SWAPS: [(u32, u64); 3] = [
        (7, 0x00AA_00AA_00AA_00AA),
        (14, 0x0000_CCCC_0000_CCCC),
        (28, 0x0000_0000_F0F0_F0F0),
    ];

    for half in bytes.as_chunks_mut().0 {
        let mut matrix = u64::from_le_bytes(*half);
        for (distance, blocks) in SWAPS {
            let differing = (matrix ^ (matrix >> distance)) & blocks;
            matrix ^= differing ^ (differing << distance);
        }
        *half = matrix.to_le_bytes();
    }
    bytes
}
