//! Advancing one tile in vector registers.

use std::ops::Range;

use parlife_model::circuit::{Circuit, Row, Window};
use parlife_model::low_bits;
use parlife_simd::{Gates, Line, Word};

/// The most generations in one visit to a tile, which is also the depth of its halo.
pub(crate) const PASS: u64 = 8;

/// A tile with its halo is this many cells wide and high.
pub(super) const ROWS: usize = 64;

/// Rows are summed up in bands as high as the halo.
pub(super) const BAND: usize = PASS as usize;

/// The side of a tile without its halo.
pub(super) const SIDE: i64 = (ROWS - 2 * BAND) as i64;

/// The rows, and the columns, that are not halo.
pub(super) const INTERIOR: Range<usize> = BAND..ROWS - BAND;

/// The interior, and the part of the halo that is still right in the last generation but one.
const ENVELOPE: Range<usize> = INTERIOR.start - 1..INTERIOR.end + 1;

/// Along either axis, where a change concerns the tile before, this one and the one after: within
/// two cells of it, and where the halo is still right after six generations.
const CONCERNS: [Range<usize>; 3] = [
    INTERIOR.start - 2..INTERIOR.start + 2,
    INTERIOR.start - 2..INTERIOR.end + 2,
    INTERIOR.end - 2..INTERIOR.end + 2,
];

/// For each band, the columns in which any of its rows has a bit. The first and the last are halo.
pub(super) type Bands = [u64; ROWS / BAND];

/// The bits of some columns.
#[inline(always)]
fn columns(range: Range<usize>) -> u64 {
    low_bits(range.end as u64) & !low_bits(range.start as u64)
}

/// A square of 64 × 64 cells, each row of which is a lane of a vector word.
///
/// The rows are dealt out so that those above and below a word's are the same lanes of the words
/// before and after it. With eight lanes, word `k` has the rows `k`, `8 + k` and so on to `56 + k`.
/// So only the first and the last word of a generation need their lanes moved, and with AVX-512 the
/// whole square stays in eight registers.
///
/// The outer eight rows and columns are the halo, which is clear in a tile's own cells.
#[derive(Clone, Copy)]
pub(super) struct Square([Line; ROWS / 8]);

impl Square {
    pub(super) const EMPTY: Self = Self([Line::CLEAR; ROWS / 8]);

    /// The cells of row `y`, when words have so many lanes.
    #[inline]
    pub(super) fn row(&self, y: usize, lanes: usize) -> u64 {
        bytemuck::cast_ref::<_, [u64; ROWS]>(&self.0)[place_of_row(y, lanes)]
    }

    /// All rows, in order.
    pub(super) fn rows(&self, lanes: usize) -> [u64; ROWS] {
        std::array::from_fn(|y| self.row(y, lanes))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(Line::is_clear)
    }

    #[inline]
    pub(super) fn row_mut(&mut self, y: usize, lanes: usize) -> &mut u64 {
        &mut bytemuck::cast_mut::<_, [u64; ROWS]>(&mut self.0)[place_of_row(y, lanes)]
    }

    #[inline(always)]
    fn words<W: Word>(&self) -> &[W] {
        Line::as_words(&self.0)
    }

    #[inline(always)]
    fn words_mut<W: Word>(&mut self) -> &mut [W] {
        Line::as_words_mut(&mut self.0)
    }
}

/// Row `y` is lane `y / words` of word `y % words`, and both counts are powers of two.
#[inline]
fn place_of_row(y: usize, lanes: usize) -> usize {
    let spread = y * lanes;
    (spread % ROWS + spread / ROWS) % ROWS
}

/// A [`Square`] that is being advanced. Narrow words need the whole array, and wide ones its start.
pub(super) struct Registers<W>([W; ROWS / 2]);

impl<W: Word> Registers<W> {
    const WORDS: usize = ROWS / W::LANES;

