//! Reading and writing a few columns of a tile, such as the side of a halo.
//!
//! Converting whole rows for the sake of twelve cells each would cost more than the visit does.
//! A byte holds eight cells of one column, so a line from each column makes eight rows at once.
//! As elsewhere in [`Cells`], coordinates count from the first own cell.

use super::cells::Cells;
use super::shape::{RING, Region, Shape};

impl Cells {
    /// The most columns in a strip.
    pub(crate) const STRIP: usize = 16;

    /// Gives each row of `strip` and its cells, the leftmost in the lowest bit, in no set order.
    pub(crate) fn read_strip(
        &self,
        shape: Shape,
        strip: &Region,
        mut give: impl FnMut(usize, u16),
    ) {
        let columns = locate(shape, strip);
        for line in 0..shape.rows() {
            let mut bytes = [0; Self::STRIP];
            for (cells, &(byte, plane)) in bytes.iter_mut().zip(&columns) {
                *cells = self.0[shape.line(plane, line)].0[byte];
            }
            let bytes = transpose(bytes);
            for (bit, y) in rows_of_line(shape, line, strip) {
                give(y, u16::from_le_bytes([bytes[bit], bytes[8 + bit]]));
            }
        }
    }

    /// Replaces the cells of `strip`. `row` gives them as [`Cells::read_strip`] does.
    pub(crate) fn write_strip(&mut self, shape: Shape, strip: &Region, row: impl Fn(usize) -> u16) {
        let columns = locate(shape, strip);
        for line in 0..shape.rows() {
            let (mut bytes, mut kept) = ([0; Self::STRIP], u8::MAX);
            for (bit, y) in rows_of_line(shape, line, strip) {
                [bytes[bit], bytes[8 + bit]] = row(y).to_le_bytes();
                kept &= !(1 << bit);
            }
            for (cells, &(byte, plane)) in transpose(bytes).into_iter().zip(&columns) {
                let old = &mut self.0[shape.line(plane, line)].0[byte];
                *old = *old & kept | cells;
            }
        }
    }
}

/// The byte and the plane of each column.
fn locate(shape: Shape, strip: &Region) -> Vec<(usize, usize)> {
    assert!(strip.columns.len() <= Cells::STRIP);
    strip
        .columns
        .clone()
        .map(|x| shape.locate_column(RING + x))
        .collect()
}

/// The bits of a line's bytes that are in the strip, and their rows.
fn rows_of_line(shape: Shape, line: usize, strip: &Region) -> impl Iterator<Item = (usize, usize)> {
    let rows = (0..8).map(move |bit| (bit, (bit * shape.rows() + line).wrapping_sub(RING)));
    rows.filter(|(_, y)| strip.rows.contains(y))
}

/// Transposes each half as a matrix of 8 by 8 bits, by swapping blocks of 1, 2 and 4 across the diagonal.
fn transpose(mut bytes: [u8; 16]) -> [u8; 16] {
    const SWAPS: [(u32, u64); 3] = [
        (7, 0x00AA_00AA_00AA_00AA),
        (14, 0x0000_CCCC_0000_CCCC),
        (28, 0xF0F0_F0F0),
    ];

    for half in bytes.as_chunks_mut().0 {
        let swap = |matrix: u64, (distance, mask)| {
            let differing: u64 = (matrix ^ matrix >> distance) & mask;
            matrix ^ differing ^ differing << distance
        };
        *half = SWAPS
            .into_iter()
            .fold(u64::from_le_bytes(*half), swap)
            .to_le_bytes();
    }
    bytes
}
