//! Picking out a rectangle of a tile's cells.

use parlife_simd::Line;

use super::shape::{Region, Shape};

/// The bits of a [`Region`]. Those in a line of a plane are `columns[plane] & rows[line]`.
pub(super) struct Mask {
    shape: Shape,
    pub(super) region: Region,
    /// For each plane, the bytes that are inside.
    pub(super) columns: Box<[Line]>,
    /// For each line of a plane, the bits of a byte that are inside, repeated across a lane.
    pub(super) rows: Box<[u64]>,
}

impl Mask {
    /// The mask of no cells.
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            shape,
            region: Region::default(),
            columns: Line::clear_lines(shape.planes()),
            rows: vec![0; shape.plane_lines()].into(),
        }
    }

    /// Makes this the mask of `region`. That is free when it already is, as it mostly is.
    #[inline]
    pub(super) fn fit(&mut self, region: Region) {
        if region.columns != self.region.columns {
            for (plane, columns) in self.columns.iter_mut().enumerate() {
                *columns = Line::CLEAR;
                columns.0[self.shape.bytes_of(&region.columns, plane)].fill(u8::MAX);
            }
        }
        if region.rows != self.region.rows {
            for (line, rows) in self.rows.iter_mut().enumerate() {
                *rows = u64::from_ne_bytes([self.shape.bits_of(&region.rows, line); 8]);
            }
        }
        self.region = region;
    }
}
