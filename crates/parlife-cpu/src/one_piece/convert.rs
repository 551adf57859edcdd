//! Moving cells between a bitmap and a packed grid, 64 by 64 bits at a time in each lane.
//!
//! In a bitmap, the bits of a word are neighbours. In a packed grid they are far apart, and the
//! neighbours are in other words. So the one is a [`transpose`] of the other, in either of two ways.
//!
//! **By windows.** Each bit of a packed word has a *first index*: that of its cell in the first row
//! of the first plane. Any other word's cells all lie at one *offset* from those. So 64 bits of the
//! bitmap from each first index on, transposed, are the words of 64 neighbouring offsets.
//!
//! **By columns.** An upright, broad layout with few planes has words at only a few of those offsets.
//! There, 64 rows of each band are first transposed, which gives a word for each column. The words
//! of one plane's columns, transposed back, are its 64 rows.
//!
//! With a single plane those two transpositions would cancel, so the cells go **by rows**, as they are.

use std::ops::Range;

use parlife_model::Bitmap;
use parlife_simd::{Line, Task, Word, transpose};

use super::layout::Layout;
use super::packing::{Packing, State};

pub(super) struct Pack<'a> {
    pub(super) packing: &'a Packing,
    pub(super) bitmap: &'a Bitmap,
}

impl Task for Pack<'_> {
    type Output = State;

    #[inline(always)]
    fn run<W: Word>(self) -> State {
        let mut state = self.packing.empty_state();
        let words = Line::as_words_mut::<W>(&mut state);
        match Way::for_layout(self.packing.layout) {
            Way::Windows => self.by_windows(words),
            Way::Columns => self.by_columns(words),
            Way::Rows => self.by_rows(words),
        }
        let bands = self.packing.bands.load::<W>();
        let planes = words.chunks_exact_mut(bands.plane_words());
        for plane in planes.take(self.packing.columns.planes) {
            bands.join(plane);
        }
        state
    }
}

impl Pack<'_> {
    #[inline(always)]
    fn by_windows<W: Word>(&self, state: &mut [W]) {
        let Self { packing, bitmap } = *self;
        let first_indices = packing.layout.first_indices();
        let plane_words = packing.layout.plane_words() as usize;
        let mut window = [W::zero(); 64];
        let mut start = 0;
        for (offset, plane, row) in offsets(packing.layout) {
            if offset == 0 || offset - start >= 64 {
                start = offset;
                for (word, indices) in window.iter_mut().zip(&first_indices) {
                    *word = gather(bitmap, indices, start);
                }
                transpose(&mut window);
            }
            let word = window[(offset - start) as usize];
            state[plane * plane_words + 1 + row] = word & packing.cells(plane);
        }
    }

    #[inline(always)]
    fn by_columns<W: Word>(&self, state: &mut [W]) {
        let Self { packing, bitmap } = *self;
        let planes = packing.columns.planes;
        let plane_words = packing.layout.plane_words() as usize;
        let mut columns = ColumnBuffer::new::<W>(planes);
        let mut matrix = [W::zero(); 64];
        for rows in batches_of_rows(packing.layout) {
            for (lane, start) in lanes_in_use(packing.layout) {
                for row in rows.clone() {
                    let index = start + row as u64 * packing.layout.rows.pitch;
                    let targets = columns.across::<W>(row - rows.start, lane);
                    for (target, cells) in targets.zip(bitmap.words_at(index, planes)) {
                        *target = cells;
                    }
                }
            }
            columns.transpose::<W>();
            for plane in 0..planes {
                for (bit, word) in matrix.iter_mut().enumerate() {
                    *word = *columns.column(bit * planes + plane);
                }
                transpose(&mut matrix);
                let cells: W = packing.cells(plane);
                let targets = &mut state[plane * plane_words + 1..][rows.clone()];
                for (target, &word) in targets.iter_mut().zip(&matrix) {
                    *target = word & cells;
                }
            }
        }
    }

    #[inline(always)]
    fn by_rows<W: Word>(&self, state: &mut [W]) {
        let layout = self.packing.layout;
        let starts = layout.band_starts();
        let rows = &mut state[1..][..self.packing.bands.rows];
        for (word, offset) in rows
            .iter_mut()
            .zip((0..).step_by(layout.rows.pitch as usize))
        {
            *word = gather::<W>(self.bitmap, &starts, offset) & self.packing.cells(0);
        }
    }
}

