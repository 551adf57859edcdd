//! Advancing one tile in vector registers.

use parlife_model::circuit::{Circuit, Row, Window};
use parlife_simd::{Gates, Line, Word};

/// The most generations in one visit to a tile, which is also the depth of its halo.
pub(crate) const PASS: u64 = 8;

/// A tile with its halo is this many cells wide and high.
const ROWS: usize = 64;

/// Rows are summed up in bands as high as the halo.
pub(super) const BAND: usize = PASS as usize;

/// The side of a tile without its halo.
pub(super) const SIDE: i64 = (ROWS - 2 * BAND) as i64;

/// The columns that are not halo.
pub(super) const INTERIOR: u64 = ((1 << SIDE) - 1) << BAND;

/// For each band, the columns in which any of its rows has a bit. The first and the last are halo.
pub(super) type Bands = [u64; ROWS / BAND];

/// A square of 64 × 64 cells, each row of which is a lane of a vector word.
///
/// The rows are dealt out so that those above and below a word's are the same lanes of the words
/// before and after it. With eight lanes, word `k` has the rows `k`, `8 + k` and so on to `56 + k`.
/// So only the first and the last word of a generation need their lanes moved, and with AVX-512 the
/// whole square stays in eight registers.
///
/// The outer eight rows and columns are the halo, which is clear while the square is stored.
#[derive(Clone, Copy)]
pub(super) struct Square([Line; ROWS / 8]);

impl Square {
    pub(super) const EMPTY: Self = Self([Line::CLEAR; ROWS / 8]);

    /// The cells of row `y`, when words have so many lanes.
    #[inline]
    pub(super) fn row(&self, y: usize, lanes: usize) -> u64 {
        bytemuck::cast_ref::<_, [u64; ROWS]>(&self.0)[place_of_row(y, lanes)]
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

/// What a visit has left in a tile.
pub(super) struct Summary {
    pub(super) live: Bands,
    pub(super) changed: Bands,
    pub(super) population: u32,
}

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
            words[y] = Gates::select(Self::lane(0), above, words[y]);

            let below = Self::row_across(&squares[6..9], BAND + y);
            let last = Self::WORDS - BAND + y;
            words[last] = Gates::select(Self::lane(W::LANES - 1), below, words[last]);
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

    /// All bits of one lane.
    #[inline(always)]
    fn lane(lane: usize) -> W {
        let mut lanes = [0; 8];
        lanes[lane] = u64::MAX;
        W::from_lanes(lanes)
    }

    /// What [`Word::pick_lanes`] needs to give each lane the one that is `step` further round.
    #[inline(always)]
    fn rotation(step: usize) -> W {
        W::from_lanes(std::array::from_fn(|lane| {
            ((lane + step) % W::LANES) as u64
        }))
    }

    /// The bits of a word that are not halo.
    #[inline(always)]
    fn interior(index: usize) -> W {
        let mut lanes = [INTERIOR; 8];
        if index < BAND {
            lanes[0] = 0;
        }
        if index >= Self::WORDS - BAND {
            lanes[W::LANES - 1] = 0;
        }
        W::from_lanes(lanes)
    }

    /// Advances by a generation, which spoils one more ring of the halo.
    #[inline(always)]
    pub(super) fn step<C: Circuit>(&mut self, circuit: C) {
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
            [words[index], words[index + 1]] = circuit.next(Window {
                rows: [above, upper, lower, below],
                cells: [words[index], words[index + 1]],
            });
            (above, upper) = (lower, below);
        }
    }

    /// Adds the live cells to those of `square`.
    #[inline(always)]
    pub(super) fn add_to(&self, square: &mut Square) {
        for (index, word) in square.words_mut::<W>().iter_mut().enumerate() {
            *word = *word | (self.0[index] & Self::interior(index));
        }
    }

    /// Stores the cells in `after`, and compares them with `before`.
    #[inline(always)]
    pub(super) fn store(&self, before: &Square, after: &mut Square) -> Summary {
        let mut live = Bands::default();
        let mut changed = Bands::default();
        let mut population = W::zero();
        let bands_in_lane = Self::WORDS / BAND;
        for band in 0..bands_in_lane {
            let mut any_live = W::zero();
            let mut any_changed = W::zero();
            for index in band * BAND..(band + 1) * BAND {
                let cells = self.0[index] & Self::interior(index);
                after.words_mut::<W>()[index] = cells;
                any_live = any_live | cells;
                any_changed = any_changed | (cells ^ before.words::<W>()[index]);
                population = population.add(cells.count_ones());
            }
            for lane in 0..W::LANES {
                live[lane * bands_in_lane + band] = any_live.to_lanes()[lane];
                changed[lane * bands_in_lane + band] = any_changed.to_lanes()[lane];
            }
        }
        Summary {
            live,
            changed,
            population: population.sum() as u32,
        }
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
