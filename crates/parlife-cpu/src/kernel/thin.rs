//! Completing the ring of a tile on a torus that is thinner than the ring.
//!
//! Such a tile is its own neighbour, and its rim fills only as much of the ring as the torus is
//! thick. The rest is further turns around the torus.

use super::shape::{Line, RING, Shape};

/// The columns or rows that are still to fill, each with one that is a turn nearer the middle.
fn turns(thickness: usize) -> impl Iterator<Item = (usize, usize)> {
    (thickness..RING).flat_map(move |depth| {
        let (before, after) = (RING - 1 - depth, RING + thickness + depth);
        [(before, before + thickness), (after, after - thickness)]
    })
}

pub(super) fn repeat_columns(shape: Shape, tile: &mut [Line], width: usize) {
    for (to, from) in turns(width) {
        let ((to_byte, to_plane), (byte, plane)) =
            (shape.locate_column(to), shape.locate_column(from));
        for row in 0..shape.rows() {
            tile[shape.line(to_plane, row)].0[to_byte] = tile[shape.line(plane, row)].0[byte];
        }
    }
}

pub(super) fn repeat_rows(shape: Shape, tile: &mut [Line], height: usize) {
    for (to, from) in turns(height) {
        let ((to_bit, to_row), (bit, row)) = (shape.locate_row(to), shape.locate_row(from));
        for plane in 0..shape.planes() {
            let source = tile[shape.line(plane, row)];
            for (cells, source) in tile[shape.line(plane, to_row)].0.iter_mut().zip(source.0) {
                *cells |= u8::from(source & 1 << bit != 0) << to_bit;
            }
        }
    }
}
