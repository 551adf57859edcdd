//! Turning a tile's rows into plain strings of bits, and back.
//!
//! A row lies in the tile as one bit of each byte, in a line of each plane. Halfway between the two
//! forms is the *spread* row: a single line, whose byte `i` holds the cells of byte `i` in all
//! planes. With 3 planes, and the lowest bit on the left:
//!
//! ```text
//! plain     abcdefgh ijkl…
//! spread    abc····· def····· ghi····· …
//! plane 0   ··a····· ··d····· ··g····· …      if the row is bit 2
//! plane 1   ··b····· ··e····· ··h····· …
//! ```
//!
//! Each lane of a spread row comes from `PLANES` bytes of the plain one, so the lanes need nothing
//! of each other.

use std::ops::Range;

use parlife_model::low_bits;
use parlife_simd::{Isa, Line, Word};

use super::cells::Cells;
use super::shape::{PlanesTask, Region, Shape};

/// One row of a tile as plain bits, from the first column of its halo on. It takes a word for each plane.
pub(crate) type Row = [u64; Shape::MOST_PLANES];

/// The lowest bit of every byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// A row of a tile's own cells, of which some are alive, on its way into the tile.
pub(crate) struct SpreadRow(Line);

impl SpreadRow {
    /// The bytes that [`SpreadRow::new`] reads, from that of the origin on.
    pub(crate) const REACH: usize = 7 * 6 + 8;

    /// The cells of `bits` in some own `columns` of a tile, unless all are dead. Bit `origin` is the
    /// tile's column 0.
    #[inline(always)]
    pub(crate) fn new<const PLANES: usize, W: Word>(
        bits: &[u64],
        origin: usize,
        columns: &Range<usize>,
    ) -> Option<Self> {
        let bytes = &bytemuck::cast_slice::<_, u8>(bits)[origin / 8..][..Self::REACH];
        let before = columns_below::<PLANES>(columns.start);
        let up_to_end = columns_below::<PLANES>(columns.end);
        let mut row = Line::CLEAR;
        let mut any = W::zero();
        for at in Line::offsets::<W>() {
            let mut lanes = [0; 8];
            for (index, lane) in lanes[..W::LANES].iter_mut().enumerate() {
                let byte = (at / 8 + index) * PLANES;
                *lane = bytemuck::pod_read_unaligned(&bytes[byte..byte + 8]);
            }
            let plain = W::from_lanes(lanes).shift_down(origin % 8);
            let wanted = W::load(up_to_end, at).and_not(W::load(before, at));
            let cells = spread::<PLANES, W>(plain) & wanted;
            row.store(at, cells);
            any = any | cells;
        }
        any.any().then_some(Self(row))
    }
}

/// The bits of a spread row that hold the columns below `x`.
#[inline(always)]
fn columns_below<const PLANES: usize>(x: usize) -> &'static [u8] {
    /// For each number of cells in a last byte: a line of full bytes, that byte, and clear ones.
    static RAMPS: [[u8; 2 * Line::BYTES]; 6] = {
        let mut ramps = [[0; 2 * Line::BYTES]; 6];
        let mut cells = 0;
        while cells < 6 {
            let mut byte = 0;
            while byte < Line::BYTES {
                ramps[cells][byte] = u8::MAX;
                byte += 1;
            }
            ramps[cells][Line::BYTES] = (1 << cells) - 1;
            cells += 1;
        }
        ramps
    };

    &RAMPS[x % PLANES][Line::BYTES - x / PLANES..][..Line::BYTES]
}

/// Deals the low `8 × PLANES` bits of each lane out to its bytes, by halving three times.
#[inline(always)]
fn spread<const PLANES: usize, W: Word>(mut cells: W) -> W {
    for bytes in [4, 2, 1] {
        let half = W::splat(fields(bytes * PLANES, bytes * 16));
        let upper = cells.shift_down(bytes * PLANES) & half;
        cells = (cells & half) | upper.shift_up(bytes * 8);
    }
    cells
}