pub(super) struct Unpack<'a> {
    pub(super) packing: &'a Packing,
    pub(super) state: &'a State,
}

impl Task for Unpack<'_> {
    type Output = Bitmap;

    #[inline(always)]
    fn run<W: Word>(self) -> Bitmap {
        let mut bitmap = Bitmap::new(self.packing.layout.area);
        match Way::for_layout(self.packing.layout) {
            Way::Windows => self.by_windows::<W>(&mut bitmap),
            Way::Columns => self.by_columns::<W>(&mut bitmap),
            Way::Rows => self.by_rows::<W>(&mut bitmap),
        }
        bitmap
    }
}

impl Unpack<'_> {
    #[inline(always)]
    fn by_windows<W: Word>(&self, bitmap: &mut Bitmap) {
        let state = Line::as_words::<W>(self.state);
        let bands = self.packing.bands.load::<W>();
        let first_indices = self.packing.layout.first_indices();
        let mut window = [W::zero(); 64];
        let mut start = 0;
        for (offset, plane, row) in offsets(self.packing.layout) {
            let word = bands.without_repeats(row, bands.rows_of(state, plane)[row]);
            if !word.any() {
                continue;
            }
            if offset - start >= 64 {
                empty_window(&mut window, &first_indices, start, bitmap);
                start = offset;
            }
            window[(offset - start) as usize] = word;
        }
        empty_window(&mut window, &first_indices, start, bitmap);
    }

    #[inline(always)]
    fn by_columns<W: Word>(&self, bitmap: &mut Bitmap) {
        let layout = self.packing.layout;
        let state = Line::as_words::<W>(self.state);
        let bands = self.packing.bands.load::<W>();
        let planes = self.packing.columns.planes;
        let mut columns = ColumnBuffer::new::<W>(planes);
        let mut matrix = [W::zero(); 64];
        for rows in batches_of_rows(layout) {
            for plane in 0..planes {
                // A short band's last word is a true copy of the next band's first, and does no harm.
                matrix[..rows.len()].copy_from_slice(&bands.rows_of(state, plane)[rows.clone()]);
                transpose(&mut matrix);
                for (bit, &word) in matrix.iter().enumerate() {
                    *columns.column(bit * planes + plane) = word;
                }
            }
            columns.transpose::<W>();
            for (lane, start) in lanes_in_use(layout) {
                for row in rows.clone() {
                    let cells = columns.across::<W>(row - rows.start, lane);
                    let index = start + row as u64 * layout.rows.pitch;
                    bitmap.set_words(index, cells.map(|cells| *cells));
                }
            }
        }
    }

    #[inline(always)]
    fn by_rows<W: Word>(&self, bitmap: &mut Bitmap) {
        let layout = self.packing.layout;
        let starts = layout.band_starts();
        let bands = self.packing.bands.load::<W>();
        let rows = bands.rows_of(Line::as_words(self.state), 0);
        for (&word, offset) in rows.iter().zip((0..).step_by(layout.rows.pitch as usize)) {
            scatter(word, bitmap, &starts, offset);
        }
    }
}

enum Way {
    Windows,
    Columns,
    Rows,
}

impl Way {
    fn for_layout(layout: Layout) -> Self {
        let planes = layout.planes();
        let rows = layout.band_rows();
        if layout.slim || layout.transposed || planes >= 64 {
            Self::Windows
        } else if planes == 1 {
            Self::Rows
        } else if planes * rows.div_ceil(64) <= rows {
            // A window, one for each row, takes as long as a plane's two transpositions.
            Self::Columns
        } else {
            Self::Windows
        }
    }
}

