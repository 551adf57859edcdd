//! How a whole small grid lies in vector words.
//!
//! The rows are cut into *bands*, one for each 64-bit lane, and the columns are dealt in turn to
//! as few *planes* as will hold them:
//!
//! ```text
//! plane j, word 1 + r, lane k, bit i   is the cell   (i × planes + j, first row of band k + r)
//! ```
//!
//! So a cell's neighbours are the same bit of the words before and after it, in its own plane and
//! the two beside it. Bits move sideways only at the *seams*, where the first plane meets the last
//! and where the torus closes, and lanes move only to copy the row above and the row below each
//! band. No cell is computed twice, as it is in the ring of a tile.
//!
//! Some bands are a row shorter than the others, and have the row below in its place. Every other
//! bit that is no cell is clear, so equal cells make equal words.

use bytemuck::Zeroable;

use crate::circuit::Gates;
use crate::kernel::{Line, Word, clear_lines};
use crate::span::low_bits;
use crate::{Edges, Soup};

/// One generation of a packed grid.
pub(super) type State = Box<[Line]>;

/// The size of a state in the widest words, which waste the most.
pub(super) fn most_bytes(width: u64, height: u64) -> u64 {
    let line = size_of::<Line>() as u64;
    width.div_ceil(64).saturating_mul(height.div_ceil(line / 8) + 3).saturating_mul(line)
}

/// The layout of one grid in words of one size.
pub(super) struct Packing {
    pub(super) columns: Columns,
    /// For each plane, the bits that are cells.
    cells: Vec<Line>,
    bands: Bands<Line>,
    /// The first row of each band.
    first_rows: Vec<usize>,
}

/// How columns are dealt to planes.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) planes: usize,
    /// The plane of the last column.
    pub(super) last_plane: usize,
    /// The bit of the last column.
    pub(super) last_bit: usize,
    /// Whether every bit of every row's words is a cell, so that no band is short.
    pub(super) full: bool,
    pub(super) wrap: bool,
}

impl Columns {
    #[inline(always)]
    pub(super) fn full_torus(planes: usize) -> Self {
        Self { planes, last_plane: planes - 1, last_bit: 63, full: true, wrap: true }
    }
}

/// How rows are cut into bands. Each `L` has a lane for each band.
#[derive(Clone, Copy)]
pub(super) struct Bands<L> {
    /// The rows of a band that is not short.
    rows: usize,
    is_short: L,
    /// The numbers of the bands above and below.
    adjacent: [L; 2],
    /// Whether there is a band above, and one below.
    has_adjacent: [L; 2],
}

impl<W: Word> Bands<W> {
    /// The same bands, given that they are those of a full torus.
    #[inline(always)]
    pub(super) fn of_full_torus(self) -> Self {
        Self { is_short: W::zero(), has_adjacent: [W::splat(u64::MAX); 2], ..self }
    }

    /// The words of a plane: the row above, an even number of rows, and the row below.
    #[inline(always)]
    pub(super) fn plane_words(self) -> usize {
        2 * (self.rows.div_ceil(2) + 1)
    }

    /// Gives each band of a plane the rows above and below it.
    #[inline(always)]
    pub(super) fn join(self, plane: &mut [W]) {
        let below = plane[1].pick_lanes(self.adjacent[1]) & self.has_adjacent[1];
        let end = &mut plane[self.rows - 1..][..3];
        let last = Gates::select(self.is_short, end[0], end[1]);
        (end[1], end[2]) = (Gates::select(self.is_short, below, end[1]), below);
        plane[0] = last.pick_lanes(self.adjacent[0]) & self.has_adjacent[0];
    }
}

impl Packing {
    pub(super) fn new<W: Word>(width: usize, height: usize, edges: Edges) -> Self {
        let (lanes, wrap) = (W::BYTES / 8, edges == Edges::Wrap);
        let (planes, count) = (width.div_ceil(64), height.min(lanes));
        let (rows, first_row) = (height.div_ceil(count), |band| band * height / count);
        let each_band = |lane: &dyn Fn(usize) -> u64| line((0..count).map(lane));
        let cells = |plane: usize| low_bits((width - plane).div_ceil(planes) as u64);
        Self {
            columns: Columns {
                planes,
                last_plane: (width - 1) % planes,
                last_bit: (width - 1) / planes,
                full: width.is_multiple_of(64) && height.is_multiple_of(lanes),
                wrap,
            },
            cells: (0..planes).map(|plane| each_band(&|_| cells(plane))).collect(),
            bands: Bands {
                rows,
                is_short: each_band(&|band| mask(first_row(band + 1) - first_row(band) < rows)),
                adjacent: [count - 1, 1].map(|step| each_band(&|band| ((band + step) % count) as u64)),
                has_adjacent: [0, count - 1].map(|end| each_band(&|band| mask(wrap || band != end))),
            },
            first_rows: (0..count).map(first_row).collect(),
        }
    }

