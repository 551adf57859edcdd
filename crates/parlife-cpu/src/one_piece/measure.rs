//! Counting and comparing the cells of packed grids.

use std::hash::BuildHasher;

use parlife_model::low_bits;
use parlife_simd::{Line, Task, Word};
use rustc_hash::FxBuildHasher;

use super::bands::Bands;
use super::packing::{Packing, State};

/// The side of the squares in which two states are compared.
pub const SQUARE: u64 = 64;

// Truth tables for a cell one generation ago, two generations ago, and now.
/// Whether it is alive.
pub(super) const ALIVE: i32 = 0xAA;
/// Whether it differs from two generations ago.
pub(super) const ACTIVE: i32 = 0x66;
/// Whether it was born in either of the last two generations. It cannot have been born in both.
pub(super) const BORN: i32 = 0x3A;

/// The cells of three generations, the newest first, for which a truth table holds, lane by lane.
#[inline(always)]
pub(super) fn count<const TABLE: i32, W: Word>(
    bands: Bands<W>,
    planes: usize,
    [now, one_back, two_back]: [&[W]; 3],
) -> W {
    let last = bands.rows - 1;
    let mut counts = W::zero();
    for plane in 0..planes {
        let now = bands.rows_of(now, plane);
        let one_back = bands.rows_of(one_back, plane);
        let two_back = bands.rows_of(two_back, plane);
        for row in 0..last {
            let cells = W::table::<TABLE>(one_back[row], two_back[row], now[row]);
            counts = counts.add(cells.count_ones());
        }
        let cells = W::table::<TABLE>(one_back[last], two_back[last], now[last]);
        counts = counts.add(bands.without_repeats(last, cells).count_ones());
    }
    counts
}

/// The total of [`count`].
pub(super) struct Count<'a, const TABLE: i32> {
    pub(super) packing: &'a Packing,
    pub(super) states: [&'a State; 3],
}

impl<const TABLE: i32> Task for Count<'_, TABLE> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        let Self { packing, states } = self;
        let states = states.map(|state| Line::as_words(state));
        count::<TABLE, W>(packing.bands.load(), packing.columns.planes, states).sum()
    }
}

/// About how many squares two states differ in. It is 0 exactly when they are equal.
pub(super) struct ChangedSquares<'a> {
    pub(super) packing: &'a Packing,
    pub(super) states: [&'a State; 2],
}

impl Task for ChangedSquares<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        const SIDE: usize = SQUARE as usize;

        let [one, other] = self.states.map(|state| Line::as_words::<W>(state));
        let bands = self.packing.bands.load::<W>();
        let planes = self.packing.columns.planes;
        let bits_a_square = if bands.slim { 1 } else { SIDE.div_ceil(planes) };
        let mut squares = 0;
        for first_plane in (0..planes).step_by(SIDE) {
            for first_row in (0..bands.rows).step_by(SIDE) {
                let rows = first_row..bands.rows.min(first_row + SIDE);
                let mut differing = W::zero();
                for plane in first_plane..planes.min(first_plane + SIDE) {
                    let ones = &bands.rows_of(one, plane)[rows.clone()];
                    let others = &bands.rows_of(other, plane)[rows.clone()];
                    for (&one, &other) in ones.iter().zip(others) {
                        differing = differing | (one ^ other);
                    }
                }
                for bits in differing.to_lanes() {
                    squares += runs_to_cover(bits, bits_a_square as u64);
                }
            }
        }
        squares
    }
}

/// The fewest runs of `length` bits that cover all set bits.
#[inline(always)]
fn runs_to_cover(mut bits: u64, length: u64) -> u64 {
    let mut runs = 0;
    while bits != 0 {
        bits &= !low_bits(u64::from(bits.trailing_zeros()) + length);
        runs += 1;
    }
    runs
}

/// A number that is the same for equal states, and seldom for others.
pub(super) struct Fingerprint<'a>(pub(super) &'a State);

impl Task for Fingerprint<'_> {
    type Output = u32;

    /// Fletcher's checksum in each lane, which takes two additions a word.
    #[inline(always)]
    fn run<W: Word>(self) -> u32 {
        let mut sum = W::zero();
        let mut sum_of_sums = W::zero();
        for &word in Line::as_words::<W>(self.0) {
            sum = sum.add(word);
            sum_of_sums = sum_of_sums.add(sum);
        }
        FxBuildHasher.hash_one(&sum_of_sums.to_lanes()[..W::LANES]) as u32
    }
}