/// The reverse of [`spread`].
#[inline(always)]
fn gather<const PLANES: usize, W: Word>(mut cells: W) -> W {
    for bytes in [1, 2, 4] {
        let half = W::splat(fields(bytes * PLANES, bytes * 16));
        let upper = cells.shift_down(bytes * 8) & half;
        cells = (cells & half) | upper.shift_up(bytes * PLANES);
    }
    cells
}

/// The low `bits` bits of every field of `width` bits.
#[inline(always)]
fn fields(bits: usize, width: usize) -> u64 {
    low_bits(bits as u64) * (u64::MAX / low_bits(width as u64))
}

impl Cells {
    /// Brings to life the cells of `cells` in row `y`.
    #[inline(always)]
    pub(crate) fn insert_row<const PLANES: usize, W: Word>(
        &mut self,
        shape: Shape,
        y: usize,
        cells: &SpreadRow,
    ) {
        let row = shape.locate_row(y);
        for plane in 0..PLANES {
            let line = &mut self.0[shape.index(plane, row.line)];
            for at in Line::offsets::<W>() {
                let bits = cells.0.load::<W>(at).shift_down(plane) & W::splat(LOW_BITS);
                line.store(at, line.load::<W>(at) | bits.shift_up(row.bit));
            }
        }
    }

    /// The cells of row `y`, or `None` if all are dead.
    #[inline(always)]
    pub(crate) fn row<const PLANES: usize, W: Word>(&self, shape: Shape, y: usize) -> Option<Row> {
        let row = shape.locate_row(y);
        let mut lanes = [0u64; 8];
        let mut any = W::zero();
        for at in Line::offsets::<W>() {
            let mut cells = W::zero();
            for plane in 0..PLANES {
                let word: W = self.0[shape.index(plane, row.line)].load(at);
                let bits = word.shift_down(row.bit) & W::splat(LOW_BITS);
                cells = cells | bits.shift_up(plane);
            }
            gather::<PLANES, W>(cells).store(bytemuck::bytes_of_mut(&mut lanes), at);
            any = any | cells;
        }
        if !any.any() {
            return None;
        }
        let mut plain = Row::default();
        for (lane, cells) in lanes.into_iter().enumerate() {
            let start = 8 * PLANES * lane;
            plain[start / 64] |= cells << (start % 64);
            if start % 64 + 8 * PLANES > 64 {
                plain[start / 64 + 1] |= cells >> (64 - start % 64);
            }
        }
        Some(plain)
    }

    /// Calls `look` with each row of `region` that has live cells in or just beside its columns, from
    /// the top down, for as long as it returns `true`. It gets the whole row.
    #[inline]
    pub(crate) fn scan_rows(
        &self,
        isa: Isa,
        shape: Shape,
        region: &Region,
        look: impl FnMut(usize, &Row) -> bool,
    ) {
        let task = ScanRows {
            cells: self,
            shape,
            region,
            look,
        };
        shape.run(isa, task);
    }
}

struct ScanRows<'a, F> {
    cells: &'a Cells,
    shape: Shape,
    region: &'a Region,
    look: F,
}

impl<F: FnMut(usize, &Row) -> bool> PlanesTask for ScanRows<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<const PLANES: usize, W: Word>(mut self) {
        let Self { cells, shape, .. } = self;
        let Region { columns, rows } = self.region;
        let before = columns_below::<PLANES>(columns.start / PLANES * PLANES);
        let up_to_end = columns_below::<PLANES>(columns.end.next_multiple_of(PLANES));
        let mut row = shape.locate_row(rows.start);
        for y in rows.clone() {
            let mut near = W::zero();
            for at in Line::offsets::<W>() {
                let bytes = W::load(up_to_end, at).and_not(W::load(before, at));
                for plane in 0..PLANES {
                    near = near | (bytes & cells.0[shape.index(plane, row.line)].load(at));
                }
            }
            if (near & W::splat(LOW_BITS << row.bit)).any()
                && let Some(plain) = cells.row::<PLANES, W>(shape, y)
                && !(self.look)(y, &plain)
            {
                return;
            }
            row = shape.row_below(row);
        }
    }
}
