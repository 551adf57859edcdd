//! A tile's own cells, and their conversion to and from plain rows.

use parlife_model::low_bits;
use parlife_simd::{Isa, Task, Word};

use super::shape::{LINE, Line, RING, Region, Shape, clear_lines};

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
        let ((byte, plane), (bit, row)) =
            (shape.locate_column(RING + x), shape.locate_row(RING + y));
        Self {
            byte: (shape.line(plane, row) * LINE + byte) as u32,
            mask: 1 << bit,
        }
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
    fn update_row(
        &mut self,
        shape: Shape,
        y: usize,
        bits: &Row,
        combine: impl Fn(u64, u64) -> u64,
    ) {
        let (bit, row) = shape.locate_row(RING + y);
        let spread = for_planes!(shape, spread(bits));
        for plane in 0..shape.planes() {
            let (lanes, _) = self.0[shape.line(plane, row)].0.as_chunks_mut();
            for (lane, cells) in lanes.iter_mut().zip(spread) {
                *lane = combine(
                    u64::from_le_bytes(*lane),
                    (cells >> plane & LOW_BITS) << bit,
                )
                .to_le_bytes();
            }
        }
    }

    /// The cells of one row, or `None` if all are dead.
    #[inline]
    pub(crate) fn row(&self, isa: Isa, shape: Shape, y: usize) -> Option<Row> {
        isa.run(ReadRow {
            tile: &self.0,
            shape,
            y,
        })
    }

    /// A bit for each row of `part`, at most 64, that has live cells in or just beside its columns.
    #[inline]
    pub(crate) fn occupied_rows(&self, isa: Isa, shape: Shape, part: &Region) -> u64 {
        isa.run(OccupiedRows {
            tile: &self.0,
            shape,
            part,
        })
    }

    pub(crate) fn population(&self, isa: Isa) -> u64 {
        isa.run(Population(&self.0))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Line::is_clear)
    }
}

/// The masks of the low `bits` bits of every field of `width` bits.
#[inline(always)]
fn fields(bits: usize, width: usize) -> u64 {
    low_bits(bits as u64) * (u64::MAX / low_bits(width as u64))
}

/// Deals a row out to 64 bytes, `PLANES` cells to a byte, by halving each lane's share three times.
#[inline(always)]
fn spread<const PLANES: usize>(row: &Row) -> [u64; 8] {
    std::array::from_fn(|lane| {
        let (word, shift) = (lane * PLANES / 8, lane * PLANES % 8 * 8);
        let pair =
            u128::from(row[word]) | u128::from(row.get(word + 1).copied().unwrap_or(0)) << 64;
        [4, 2, 1]
            .into_iter()
            .fold((pair >> shift) as u64, |cells, bytes| {
                let half = fields(bytes * PLANES, bytes * 16);
                cells & half | (cells >> (bytes * PLANES) & half) << (bytes * 8)
            })
    })
}

struct ReadRow<'a> {
    tile: &'a [Line],
    shape: Shape,
    y: usize,
}

impl Task for ReadRow<'_> {
    type Output = Option<Row>;

    #[inline(always)]
    fn run<W: Word>(self) -> Option<Row> {
        for_planes!(self.shape, self.pack::<W>())
    }
}

impl ReadRow<'_> {
    /// Gathers the row's cells from the planes, and undoes [`spread`].
    #[inline(always)]
    fn pack<const PLANES: usize, W: Word>(self) -> Option<Row> {
        let (bit, line) = self.shape.locate_row(RING + self.y);
        let (mut lanes, mut any) = ([0u64; 8], W::zero());
        for at in (0..LINE).step_by(W::BYTES) {
            let mut cells = W::zero();
            for plane in 0..PLANES {
                let bits = W::load(&self.tile[self.shape.line(plane, line)].0, at).shift_down(bit);
                cells = cells | (bits & W::splat(LOW_BITS)).shift_up(plane);
            }
            for bytes in [1, 2, 4] {
                let half = W::splat(fields(bytes * PLANES, bytes * 16));
                cells =
                    cells & half | (cells.shift_down(bytes * 8) & half).shift_up(bytes * PLANES);
            }
            cells.store(bytemuck::bytes_of_mut(&mut lanes), at);
            any = any | cells;
        }
        if !any.any() {
            return None;
        }
        let mut row = Row::default();
        for (lane, cells) in lanes.into_iter().enumerate() {
            let (word, shift) = (lane * PLANES / 8, lane * PLANES % 8 * 8);
            row[word] |= cells << shift;
            if shift + 8 * PLANES > 64 {
                row[word + 1] |= cells >> (64 - shift);
            }
        }
        Some(row)
    }
}

struct OccupiedRows<'a> {
    tile: &'a [Line],
    shape: Shape,
    part: &'a Region,
}

impl Task for OccupiedRows<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        for_planes!(self.shape, self.find::<W>())
    }
}

impl OccupiedRows<'_> {
    #[inline(always)]
    fn find<const PLANES: usize, W: Word>(self) -> u64 {
        let Self {
            tile,
            shape,
            part: Region { columns, rows },
        } = self;
        let mut bytes = [0; LINE];
        bytes[(RING + columns.start) / PLANES..(RING + columns.end).div_ceil(PLANES)].fill(u8::MAX);
        let (mut next_row, mut occupied) = (shape.rows_from(RING + rows.start), 0);
        for index in 0..rows.len() {
            let ((bit, line), mut cells) = (next_row(), W::zero());
            for at in (0..LINE).step_by(W::BYTES) {
                for plane in 0..PLANES {
                    cells =
                        cells | W::load(&tile[shape.line(plane, line)].0, at) & W::load(&bytes, at);
                }
            }
            occupied |= u64::from((cells & W::splat(LOW_BITS << bit)).any()) << index;
        }
        occupied
    }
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
