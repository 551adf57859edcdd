//! How a whole grid lies in vector words.

use parlife_model::{Axis, Edges, Grid, Rect};
use parlife_simd::{Isa, Line};

/// How the cells of a bounded grid are arranged in words. It takes no memory, so the grid need not fit.
///
/// The rows are cut into *bands*, which lie side by side in a word and so advance together. The
/// columns are dealt in turn to *planes*, each a run of words. A *broad* layout has a band for each
/// 64-bit lane, and as few planes as will hold the columns. With 2 lanes and 100 × 6 cells:
///
/// ```text
///                plane 0: x = 0, 2 … 98     plane 1: x = 1, 3 … 99
///                lane 0    lane 1           lane 0    lane 1
///    row above   y = 5     y = 2            y = 5     y = 2
///                y = 0     y = 3            y = 0     y = 3
///                y = 1     y = 4            y = 1     y = 4
///                y = 2     y = 5            y = 2     y = 5
///    row below   y = 3     y = 0            y = 3     y = 0
/// ```
///
/// A *slim* layout, for a long and thin grid, has a band for each bit, and a plane for each column.
/// So plane `j`, word `1 + r`, lane `k`, bit `i` is the cell
///
/// ```text
/// broad:  (i × planes + j,  first row of band k + r)
/// slim:   (j,               first row of band 64k + i + r)
/// ```
///
/// A cell's neighbours are the same bit of the words before and after it, in its own plane and
/// the two beside it. Bits move only to copy the row above and the row below each band, and at the
/// *seams* of a broad layout, where the first plane meets the last and where the torus closes.
///
/// The grid may also be *transposed*: its columns are then the layout's rows.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(super) isa: Isa,
    pub(super) area: Rect,
    pub(super) transposed: bool,
    pub(super) slim: bool,
    pub(super) columns: Side,
    pub(super) rows: Side,
    /// The 64-bit lanes of a word.
    pub(super) lanes: u64,
}

/// The columns of a layout, or its rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) count: u64,
    pub(super) wraps: bool,
    /// The bits of a [`Bitmap`](parlife_model::Bitmap) from one to the next.
    pub(super) pitch: u64,
}

impl Side {
    fn of(axis: Axis, pitch: u64) -> Option<Self> {
        Some(Self {
            count: axis.size()?,
            wraps: axis.edges() == Some(Edges::Wrap),
            pitch,
        })
    }
}

/// Where one cell is in a layout.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) plane: usize,
    /// Counted in lanes from the start of the first plane.
    pub(super) lane: usize,
    pub(super) bit: u64,
}

impl Layout {
    /// The fastest for a grid, if that is bounded.
    pub fn of(grid: Grid, isa: Isa) -> Option<Self> {
        let upright = Self {
            isa,
            area: grid.area(),
            transposed: false,
            slim: false,
            columns: Side::of(grid.x, 1)?,
            rows: Side::of(grid.y, grid.area().width)?,
            lanes: isa.lanes() as u64,
        };
        let transposed = Self {
            transposed: true,
            columns: upright.rows,
            rows: upright.columns,
            ..upright
        };
        let broad = [upright, transposed];
        let slim = broad
            .into_iter()
            .map(|layout| Self {
                slim: true,
                ..layout
            })
            .filter(|layout| layout.rows.count >= layout.bands());
        broad
            .into_iter()
            .chain(slim)
            .min_by_key(|layout| layout.cost())
    }

    /// The time of a generation, as the cells that an endless loop would update in it.
    pub fn cost(self) -> u128 {
        // A plane's ends take as long as this many rows, and a seam adds a quarter of a plane.
        let ends = if self.slim { 6 } else { 4 };
        let quarter_planes = u128::from(4 * self.planes() + self.seams());
        let rows = u128::from(self.plane_words() - 2 + ends);
        let cells_in_quarter_word = u128::from(16 * self.lanes);
        (quarter_planes * rows).saturating_mul(cells_in_quarter_word)
    }

    /// The seams that take time. The two of a torus that fills its words are as quick as one.
    fn seams(self) -> u64 {
        let Side { count, wraps, .. } = self.columns;
        if self.slim {
            0
        } else if wraps && count.is_multiple_of(64) {
            1
        } else if count.is_multiple_of(self.planes()) {
            2
        } else {
            3
        }
    }

    /// The bytes of one generation.
    pub(super) fn state_bytes(self) -> u128 {
        self.bytes(self.planes())
    }

    /// The bytes of some planes, in whole lines.
    pub(super) fn bytes(self, planes: u64) -> u128 {
        let words = u128::from(planes) * u128::from(self.plane_words());
        (words * u128::from(8 * self.lanes)).next_multiple_of(Line::BYTES as u128)
    }

    pub(super) fn planes(self) -> u64 {
        if self.slim {
            self.columns.count
        } else {
            self.columns.count.div_ceil(64)
        }
    }

    pub(super) fn bands(self) -> u64 {
        if self.slim {
            64 * self.lanes
        } else {
            self.rows.count.min(self.lanes)
        }
    }

    /// The rows of the longest bands. Others are one short, but never the last.
    pub(super) fn band_rows(self) -> u64 {
        self.rows.count.div_ceil(self.bands())
    }

    /// The words of a plane: the row above, an even number of rows, and the row below.
    pub(super) fn plane_words(self) -> u64 {
        self.band_rows().next_multiple_of(2) + 2
    }

    pub(super) fn first_row(self, band: u64) -> u64 {
        band * self.rows.count / self.bands()
    }

    /// The place of a cell of the grid.
    pub(super) fn locate(self, x: u64, y: u64) -> Place {
        let (column, row) = if self.transposed { (y, x) } else { (x, y) };
        // The last band whose first row is not after this one.
        let band = ((row + 1) * self.bands() - 1) / self.rows.count;
        let (plane, lane, bit) = if self.slim {
            (column, band / 64, band % 64)
        } else {
            (column % self.planes(), band, column / self.planes())
        };
        let word = plane * self.plane_words() + 1 + (row - self.first_row(band));
        Place {
            plane: plane as usize,
            lane: (word * self.lanes + lane) as usize,
            bit,
        }
    }

    /// For each lane of a broad layout, the index in a bitmap of its band's first cell. Where there is
    /// no band, it is any number.
    #[inline]
    pub(super) fn band_starts(self) -> [u64; 8] {
        let mut starts = [0; 8];
        for band in 0..self.bands() {
            starts[band as usize] = self.first_row(band) * self.rows.pitch;
        }
        starts
    }

    /// For each bit and lane of the first plane's first row, the index of its cell in a bitmap. Where
    /// that bit is no cell, it is any number.
    #[inline(always)]
    pub(super) fn first_indices(self) -> [[u64; 8]; 64] {
        let mut indices = [[0; 8]; 64];
        if self.slim {
            // The number of bands is a power of two, and a shift is much faster than dividing.
            let shift = self.bands().ilog2();
            for band in 0..self.bands() {
                let first_row = (band * self.rows.count) >> shift;
                indices[band as usize % 64][band as usize / 64] = first_row * self.rows.pitch;
            }
        } else {
            let starts = self.band_starts();
            let bit_pitch = self.planes() * self.columns.pitch;
            for (bit, lanes) in (0..).zip(&mut indices) {
                *lanes = starts.map(|start| start + bit * bit_pitch);
            }
        }
        indices
    }
}
