//! A tile's own cells, and their conversion to and from plain rows.

use super::Isa;
use super::shape::{LINE, Line, RING, Shape, clear_lines};
use super::word::{Task, Word};
use crate::span::low_bits;

/// One row of a tile as plain bits, lowest first. Bit [`RING`] is the tile's first own column.
pub(crate) type Row = [u64; 6];

/// The lowest bit of every byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The cells of one tile, laid out as its [`Shape`] says. Coordinates here count from the first own cell.
#[derive(Default)]
pub(crate) struct Cells(pub(super) Box<[Line]>);

/// Where one cell is kept in its tile.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bit {
    byte: u32,
    mask: u8,
}

impl Bit {
    #[inline]
    pub(crate) fn at(shape: Shape, x: usize, y: usize) -> Self {
        let ((byte, plane), (bit, row)) = (shape.locate_column(RING + x), shape.locate_row(RING + y));
        Self { byte: (shape.line(plane, row) * LINE + byte) as u32, mask: 1 << bit }
    }
}

impl Cells {
    /// All dead.
    pub(crate) fn new(shape: Shape) -> Self {
        Self(clear_lines(shape.lines()))
    }

    pub(crate) fn bytes(shape: Shape) -> usize {
        shape.lines() * LINE
    }

    /// Brings one cell to life.
    #[inline]
    pub(crate) fn set(&mut self, bit: Bit) {
        bytemuck::cast_slice_mut::<_, u8>(&mut self.0)[bit.byte as usize] |= bit.mask;
    }

    /// Brings to life the cells set in `live`, which must all be own cells.
    #[inline(always)]
    pub(crate) fn set_row(&mut self, shape: Shape, y: usize, live: &Row) {
        self.update_row(shape, y, live, |old, live| old | live);
    }

    /// Flips the cells set in `flips`, which must all be own cells.
    pub(crate) fn flip_row(&mut self, shape: Shape, y: usize, flips: &Row) {
        self.update_row(shape, y, flips, |old, flips| old ^ flips);
    }

    #[inline(always)]
    fn update_row(&mut self, shape: Shape, y: usize, bits: &Row, combine: impl Fn(u64, u64) -> u64) {
        let (bit, row) = shape.locate_row(RING + y);
        let spread = for_planes!(shape, spread(bits));
        for plane in 0..shape.planes() {
            let (lanes, _) = self.0[shape.line(plane, row)].0.as_chunks_mut();
            for (lane, cells) in lanes.iter_mut().zip(spread) {
                *lane = combine(u64::from_le_bytes(*lane), (cells >> plane & LOW_BITS) << bit).to_le_bytes();
            }
        }
    }

    /// The cells of one row, or `None` if all are dead.
    #[inline]
    pub(crate) fn row(&self, shape: Shape, y: usize) -> Option<Row> {
        let (bit, row) = shape.locate_row(RING + y);
        let mut spread = [0; 8];
        for plane in 0..shape.planes() {
            let (lanes, _) = self.0[shape.line(plane, row)].0.as_chunks();
            for (cells, lane) in spread.iter_mut().zip(lanes) {
                *cells |= (u64::from_le_bytes(*lane) >> bit & LOW_BITS) << plane;
            }
        }
        (spread.iter().fold(0, |any, cells| any | cells) != 0).then(|| for_planes!(shape, pack(&spread)))
    }

    pub(crate) fn population(&self, isa: Isa) -> u64 {
        isa.run(Population(&self.0))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|line| line.0 == [0; LINE])
    }
}

/// The masks of the low `bits` bits of every field of `width` bits.
fn fields(bits: usize, width: usize) -> u64 {
    low_bits(bits as u64) * (u64::MAX / low_bits(width as u64))
}

/// Deals a row out to 64 bytes, `PLANES` cells to a byte, by halving each lane's share three times.
#[inline(always)]
fn spread<const PLANES: usize>(row: &Row) -> [u64; 8] {
    std::array::from_fn(|lane| {
        let (word, shift) = (lane * PLANES / 8, lane * PLANES % 8 * 8);
        let pair = u128::from(row[word]) | u128::from(row.get(word + 1).copied().unwrap_or(0)) << 64;
        [4, 2, 1].into_iter().fold((pair >> shift) as u64, |cells, bytes| {
            let half = fields(bytes * PLANES, bytes * 16);
            cells & half | (cells >> (bytes * PLANES) & half) << (bytes * 8)
        })
    })
}

/// Undoes [`spread`].
#[inline]
fn pack<const PLANES: usize>(spread: &[u64; 8]) -> Row {
    let mut row = Row::default();
    for (lane, &cells) in spread.iter().enumerate() {
        let cells = [1, 2, 4].into_iter().fold(cells, |cells, bytes| {
            let half = fields(bytes * PLANES, bytes * 16);
            cells & half | (cells >> (bytes * 8) & half) << (bytes * PLANES)
        });
        let (word, shift) = (lane * PLANES / 8, lane * PLANES % 8 * 8);
        row[word] |= cells << shift;
        if shift + 8 * PLANES > 64 {
            row[word + 1] |= cells >> (64 - shift);
        }
    }
    row
}

struct Population<'a>(&'a [Line]);

impl Task for Population<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        let mut total = W::zero();
        for line in self.0 {
            for at in (0..LINE).step_by(W::BYTES) {
                total = total.add(W::load(&line.0, at).count_ones());
            }
        }
        total.sum()
    }
}
