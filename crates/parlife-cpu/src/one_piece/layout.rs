//! How a whole grid lies in vector words.
//!
//! The rows are cut into *bands*, and the columns are dealt to *planes*. A *broad* layout has a band
//! for each 64-bit lane, and as few planes as will hold the columns. A *slim* one has a band for
//! each bit, and a plane for each column. So plane j, word 1 + r, lane k, bit i is the cell
//!
//! ```text
//! broad:  (i × planes + j,  first row of band k + r)
//! slim:   (j,               first row of band 64k + i + r)
//! ```
//!
//! A cell's neighbours are the same bit of the words before and after it, in its own plane and
//! the two beside it. Bits move only to copy the row above and the row below each band, and at the
//! *seams* of a broad layout, where the first plane meets the last and where the torus closes.
//!
//! Rules are the same in a mirror, so the grid may also be *transposed*: its columns are the
//! layout's rows.

use parlife_model::{Axis, Edges, Grid, Rect};
use parlife_simd::{Isa, Task, Word};

use crate::kernel::Line;

/// The measures of a layout. It takes no memory, so the grid need not fit.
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
    /// The bits of a [`Bitmap`](crate::bitmap::Bitmap) from one to the next.
    pub(super) stride: u64,
}

impl Layout {
    /// The fastest for a grid, if that is bounded.
    pub fn of(grid: Grid, isa: Isa) -> Option<Self> {
        let side = |axis: Axis, stride| {
            Some(Side {
                count: axis.size()?,
                wraps: axis.edges() == Some(Edges::Wrap),
                stride,
            })
        };
        let (x, y, lanes) = (
            side(grid.x, 1)?,
            side(grid.y, grid.area().width)?,
            isa.run(Lanes),
        );
        let candidates = [(false, false), (true, false), (false, true), (true, true)].map(
            |(transposed, slim)| {
                let (columns, rows) = if transposed { (y, x) } else { (x, y) };
                Self {
                    isa,
                    area: grid.area(),
                    transposed,
                    slim,
                    columns,
                    rows,
                    lanes,
                }
            },
        );
        let fills_its_words = |layout: &Self| !layout.slim || layout.rows.count >= 64 * lanes;
        candidates
            .into_iter()
            .filter(fills_its_words)
            .min_by_key(|layout| layout.cost())
    }

    /// The time of a generation, as the cells that an endless loop would update in it.
    pub fn cost(self) -> u128 {
        // A plane's ends take as long as this many rows, and a seam adds a quarter of a plane.
        let ends = if self.slim { 6 } else { 4 };
        let seams = match self.columns.count {
            _ if self.slim => 0,
            count if count.is_multiple_of(64) && self.columns.wraps => 1,
            count => 2 + u64::from(!count.is_multiple_of(self.planes())),
        };
        let quarter_planes = u128::from(4 * self.planes() + seams);
        (quarter_planes * u128::from(self.plane_words() - 2 + ends))
            .saturating_mul((16 * self.lanes).into())
    }

    /// The bytes of one generation.
    pub fn state_bytes(self) -> u128 {
        self.bytes(self.planes())
    }

    /// The bytes of some planes, in whole lines.
    pub(super) fn bytes(self, planes: u64) -> u128 {
        let lanes = u128::from(planes) * u128::from(self.plane_words()) * u128::from(self.lanes);
        (8 * lanes).next_multiple_of(size_of::<Line>() as u128)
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

    /// The rows of the longest bands. Others are one short.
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

    /// The band at a bit of a word, which may be one past the last or more, and its first plane's column there.
    pub(super) fn band_and_column(self, lane: u64, bit: u64) -> (u64, u64) {
        if self.slim {
            (64 * lane + bit, 0)
        } else {
            (lane, bit * self.planes())
        }
    }
}

struct Lanes;

impl Task for Lanes {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        W::BYTES as u64 / 8
    }
}
