//! What a tile shows its neighbours: its outermost own cells, [`RING`] deep.
//!
//! Tiles advance in place, so a neighbour cannot read the tile itself: it may be a pass ahead.
//! Each visit instead ends by *publishing* a rim, and starts by copying the neighbours' rims of
//! the pass before into its ring.
//!
//! A rim's west and east *columns* are whole bytes cut from each line. That works because tiles
//! side by side have the same height, so their bits mean the same rows. Its north and south
//! *strips* are lines whose byte `i` holds `PLANES` cells from column `i × PLANES` on, for as
//! many rows as fit in a byte. The corners are the ends of the strips.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use parlife_simd::Word;

use super::direction::{Direction, Directions};
use super::shape::{LINE, Line, RING, Shape, Size, clear_lines};
use super::thin::{repeat_columns, repeat_rows};

/// West columns, north strip, south strip, east columns. A corner is loaded up to a line before
/// or after its strip, which this order keeps in bounds.
#[derive(Default)]
pub(crate) struct Rim(pub(super) Box<[Line]>);

impl Rim {
    /// The rim of an empty tile.
    pub(crate) fn new(shape: Shape) -> Self {
        Self(clear_lines(Self::bytes(shape) / LINE))
    }

    pub(crate) fn bytes(shape: Shape) -> usize {
        part(shape, Direction::East).end * LINE
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.0.iter().all(Line::is_clear)
    }

    /// The lines that the neighbour in direction `side` reads.
    #[inline(always)]
    pub(super) fn facing(&self, shape: Shape, side: Direction) -> &[Line] {
        &self.0[part(shape, side)]
    }

    /// A strip and the line at each end of it: all that loading one of its corners may touch.
    pub(super) fn around_strip(&self, shape: Shape, side: Direction) -> &[Line] {
        let strip = part(shape, side);
        &self.0[strip.start - 1..=strip.end]
    }
}

#[inline(always)]
fn part(shape: Shape, side: Direction) -> Range<usize> {
    let (columns, strip) = (
        (RING * shape.rows()).div_ceil(LINE),
        strip_lines(shape.planes()),
    );
    match side.offset() {
        (_, -1) => columns..columns + strip,
        (_, 1) => columns + strip..columns + 2 * strip,
        (-1, _) => 0..columns,
        _ => columns + 2 * strip..2 * (columns + strip),
    }
}

const fn strip_lines(planes: usize) -> usize {
    RING / (8 / planes)
}

/// The bits of a strip's byte that belong to the planes below `count`.
#[inline(always)]
fn planes_below(count: usize, planes: usize) -> u8 {
    (0..8 / planes).fold(0, |bits, row| bits | ((1 << count) - 1) << (row * planes))
}

/// The bits of a strip's line that lie in each of the four corners of a tile of one width.
pub(super) struct Corners {
    width: usize,
    own: [Line; 2],
    ring: [Line; 2],
}

impl Corners {
    pub(super) fn new() -> Self {
        Self {
            width: 0,
            own: Zeroable::zeroed(),
            ring: Zeroable::zeroed(),
        }
    }

    pub(super) fn fit(&mut self, shape: Shape, width: usize) {
        if width == self.width {
            return;
        }
        let from = |x: usize| {
            let ((byte, plane), planes) = (shape.locate_column(x), shape.planes());
            let (all, skipped) = (planes_below(planes, planes), planes_below(plane, planes));
            let mut line = Line::zeroed();
            line.0[byte..byte + RING / planes].fill(all);
            line.0[byte] ^= skipped;
            if skipped != 0 {
                line.0[byte + RING / planes] = skipped;
            }
            line
        };
        *self = Self {
            width,
            own: [from(RING), from(width)],
            ring: [from(0), from(RING + width)],
        };
    }
}

/// A neighbouring tile, as of the last pass.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour<'a> {
    pub(crate) rim: &'a Rim,
    pub(crate) size: Size,
}

/// Moves cells between one tile, which has `PLANES` planes, and rims.
pub(super) struct Border<'a, const PLANES: usize> {
    pub(super) shape: Shape,
    pub(super) size: Size,
    pub(super) corners: &'a Corners,
}

