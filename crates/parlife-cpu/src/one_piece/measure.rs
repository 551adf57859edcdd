//! Counting and comparing the cells of packed grids.

use std::hash::BuildHasher;

use parlife_model::low_bits;
use parlife_simd::{Task, Word};
use rustc_hash::FxBuildHasher;

use super::packing::{Bands, Packing, State, lanes, words};

/// The side of the squares in which two states are compared.
pub const SQUARE: u64 = 64;

// Functions of a cell in the generation before, in the one before that, and in the present one.
/// Whether it is alive.
pub(super) const ALIVE: i32 = 0xAA;
/// Whether it differs from two generations ago.
pub(super) const ACTIVE: i32 = 0x66;
/// Whether it was born in either of the last two generations. It cannot have been born in both.
pub(super) const BORN: i32 = 0x3A;

/// The cells of three generations, the newest first, for which a function holds, lane by lane.
#[inline(always)]
pub(super) fn count<const FUNCTION: i32, W: Word>(
    bands: Bands<W>,
    planes: usize,
    states: [&[W]; 3],
) -> W {
    let (mut counts, rows) = (W::zero(), bands.rows);
    for plane in 0..planes {
        let first = plane * bands.plane_words() + 1;
        let (now, before, earlier) = (
            &states[0][first..][..rows],
            &states[1][first..][..rows],
            &states[2][first..][..rows],
        );
        for row in 0..rows - 1 {
            counts =
                counts.add(W::table::<FUNCTION>(before[row], earlier[row], now[row]).count_ones());
        }
        let last = W::table::<FUNCTION>(before[rows - 1], earlier[rows - 1], now[rows - 1]);
        counts = counts.add(last.and_not(bands.is_short).count_ones());
    }
    counts
}

/// The total of [`count`].
pub(super) struct Count<'a, const FUNCTION: i32>(pub(super) &'a Packing, pub(super) [&'a State; 3]);

impl<const FUNCTION: i32> Task for Count<'_, FUNCTION> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        let Self(packing, [now, before, earlier]) = self;
        let states = [words(now), words(before), words(earlier)];
        count::<FUNCTION, W>(packing.bands(), packing.columns.planes, states).sum()
    }
}

/// About how many patches two states differ in. It is 0 exactly when they are equal.
pub(super) struct Changes<'a>(pub(super) &'a Packing, pub(super) [&'a State; 2]);

impl Task for Changes<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        const SIDE: usize = SQUARE as usize;

        let Self(packing, [one, other]) = self;
        let (one, other, bands) = (words::<W>(one), words::<W>(other), packing.bands::<W>());
        let planes = packing.columns.planes;
        let bits_across = if packing.layout.slim {
            1
        } else {
            SIDE.div_ceil(planes)
        };
        let mut patches = 0;
        for first_plane in (0..planes).step_by(SIDE) {
            for first_row in (0..bands.rows).step_by(SIDE) {
                let (mut differ, rows) = (W::zero(), SIDE.min(bands.rows - first_row));
                for plane in first_plane..planes.min(first_plane + SIDE) {
                    let first = plane * bands.plane_words() + 1 + first_row;
                    for (&one, &other) in one[first..][..rows].iter().zip(&other[first..][..rows]) {
                        differ = differ | one ^ other;
                    }
                }
                for mut bits in lanes(differ) {
                    while bits != 0 {
                        bits &= !low_bits(u64::from(bits.trailing_zeros()) + bits_across as u64);
                        patches += 1;
                    }
                }
            }
        }
        patches
    }
}

pub(super) struct Fingerprint<'a>(pub(super) &'a State);

impl Task for Fingerprint<'_> {
    type Output = u32;

    /// Fletcher's checksum in each lane, which takes two additions a word.
    #[inline(always)]
    fn run<W: Word>(self) -> u32 {
        let (mut sum, mut sum_of_sums) = (W::zero(), W::zero());
        for &word in words::<W>(self.0) {
            sum = sum.add(word);
            sum_of_sums = sum_of_sums.add(sum);
        }
        FxBuildHasher.hash_one(&lanes(sum_of_sums)[..W::BYTES / 8]) as u32
    }
}
