//! How a tile's cells are laid out in memory.
//!
//! A tile is `planes` planes of `rows` lines, and a line is 64 bytes. Bit `k` of byte `i` of line
//! `r` in plane `j` is the cell
//!
//! ```text
//! x = i × planes + j        y = k × rows + r
//! ```
//!
//! So the cell to the right is the same bit of the next plane, and the cell below is the same bit
//! of the next line. Neighbours line up with no shifting, which is about half the work of a
//! row-major kernel. Only the last plane needs the first one loaded a byte further on, and only
//! the last line needs the first one shifted by a bit.
//!
//! The tile's own cells start at ([`RING`], [`RING`]). During a visit they are surrounded by a
//! ring of the neighbours' cells; between visits every other bit is clear.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use parlife_simd::Word;

/// The depth of a tile's halo in cells, and so the most generations in a pass. Twelve is a multiple
/// of the common periods 1, 2, 3, 4 and 6, so settled cells look the same after every pass.
pub(crate) const HALO: u64 = 12;

/// The depth of the ring around a tile's own cells.
pub(crate) const RING: usize = HALO as usize;

/// The bytes in a line.
pub(super) const LINE: usize = 64;

/// The bytes in the smallest page of memory.
pub(super) const PAGE: usize = 4096;

/// One cache line, aligned like one.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(super) [u8; LINE]);

impl Line {
    #[inline]
    pub(super) fn is_clear(&self) -> bool {
        bytemuck::cast::<_, [u64; 8]>(*self)
            .into_iter()
            .fold(0, |any, lane| any | lane)
            == 0
    }
}

/// `count` clear lines.
pub(crate) fn clear_lines(count: usize) -> Box<[Line]> {
    vec![Line::zeroed(); count].into()
}

/// A width and a height in cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) width: usize,
    pub(crate) height: usize,
}

/// A rectangle in a tile's coordinates, where the ring starts at 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Region {
    pub(crate) columns: Range<usize>,
    pub(crate) rows: Range<usize>,
}

impl Size {
    /// Where the own cells of a tile of this size lie.
    pub(super) fn own(self) -> Region {
        Region {
            columns: RING..RING + self.width,
            rows: RING..RING + self.height,
        }
    }
}

/// The dimensions of the buffers that all tiles of a block use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    planes: usize,
    rows: usize,
}

impl Shape {
    /// The numbers of planes that a tile can have: each divides the ring, so a ring's columns are whole bytes.
    pub(crate) const PLANES: [usize; 3] = [2, 3, 6];

    /// The shape with `planes` planes and the fewest rows that leave room for `height` own cells.
    pub(crate) fn new(planes: usize, height: usize) -> Self {
        assert!(Self::PLANES.contains(&planes));
        Self {
            planes,
            rows: (height + 2 * RING).div_ceil(8).next_multiple_of(2),
        }
    }

    /// The most own cells that fit in `planes` planes of `lines` lines in all.
    pub(crate) fn room(planes: usize, lines: usize) -> Size {
        Size {
            width: LINE * planes - 2 * RING,
            height: 8 * (lines / planes / 2 * 2) - 2 * RING,
        }
    }

    pub(crate) fn planes(self) -> usize {
        self.planes
    }

    /// The lines in a plane: an even number, at least 4.
    pub(super) fn rows(self) -> usize {
        self.rows
    }

    pub(crate) fn lines(self) -> usize {
        self.planes * self.rows
    }

    /// The index of a line within the tile.
    #[inline(always)]
    pub(super) fn line(self, plane: usize, row: usize) -> usize {
        plane * self.rows + row
    }

    /// The bit of each byte, and the line of each plane, that hold the cells at `y`.
    #[inline(always)]
    pub(super) fn locate_row(self, y: usize) -> (usize, usize) {
        // Narrow operands divide faster.
        let (y, rows) = (y as u16, self.rows as u16);
        ((y / rows).into(), (y % rows).into())
    }

    /// Gives the bit and line of row `y`, then of the next row, and so on, without dividing.
    #[inline(always)]
    pub(super) fn rows_from(self, y: usize) -> impl FnMut() -> (usize, usize) {
        let (mut next, rows) = (self.locate_row(y), self.rows());
        move || {
            let (bit, row) = next;
            next = if row + 1 == rows {
                (bit + 1, 0)
            } else {
                (bit, row + 1)
            };
            (bit, row)
        }
    }

    /// The byte of each line, and the plane, that hold the cells at `x`.
    #[inline(always)]
    pub(super) fn locate_column(self, x: usize) -> (usize, usize) {
        let (x, planes) = (x as u16, self.planes as u16);
        ((x / planes).into(), (x % planes).into())
    }
}

/// The bits of a [`Region`]: those of a line are its plane's mask and its row's together.
pub(super) struct Mask {
    region: Region,
    pub(super) planes: Box<[Line]>,
    /// One byte for each row, repeated across a lane.
    pub(super) rows: Box<[u64]>,
}

impl Mask {
    /// The mask of no cells.
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            region: Region::default(),
            planes: clear_lines(shape.planes),
            rows: vec![0; shape.rows].into(),
        }
    }

    /// Makes this the mask of `region`. It is free when it already is, as it mostly is.
    pub(super) fn cover(&mut self, region: Region) {
        if region.columns != self.region.columns {
            let step = self.planes.len();
            for (first, plane) in self.planes.iter_mut().enumerate() {
                *plane = Line::zeroed();
                plane.0[steps_within(&region.columns, first, step, LINE)].fill(0xFF);
            }
        }
        if region.rows != self.region.rows {
            let step = self.rows.len();
            for (first, row) in self.rows.iter_mut().enumerate() {
                let bits = steps_within(&region.rows, first, step, 8);
                *row = u64::from_ne_bytes([((1u16 << bits.end) - (1 << bits.start)) as u8; 8]);
            }
        }
        self.region = region;
    }

    /// Whether any cell of the region differs between two tiles.
    #[inline(always)]
    pub(super) fn differs<W: Word>(&self, one: &[Line], other: &[Line]) -> bool {
        let planes = one
            .chunks_exact(self.rows.len())
            .zip(other.chunks_exact(self.rows.len()));
        for ((one, other), columns) in planes.zip(&self.planes) {
            let mut difference = W::zero();
            for ((one, other), &rows) in one.iter().zip(other).zip(&self.rows) {
                for at in (0..LINE).step_by(W::BYTES) {
                    let inside = W::load(&columns.0, at) & W::splat(rows);
                    difference =
                        difference | (W::load(&one.0, at) ^ W::load(&other.0, at)) & inside;
                }
            }
            if difference.any() {
                return true;
            }
        }
        false
    }
}

/// The `n` below `limit` for which `first + n × step` lies in `range`.
fn steps_within(range: &Range<usize>, first: usize, step: usize, limit: usize) -> Range<usize> {
    let steps = |bound: usize| {
        ((bound.saturating_sub(first) as u32).div_ceil(step as u32) as usize).min(limit)
    };
    steps(range.start)..steps(range.end)
}
