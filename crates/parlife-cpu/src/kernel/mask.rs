//! Picking out a rectangle of a tile's cells.

use std::ops::Range;

use parlife_simd::{Line, Word};

use super::shape::{ColumnPlace, Region, Shape};

/// The bytes of each plane that hold a range of columns.
#[derive(Clone, Copy)]
pub(super) struct ColumnMask {
    start: ColumnPlace,
    end: ColumnPlace,
}

impl ColumnMask {
    #[inline(always)]
    pub(super) fn new(shape: Shape, columns: Range<usize>) -> Self {
        Self {
            start: shape.locate_column(columns.start),
            end: shape.locate_column(columns.end),
        }
    }

    /// The word at `at` of a plane's mask.
    #[inline(always)]
    pub(super) fn word<W: Word>(self, plane: usize, at: usize) -> W {
        /// Each stretch of 64 bytes in this is a line with some full bytes, and then clear ones.
        static RAMP: [[u8; Line::BYTES]; 2] = [[u8::MAX; Line::BYTES], [0; Line::BYTES]];

        let Range { start, end } = self.bytes(plane);
        let up_to_end = W::load(RAMP.as_flattened(), Line::BYTES - end + at);
        up_to_end.and_not(W::load(RAMP.as_flattened(), Line::BYTES - start + at))
    }

    /// A plane's whole mask.
    pub(super) fn line(self, plane: usize) -> Line {
        let mut line = Line::CLEAR;
        line.0[self.bytes(plane)].fill(u8::MAX);
        line
    }

    #[inline(always)]
    fn bytes(self, plane: usize) -> Range<usize> {
        // The planes before that of a column reach it a byte later.
        let first_from = |column: ColumnPlace| column.byte + usize::from(plane < column.plane);
        first_from(self.start)..first_from(self.end)
    }
}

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
            let mask = ColumnMask::new(self.shape, region.columns.clone());
            for (plane, columns) in self.columns.iter_mut().enumerate() {
                *columns = mask.line(plane);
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
