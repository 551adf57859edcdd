//! A tile's row as plain bits, and *spread*, which is halfway to how it lies in the tile.
//!
//! In the tile it is one bit of each byte, in a line of each plane. A spread row has a line for every
//! eight planes, whose byte `i` holds the cells of byte `i` in these. With 3 planes, and the lowest
//! bit on the left:
//!
//! ```text
//! plain     abcdefgh ijkl…
//! spread    abc····· def····· ghi····· …
//! plane 0   ··a····· ··d····· ··g····· …      if the row is bit 2
//! plane 1   ··b····· ··e····· ··h····· …
//! ```
//!
//! With few planes, eight bytes of a spread row come from one 64-bit *field* of the plain row, so
//! each lane of a word deals out its own. With many, each byte has a field to itself.

use bytemuck::{bytes_of, bytes_of_mut, cast_slice, pod_read_unaligned};
use parlife_model::low_bits;
use parlife_simd::{Line, Word};

use super::shape::Shape;

/// Room for a row of a tile as plain bits, from the first column of its halo on. The row takes a
/// word for each plane, and one more word may be read.
pub(crate) struct Row(pub(super) [u64; Shape::MOST_PLANES + 1]);

impl Row {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([0; _])
    }
}

/// A spread row.
pub(super) type Spread = [Line; Shape::MOST_PLANES / 8];

/// The most planes that one line of a spread row holds.
const FEW_PLANES: usize = 8;

#[inline(always)]
pub(super) fn spread<W: Word>(planes: usize, row: &Row) -> Spread {
    let mut spread = [Line::CLEAR; _];
    if planes <= FEW_PLANES {
        let fields: [u64; 8] = std::array::from_fn(|lane| word_at(row, 8 * planes * lane));
        for at in Line::offsets::<W>() {
            spread[0].store(at, deal(planes, W::load(bytes_of(&fields), at)));
        }
    } else {
        let bytes: &[u8] = cast_slice(&row.0);
        let mut fields = [0; Line::BYTES];
        for (index, field) in fields.iter_mut().enumerate() {
            // The limit spares a check of the bounds.
            let start = index * planes.min(Shape::MOST_PLANES);
            let word: u64 = pod_read_unaligned(&bytes[start / 8..][..8]);
            *field = (word >> (start % 8)) as u32;
        }
        for (index, line) in spread.iter_mut().enumerate() {
            for (byte, field) in line.0.iter_mut().zip(fields) {
                *byte = (field >> (8 * index)) as u8;
            }
        }
    }
    spread
}

/// The reverse of [`spread`]. Bits that belong to no plane must be clear.
#[inline(always)]
pub(super) fn gather<W: Word>(planes: usize, spread: &Spread, row: &mut Row) {
    if planes <= FEW_PLANES {
        let mut fields = [0u64; 8];
        for at in Line::offsets::<W>() {
            collect::<W>(planes, spread[0].load(at)).store(bytes_of_mut(&mut fields), at);
        }
        join(fields, 8 * planes, row);
    } else {
        let mut fields = [0u32; Line::BYTES];
        for (index, line) in spread.iter().enumerate() {
            for (field, byte) in fields.iter_mut().zip(line.0) {
                *field |= u32::from(byte) << (8 * index);
            }
        }
        let mut pairs = [0u64; Line::BYTES / 2];
        for (pair, &[first, second]) in pairs.iter_mut().zip(fields.as_chunks().0) {
            *pair = u64::from(first) | (u64::from(second) << planes);
        }
        join(pairs, 2 * planes, row);
    }
}

/// The 64 cells of a row from column `x` on.
#[inline(always)]
fn word_at(row: &Row, x: usize) -> u64 {
    let pair = u128::from(row.0[x / 64]) | (u128::from(row.0[x / 64 + 1]) << 64);
    (pair >> (x % 64)) as u64
}

/// Makes a row of some fields, each of so many `bits`. They fill a whole number of words.
#[inline(always)]
fn join<const FIELDS: usize>(fields: [u64; FIELDS], bits: usize, row: &mut Row) {
    let mut word = 0;
    for (index, field) in fields.into_iter().enumerate() {
        let start = index * bits;
        let shifted = u128::from(field) << (start % 64);
        word |= shifted as u64;
        row.0[start / 64] = word;
        if start % 64 + bits >= 64 {
            word = (shifted >> 64) as u64;
        }
    }
}

/// Deals the low `8 × planes` bits of each lane out to its bytes, by halving three times.
#[inline(always)]
fn deal<W: Word>(planes: usize, mut cells: W) -> W {
    for bytes in [4, 2, 1] {
        let half = W::splat(low_bits_of_each(bytes * planes, bytes * 16));
        let upper = cells.shift_down(bytes * planes) & half;
        cells = (cells & half) | upper.shift_up(bytes * 8);
    }
    cells
}

/// The reverse of [`deal`].
#[inline(always)]
fn collect<W: Word>(planes: usize, mut cells: W) -> W {
    for bytes in [1, 2, 4] {
        let half = W::splat(low_bits_of_each(bytes * planes, bytes * 16));
        let upper = cells.shift_down(bytes * 8) & half;
        cells = (cells & half) | upper.shift_up(bytes * planes);
    }
    cells
}

/// The low `bits` bits of every group of `width` bits.
#[inline(always)]
fn low_bits_of_each(bits: usize, width: usize) -> u64 {
    low_bits(bits as u64) * (u64::MAX / low_bits(width as u64))
}