impl<const PLANES: usize> Border<'_, PLANES> {
    const ROWS_A_LINE: usize = 8 / PLANES;
    /// The bytes of a line that [`RING`] columns take.
    const RUN: usize = RING / PLANES;

    /// Fills the tile's ring, which must be clear.
    #[inline(always)]
    pub(super) fn fill_ring<W: Word>(
        &self,
        tile: &mut [Line],
        around: &[Option<Neighbour<'_>>; 8],
    ) {
        use Direction::*;
        // Columns go first, because they overwrite whole bytes, corners included.
        for (side, x) in [(West, 0), (East, RING + self.size.width)] {
            if let Some(neighbour) = around[side as usize] {
                let columns: &[u8] = cast_slice(neighbour.rim.facing(self.shape, side.opposite()));
                for (column, runs) in columns
                    .chunks_exact(Self::RUN * self.shape.rows())
                    .take(PLANES)
                    .enumerate()
                {
                    let (lines, bytes) = self.run_at(x + column);
                    for (line, run) in tile[lines].iter_mut().zip(runs.chunks_exact(Self::RUN)) {
                        line.0[bytes.clone()].copy_from_slice(run);
                    }
                }
            }
        }
        for (sides, y) in [
            ([NorthWest, North, NorthEast], 0),
            ([SouthWest, South, SouthEast], RING + self.size.height),
        ] {
            let [west, middle, east] = sides.map(|side| around[side as usize]);
            if west.is_none() && middle.is_none() && east.is_none() {
                continue;
            }
            let start = part(self.shape, sides[1].opposite()).start * LINE;
            let mut strip = [Line::zeroed(); RING];
            let strip = &mut strip[..strip_lines(PLANES)];
            if let Some(middle) = middle {
                strip.copy_from_slice(&middle.rim.0[start / LINE..][..strip.len()]);
            }
            if let Some(west) = west {
                Self::add_corner::<W>(
                    strip,
                    west.rim,
                    start,
                    west.size.width as isize,
                    &self.corners.ring[0],
                );
            }
            if let Some(east) = east {
                Self::add_corner::<W>(
                    strip,
                    east.rim,
                    start,
                    -(self.size.width as isize),
                    &self.corners.ring[1],
                );
            }
            self.unpack_strip::<W>(strip, tile, y);
        }
        if around[West as usize].is_some_and(|west| west.size.width < RING) {
            repeat_columns(self.shape, tile, self.size.width);
        }
        if around[North as usize].is_some_and(|north| north.size.height < RING) {
            repeat_rows(self.shape, tile, self.size.height);
        }
    }

    /// Writes the tile's rim. Every cell but its own must be clear.
    #[inline(always)]
    pub(super) fn publish<W: Word>(&self, tile: &[Line], rim: &mut Rim) {
        for (side, x) in [(Direction::West, RING), (Direction::East, self.size.width)] {
            let columns: &mut [u8] = cast_slice_mut(&mut rim.0[part(self.shape, side)]);
            for (column, runs) in columns
                .chunks_exact_mut(Self::RUN * self.shape.rows())
                .take(PLANES)
                .enumerate()
            {
                let (lines, bytes) = self.run_at(x + column);
                for (line, run) in tile[lines].iter().zip(runs.chunks_exact_mut(Self::RUN)) {
                    run.copy_from_slice(&line.0[bytes.clone()]);
                }
            }
        }
        for (side, y) in [
            (Direction::North, RING),
            (Direction::South, self.size.height),
        ] {
            self.pack_strip::<W>(tile, y, &mut rim.0[part(self.shape, side)]);
        }
    }

    /// The neighbours that see a difference between two rims.
    #[inline(always)]
    pub(super) fn compare<W: Word>(&self, old: &Rim, new: &Rim) -> Directions {
        use Direction::*;
        let mut changed = Directions::default();
        for [west, side, east] in [[NorthWest, North, NorthEast], [SouthWest, South, SouthEast]] {
            let (mut anywhere, mut in_west, mut in_east) = (W::zero(), W::zero(), W::zero());
            for at in (0..LINE).step_by(W::BYTES) {
                let difference = difference::<W>(
                    old.facing(self.shape, side),
                    new.facing(self.shape, side),
                    at,
                );
                anywhere = anywhere | difference;
                in_west = in_west | difference & W::load(&self.corners.own[0].0, at);
                in_east = in_east | difference & W::load(&self.corners.own[1].0, at);
            }
            changed = changed
                .with(side, anywhere.any())
                .with(west, in_west.any())
                .with(east, in_east.any());
        }
        for side in [West, East] {
            let mut anywhere = W::zero();
            for at in (0..LINE).step_by(W::BYTES) {
                anywhere = anywhere
                    | difference::<W>(
                        old.facing(self.shape, side),
                        new.facing(self.shape, side),
                        at,
                    );
            }
            changed = changed.with(side, anywhere.any());
        }
        changed
    }

    /// The lines, and the bytes of each, that hold column `x` and the rest of its plane's share of a ring.
    #[inline(always)]
    fn run_at(&self, x: usize) -> (Range<usize>, Range<usize>) {
        let (first, byte) = (self.shape.line(x % PLANES, 0), x / PLANES);
        (first..first + self.shape.rows(), byte..byte + Self::RUN)
    }

    /// Adds to `strip`, inside `corner`, the cells `distance` columns further right in the strip
    /// that begins at byte `start` of `rim`.
    #[inline(always)]
    fn add_corner<W: Word>(
        strip: &mut [Line],
        rim: &Rim,
        start: usize,
        distance: isize,
        corner: &Line,
    ) {
        let (bytes, planes) = (
            distance.div_euclid(PLANES as isize),
            distance.rem_euclid(PLANES as isize) as usize,
        );
        let source = &cast_slice::<_, u8>(&rim.0)[start.wrapping_add_signed(bytes)..]
            [..strip.len() * LINE + 1];
        let in_same_byte = W::splat_byte(planes_below(PLANES - planes, PLANES));
        for at in (0..LINE).step_by(W::BYTES) {
            let corner = W::load(&corner.0, at);
            if !corner.any() {
                continue;
            }
            for (index, line) in strip.iter_mut().enumerate() {
                let same = W::load(source, index * LINE + at).shift_down(planes);
                let next = W::load(source, index * LINE + at + 1).shift_up(PLANES - planes);
                (W::load(&line.0, at) | W::select(in_same_byte, same, next) & corner)
                    .store(&mut line.0, at);
            }
        }
    }

    /// Brings a strip's cells to life in the rows from `y` on.
    #[inline(always)]
    fn unpack_strip<W: Word>(&self, strip: &[Line], tile: &mut [Line], y: usize) {
        let mut rows = self.shape.rows_from(y);
        for line in strip {
            for first_bit in (0..Self::ROWS_A_LINE * PLANES).step_by(PLANES) {
                let (bit, row) = rows();
                for plane in 0..PLANES {
                    let target = &mut tile[self.shape.line(plane, row)].0;
                    for at in (0..LINE).step_by(W::BYTES) {
                        let cells = W::load(&line.0, at)
                            .shift_down(first_bit + plane)
                            .shift_up(bit);
                        (W::load(target, at) | cells & W::splat_byte(1 << bit)).store(target, at);
                    }
                }
            }
        }
    }

    /// Fills a strip from the rows from `y` on.
    #[inline(always)]
    fn pack_strip<W: Word>(&self, tile: &[Line], y: usize, strip: &mut [Line]) {
        for at in (0..LINE).step_by(W::BYTES) {
            let mut rows = self.shape.rows_from(y);
            for line in &mut *strip {
                let mut packed = W::zero();
                for first_bit in (0..Self::ROWS_A_LINE * PLANES).step_by(PLANES) {
                    let (bit, row) = rows();
                    for plane in 0..PLANES {
                        let cells =
                            W::load(&tile[self.shape.line(plane, row)].0, at).shift_down(bit);
                        packed = packed
                            | cells.shift_up(first_bit + plane)
                                & W::splat_byte(1 << (first_bit + plane));
                    }
                }
                packed.store(&mut line.0, at);
            }
        }
    }
}

/// The bits that differ in any pair of lines, in the word at `at`.
#[inline(always)]
fn difference<W: Word>(old: &[Line], new: &[Line], at: usize) -> W {
    let mut bits = W::zero();
    for (old, new) in old.iter().zip(new) {
        bits = bits | W::load(&old.0, at) ^ W::load(&new.0, at);
    }
    bits
}