    /// The middle one of nine squares, which are in the order of reading, with its halo filled in.
    #[inline(always)]
    pub(super) fn gather(squares: &[&Square; 9]) -> Self {
        let mut words = [W::zero(); ROWS / 2];
        for (index, word) in words[..Self::WORDS].iter_mut().enumerate() {
            *word = Self::across(&squares[3..6], index);
        }
        for y in 0..BAND {
            let above = Self::row_across(&squares[0..3], SIDE as usize + y);
            words[y] = Gates::select(Self::in_rows(y, 0..BAND), above, words[y]);

            let below = Self::row_across(&squares[6..9], BAND + y);
            let index = Self::WORDS - BAND + y;
            words[index] = Gates::select(
                Self::in_rows(index, INTERIOR.end..ROWS),
                below,
                words[index],
            );
        }
        Self(words)
    }

    /// A word of the middle one of three squares, with its halo from the two beside it.
    #[inline(always)]
    fn across(squares: &[&Square], index: usize) -> W {
        let west = squares[0].words::<W>()[index].shift_down(SIDE as usize);
        let east = squares[2].words::<W>()[index].shift_up(SIDE as usize);
        west | squares[1].words::<W>()[index] | east
    }

    /// Likewise row `y`, in every lane.
    #[inline(always)]
    fn row_across(squares: &[&Square], y: usize) -> W {
        let lane = W::splat((y / Self::WORDS) as u64);
        Self::across(squares, y % Self::WORDS).pick_lanes(lane)
    }

    /// The bits of a word that lie in some rows.
    #[inline(always)]
    fn in_rows(index: usize, rows: Range<usize>) -> W {
        let mut lanes = [0; 8];
        for (lane, bits) in lanes[..W::LANES].iter_mut().enumerate() {
            *bits = u64::from(rows.contains(&(lane * Self::WORDS + index))).wrapping_neg();
        }
        W::from_lanes(lanes)
    }

    /// The bits of a word that lie in a square with these rows and columns.
    #[inline(always)]
    fn mask(index: usize, range: Range<usize>) -> W {
        Self::in_rows(index, range.clone()) & W::splat(columns(range))
    }

    /// What [`Word::pick_lanes`] needs to give each lane the one that is `step` further round.
    #[inline(always)]
    fn rotation(step: usize) -> W {
        W::from_lanes(std::array::from_fn(|lane| {
            ((lane + step) % W::LANES) as u64
        }))
    }

    /// Advances by a generation, which spoils one more ring of the halo. It can keep the cells as
    /// they were, which costs less than a copy where the words do not fit in registers.
    #[inline(always)]
    pub(super) fn step<C: Circuit>(&mut self, circuit: C, mut earlier: Option<&mut Square>) {
        let words = &mut self.0;
        let first = reduce(circuit, words[0]);
        let last = reduce(circuit, words[Self::WORDS - 1]);
        let before_first = pick_lanes::<W, C>(last, Self::rotation(W::LANES - 1));
        let after_last = pick_lanes::<W, C>(first, Self::rotation(1));

        let (mut above, mut upper) = (before_first, first);
        for pair in 0..Self::WORDS / 2 {
            let index = 2 * pair;
            let (lower, below) = if index + 2 < Self::WORDS {
                (
                    reduce(circuit, words[index + 1]),
                    reduce(circuit, words[index + 2]),
                )
            } else {
                (last, after_last)
            };
            let cells = [words[index], words[index + 1]];
            if let Some(earlier) = &mut earlier {
                let earlier = earlier.words_mut::<W>();
                [earlier[index], earlier[index + 1]] = cells;
            }
            [words[index], words[index + 1]] = circuit.next(Window {
                rows: [above, upper, lower, below],
                cells,
            });
            (above, upper) = (lower, below);
        }
    }

    /// Adds the live cells to an envelope.
    #[inline(always)]
    pub(super) fn add_to(&self, envelope: &mut Square) {
        for (index, word) in envelope.words_mut::<W>().iter_mut().enumerate() {
            *word = *word | (self.0[index] & Self::mask(index, ENVELOPE));
        }
    }

    /// Stores the interior, and gives its population.
    #[inline(always)]
    pub(super) fn store(&self, square: &mut Square) -> u32 {
        let mut population = W::zero();
        let words = square.words_mut::<W>();
        for band in 0..Self::WORDS / BAND {
            // The interior is made of whole bands.
            let interior = Self::mask(band * BAND, INTERIOR);
            for row in 0..BAND {
                let index = band * BAND + row;
                words[index] = self.0[index] & interior;
                population = population.add(words[index].count_ones());
            }
        }
        population.sum() as u32
    }