/// The word whose lanes are the 64 bits from each of `indices` plus `offset` on.
#[inline(always)]
fn gather<W: Word>(bitmap: &Bitmap, indices: &[u64; 8], offset: u64) -> W {
    let mut lanes = [0; 8];
    for lane in 0..W::LANES {
        lanes[lane] = bitmap.word_at(indices[lane] + offset);
    }
    W::from_lanes(lanes)
}

/// The reverse of [`gather`].
#[inline(always)]
fn scatter<W: Word>(word: W, bitmap: &mut Bitmap, indices: &[u64; 8], offset: u64) {
    let lanes = word.to_lanes();
    for lane in 0..W::LANES {
        bitmap.set_word(indices[lane] + offset, lanes[lane]);
    }
}

/// The offset, the plane and the row of each word that holds cells, by ascending offset.
#[inline(always)]
fn offsets(layout: Layout) -> impl Iterator<Item = (u64, usize, usize)> {
    let (planes, rows) = (layout.planes(), layout.band_rows());
    let (outer, inner) = if layout.transposed {
        (planes, rows)
    } else {
        (rows, planes)
    };
    (0..outer).flat_map(move |i| {
        (0..inner).map(move |j| {
            let (plane, row) = if layout.transposed { (i, j) } else { (j, i) };
            let offset = plane * layout.columns.pitch + row * layout.rows.pitch;
            (offset, plane as usize, row as usize)
        })
    })
}

/// Moves the words of the offsets from `start` on into the bitmap.
#[inline(always)]
fn empty_window<W: Word>(
    window: &mut [W; 64],
    first_indices: &[[u64; 8]; 64],
    start: u64,
    bitmap: &mut Bitmap,
) {
    transpose(window);
    for (word, indices) in window.iter_mut().zip(first_indices) {
        scatter(*word, bitmap, indices, start);
        *word = W::zero();
    }
}

/// The rows of a band, up to 64 at a time.
fn batches_of_rows(layout: Layout) -> impl Iterator<Item = Range<usize>> {
    let rows = layout.band_rows() as usize;
    (0..rows)
        .step_by(64)
        .map(move |first| first..rows.min(first + 64))
}

/// The lane of each band of a broad layout, and the index of its first cell.
fn lanes_in_use(layout: Layout) -> impl Iterator<Item = (usize, u64)> {
    let starts = layout.band_starts().into_iter();
    starts.enumerate().take(layout.bands() as usize)
}

/// 64 rows of each band, as a matrix of 64 words for every 64 columns.
struct ColumnBuffer(Box<[Line]>);

impl ColumnBuffer {
    /// The words from one matrix to the next. At 64, a row's words would crowd one set of the cache.
    const PITCH: usize = 65;

    #[inline(always)]
    fn new<W: Word>(matrices: usize) -> Self {
        let bytes = matrices * Self::PITCH * W::BYTES;
        Self(Line::clear_lines(bytes.div_ceil(Line::BYTES)))
    }

    /// While the words are rows: one band's row, from left to right.
    #[inline(always)]
    fn across<W: Word>(
        &mut self,
        row: usize,
        lane: usize,
    ) -> impl ExactSizeIterator<Item = &mut u64> {
        let lanes: &mut [u64] = bytemuck::cast_slice_mut(&mut self.0);
        let matrices = lanes.chunks_exact_mut(Self::PITCH * W::LANES);
        matrices.map(move |matrix| &mut matrix[row % 64 * W::LANES + lane % W::LANES])
    }

    /// While the words are columns: column `x`.
    #[inline(always)]
    fn column<W: Word>(&mut self, x: usize) -> &mut W {
        &mut Line::as_words_mut(&mut self.0)[x / 64 * Self::PITCH + x % 64]
    }

    /// Turns rows into columns, or columns into rows.
    #[inline(always)]
    fn transpose<W: Word>(&mut self) {
        for matrix in Line::as_words_mut::<W>(&mut self.0).chunks_exact_mut(Self::PITCH) {
            transpose(matrix.first_chunk_mut().expect("the pitch is over 64"));
        }
    }
}
