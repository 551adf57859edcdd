//! The masks and constants that go with a [`Layout`].
//!
//! Some bands are a row shorter than the others, and have the row below in its place. Every other
//! bit that is no cell is clear, so equal cells make equal words.

use bytemuck::Zeroable;
use parlife_model::low_bits;
use parlife_simd::{Gates, Word};

use super::layout::Layout;
use crate::kernel::{Line, clear_lines};

/// One generation of a packed grid.
pub(crate) type State = Box<[Line]>;

/// A layout, made ready for the loops.
pub(super) struct Packing {
    pub(super) layout: Layout,
    pub(super) columns: Columns,
    /// The bits that are cells in the planes up to that of the last column, and in those after it.
    cells: [Line; 2],
    bands: Bands<Line>,
}

/// How columns are dealt to planes.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) planes: usize,
    /// The plane of the last column.
    pub(super) last_plane: usize,
    /// The bit of the last column, in a broad layout.
    pub(super) last_bit: usize,
    pub(super) kind: Kind,
    pub(super) wrap: bool,
}

/// The layouts that have loops of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A broad torus in which every bit of every row's words is a cell, so that no band is short.
    FullTorus,
    Broad,
    Slim,
}

impl Columns {
    #[inline(always)]
    pub(super) fn full_torus(planes: usize) -> Self {
        Self {
            planes,
            last_plane: planes - 1,
            last_bit: 63,
            kind: Kind::FullTorus,
            wrap: true,
        }
    }
}

/// How rows are cut into bands. Each `L` has a lane or a bit for each band.
#[derive(Clone, Copy)]
pub(super) struct Bands<L> {
    /// The rows of a band that is not short.
    pub(super) rows: usize,
    pub(super) is_short: L,
    /// The numbers of the lanes above and below.
    adjacent: [L; 2],
    /// Whether there is a band above, and one below.
    has_adjacent: [L; 2],
    slim: bool,
}

impl<W: Word> Bands<W> {
    /// The same bands, with what follows from their kind as constants.
    #[inline(always)]
    pub(super) fn of_kind(self, kind: Kind) -> Self {
        let any = Self {
            slim: kind == Kind::Slim,
            ..self
        };
        match kind {
            Kind::FullTorus => Self {
                is_short: W::zero(),
                has_adjacent: [W::splat(u64::MAX); 2],
                ..any
            },
            Kind::Broad | Kind::Slim => any,
        }
    }

    /// As [`Layout::plane_words`], in a form that tells the compiler that a plane is not empty.
    #[inline(always)]
    pub(super) fn plane_words(self) -> usize {
        2 * (self.rows.div_ceil(2) + 1)
    }

    /// Gives each band of a plane the rows above and below it.
    #[inline(always)]
    pub(super) fn join(self, plane: &mut [W]) {
        let first = plane[1];
        let end = &mut plane[self.rows - 1..][..3];
        let last = Gates::select(self.is_short, end[0], end[1]);
        let (mut above, mut below) = (
            last.pick_lanes(self.adjacent[0]),
            first.pick_lanes(self.adjacent[1]),
        );
        if self.slim {
            above = last.shift_up(1) | above.shift_down(63);
            below = first.shift_down(1) | below.shift_up(63);
        }
        below = below & self.has_adjacent[1];
        (end[1], end[2]) = (Gates::select(self.is_short, below, end[1]), below);
        plane[0] = above & self.has_adjacent[0];
    }
}

impl Packing {
    pub(super) fn new(layout: Layout) -> Self {
        let Layout {
            slim,
            columns,
            rows,
            lanes,
            ..
        } = layout;
        let (planes, bands, last) = (layout.planes(), layout.bands(), columns.count - 1);
        let used_lanes = bands.min(lanes);
        let each_lane = |lane: &dyn Fn(u64) -> u64| line((0..used_lanes).map(lane));
        let bands_where = |holds: &dyn Fn(u64) -> bool| match slim {
            true => each_lane(&|lane| {
                (0..64)
                    .map(|bit| u64::from(holds(64 * lane + bit)) << bit)
                    .sum()
            }),
            false => each_lane(&|band| if holds(band) { u64::MAX } else { 0 }),
        };
        let is_full = columns.count.is_multiple_of(64) && rows.count.is_multiple_of(lanes);
        let kind = match slim {
            true => Kind::Slim,
            false if is_full && columns.wraps && rows.wraps => Kind::FullTorus,
            false => Kind::Broad,
        };
        let band_rows = layout.band_rows();
        Self {
            layout,
            columns: Columns {
                planes: planes as usize,
                last_plane: (last % planes) as usize,
                last_bit: (last / planes) as usize,
                kind,
                wrap: columns.wraps,
            },
            cells: [1, 0]
                .map(|more| each_lane(&|_| low_bits(if slim { 64 } else { last / planes + more }))),
            bands: Bands {
                rows: band_rows as usize,
                is_short: bands_where(&|band| {
                    layout.first_row(band + 1) - layout.first_row(band) < band_rows
                }),
                adjacent: [used_lanes - 1, 1]
                    .map(|step| each_lane(&|lane| (lane + step) % used_lanes)),
                has_adjacent: [0, bands - 1]
                    .map(|end| bands_where(&|band| rows.wraps || band != end)),
                slim,
            },
        }
    }

    #[inline(always)]
    pub(super) fn bands<W: Word>(&self) -> Bands<W> {
        let Bands {
            rows,
            is_short,
            adjacent: [above, below],
            has_adjacent: [has_above, has_below],
            slim,
        } = &self.bands;
        Bands {
            rows: *rows,
            is_short: word(is_short),
            adjacent: [word(above), word(below)],
            has_adjacent: [word(has_above), word(has_below)],
            slim: *slim,
        }
    }

    /// The bits of a plane's words that are cells.
    #[inline(always)]
    pub(super) fn cells<W: Word>(&self, plane: usize) -> W {
        word(&self.cells[usize::from(plane > self.columns.last_plane)])
    }

    /// Planes with no live cell.
    pub(super) fn empty(&self, planes: usize) -> State {
        clear_lines(self.layout.bytes(planes as u64) as usize / size_of::<Line>())
    }
}

/// A line that begins with these lanes, and is clear after them.
fn line(values: impl Iterator<Item = u64>) -> Line {
    let mut line = Line::zeroed();
    bytemuck::cast_mut::<_, [u64; 8]>(&mut line)
        .iter_mut()
        .zip(values)
        .for_each(|(to, lane)| *to = lane);
    line
}

/// The first word of a line.
#[inline(always)]
fn word<W: Word>(line: &Line) -> W {
    W::load(bytemuck::bytes_of(line), 0)
}

/// A word's lanes, and then clear ones.
#[inline(always)]
pub(super) fn lanes<W: Word>(word: W) -> [u64; 8] {
    let mut lanes = [0; 8];
    word.store(bytemuck::bytes_of_mut(&mut lanes), 0);
    lanes
}

#[inline(always)]
pub(super) fn words<W: Word>(lines: &[Line]) -> &[W] {
    // SAFETY: any bytes make valid words, whose size, and so whose alignment, divides a line's.
    unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), size_of_val(lines) / W::BYTES) }
}

#[inline(always)]
pub(super) fn words_mut<W: Word>(lines: &mut [Line]) -> &mut [W] {
    // SAFETY: as in `words`, and a word has no padding.
    unsafe {
        std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), size_of_val(lines) / W::BYTES)
    }
}