    /// Keeps only the cells in which it differs from a square.
    #[inline(always)]
    pub(super) fn keep_difference(&mut self, square: &Square) {
        for (word, &other) in self.0.iter_mut().zip(square.words::<W>()) {
            *word = *word ^ other;
        }
    }

    /// The bands of the interior.
    #[inline(always)]
    pub(super) fn bands(&self) -> Bands {
        let mut bands = Bands::default();
        let bands_in_lane = Self::WORDS / BAND;
        for band in 0..bands_in_lane {
            let mut any = W::zero();
            for index in band * BAND..(band + 1) * BAND {
                any = any | self.0[index];
            }
            any = any & Self::mask(band * BAND, INTERIOR);
            for (lane, &columns) in any.to_lanes()[..W::LANES].iter().enumerate() {
                bands[lane * bands_in_lane + band] = columns;
            }
        }
        bands
    }
}

/// The cells in which two generations differ, in just as much detail as a visit needs.
///
/// Each band of a lane has three words: for its first two rows, its middle four and its last two.
pub(super) struct Changes<W>([[W; 3]; 4]);

impl<W: Word> Changes<W> {
    const BANDS_IN_LANE: usize = Registers::<W>::WORDS / BAND;

    /// The first of the rows of a band that each word stands for.
    const FIRST_ROWS: [usize; 3] = [0, 2, 6];

    #[inline(always)]
    pub(super) fn none() -> Self {
        Self([[W::zero(); 3]; 4])
    }

    #[inline(always)]
    pub(super) fn add(&mut self, earlier: &Square, later: &Registers<W>) {
        let earlier = earlier.words::<W>();
        for band in 0..Self::BANDS_IN_LANE {
            let mut rows = [W::zero(); BAND];
            for (row, word) in rows.iter_mut().enumerate() {
                *word = earlier[band * BAND + row] ^ later.0[band * BAND + row];
            }
            let [first, middle, last] = self.0[band];
            self.0[band] = [
                first | rows[0] | rows[1],
                middle | rows[2] | rows[3] | rows[4] | rows[5],
                last | rows[6] | rows[7],
            ];
        }
    }

    /// The columns that have changed in some rows, spread over the lanes.
    #[inline(always)]
    fn in_rows(&self, rows: Range<usize>) -> W {
        let mut any = W::zero();
        for band in 0..Self::BANDS_IN_LANE {
            for (&word, row) in self.0[band].iter().zip(Self::FIRST_ROWS) {
                any = any | (word & Registers::<W>::in_rows(band * BAND + row, rows.clone()));
            }
        }
        any
    }

    /// Whether the interior has changed.
    #[inline(always)]
    pub(super) fn any(&self) -> bool {
        (self.in_rows(INTERIOR) & W::splat(columns(INTERIOR))).any()
    }

    /// A bit for each of the nine tiles around, in the order of reading, that they concern.
    #[inline(always)]
    pub(super) fn tiles_concerned(&self) -> u16 {
        let [above, beside, below] = CONCERNS;
        Self::concerned_in_row(self.in_rows(above))
            | Self::concerned_in_row(self.in_rows(beside)) << 3
            | Self::concerned_in_row(self.in_rows(below)) << 6
    }

    #[inline(always)]
    fn concerned_in_row(changed: W) -> u16 {
        let mut concerned = 0;
        for (column, range) in CONCERNS.into_iter().enumerate() {
            concerned |= u16::from((changed & W::splat(columns(range))).any()) << column;
        }
        concerned
    }
}

#[inline(always)]
fn reduce<W: Word, C: Circuit>(circuit: C, rows: W) -> C::Row<W> {
    circuit.row(rows.shift_up(1), rows, rows.shift_down(1))
}

#[inline(always)]
fn pick_lanes<W: Word, C: Circuit>(row: C::Row<W>, picks: W) -> C::Row<W> {
    Row::from_words(
        #[inline(always)]
        |index| row.word(index).pick_lanes(picks),
    )
}