    #[inline(always)]
    pub(super) fn bands<W: Word>(&self) -> Bands<W> {
        let Bands { rows, is_short, adjacent: [above, below], has_adjacent: [has_above, has_below] } =
            &self.bands;
        Bands {
            rows: *rows,
            is_short: word(is_short),
            adjacent: [word(above), word(below)],
            has_adjacent: [word(has_above), word(has_below)],
        }
    }

    /// The bits of a plane's words that are cells.
    #[inline(always)]
    pub(super) fn cells<W: Word>(&self, plane: usize) -> W {
        word(&self.cells[plane])
    }

    /// A grid with no live cell.
    #[inline(always)]
    pub(super) fn empty<W: Word>(&self) -> State {
        let bytes = self.columns.planes * self.bands::<W>().plane_words() * W::BYTES;
        clear_lines(bytes.div_ceil(size_of::<Line>()))
    }

    /// A grid that holds a soup.
    #[inline(always)]
    pub(super) fn pack<W: Word>(&self, soup: Soup) -> State {
        let (planes, bands) = (self.columns.planes, self.bands::<W>());
        let (mut state, mut drawn) = (self.empty::<W>(), clear_lines(planes));
        let words = words_mut::<W>(&mut state);
        for row in 0..bands.rows {
            for (drawn, index) in drawn.iter_mut().zip(0..) {
                let draw = |first: &usize| soup.words::<1>(index, (first + row) as u64)[0];
                *drawn = line(self.first_rows.iter().map(draw));
            }
            for plane in 0..planes {
                words[plane * bands.plane_words() + 1 + row] = deal::<W>(&drawn, plane) & self.cells(plane);
            }
        }
        for plane in words.chunks_exact_mut(bands.plane_words()).take(planes) {
            bands.join(plane);
        }
        state
    }

    /// The number of live cells.
    #[inline(always)]
    pub(super) fn population<W: Word>(&self, state: &State) -> u64 {
        let (bands, mut counts) = (self.bands::<W>(), W::zero());
        for plane in words::<W>(state).chunks_exact(bands.plane_words()).take(self.columns.planes) {
            for row in &plane[1..bands.rows] {
                counts = counts.add(row.count_ones());
            }
            counts = counts.add(plane[bands.rows].and_not(bands.is_short).count_ones());
        }
        counts.sum()
    }
}

/// One plane's share of the columns, which `row` holds in order, 64 to a line.
#[inline(always)]
fn deal<W: Word>(row: &[Line], plane: usize) -> W {
    if let [all] = row {
        return word(all);
    }
    let mut dealt = W::zero();
    for bit in (0..64).rev() {
        let x = bit * row.len() + plane;
        dealt = dealt.shift_up(1) | word::<W>(&row[x / 64]).shift_down(x % 64) & W::splat(1);
    }
    dealt
}

fn mask(set: bool) -> u64 {
    if set { u64::MAX } else { 0 }
}

/// A line that begins with these lanes, and is clear after them.
#[inline(always)]
fn line(lanes: impl Iterator<Item = u64>) -> Line {
    let mut line = Line::zeroed();
    bytemuck::cast_mut::<_, [u64; 8]>(&mut line).iter_mut().zip(lanes).for_each(|(to, lane)| *to = lane);
    line
}

/// The first word of a line.
#[inline(always)]
fn word<W: Word>(line: &Line) -> W {
    W::load(bytemuck::bytes_of(line), 0)
}

#[inline(always)]
pub(super) fn words<W: Word>(lines: &[Line]) -> &[W] {
    // SAFETY: any bytes make valid words, whose size, and so whose alignment, divides a line's.
    unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), size_of_val(lines) / W::BYTES) }
}

#[inline(always)]
pub(super) fn words_mut<W: Word>(lines: &mut [Line]) -> &mut [W] {
    // SAFETY: as in `words`, and a word has no padding.
    unsafe { std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), size_of_val(lines) / W::BYTES) }
}
