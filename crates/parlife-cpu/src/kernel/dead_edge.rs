//! Keeping the cells beyond a dead edge dead.

use parlife_simd::{Line, Word};

use super::shape::{Region, Shape};

/// Kills the cells in the rows and the columns that touch `in_grid` from outside. Whatever grows
/// further out can then not reach the grid, and is dropped with the halo.
#[inline(always)]
pub(super) fn clear_around<W: Word>(shape: Shape, tile: &mut [Line], in_grid: &Region) {
    let Region { columns, rows } = in_grid;
    let size = shape.size();
    for x in [columns.start.wrapping_sub(1), columns.end] {
        if x < size.width {
            let column = shape.locate_column(x);
            for line in &mut tile[shape.index(column.plane, 0)..][..shape.plane_lines()] {
                line.0[column.byte] = 0;
            }
        }
    }
    for y in [rows.start.wrapping_sub(1), rows.end] {
        if y < size.height {
            let row = shape.locate_row(y);
            let others = W::splat_byte(!(1 << row.bit));
            for plane in 0..shape.planes() {
                let line = &mut tile[shape.index(plane, row.line)];
                for at in Line::offsets::<W>() {
                    line.store(at, line.load::<W>(at) & others);
                }
            }
        }
    }
}
