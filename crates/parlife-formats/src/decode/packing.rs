//! Turning spelled-out cells into bits, many at a time.
//!
//! A program spells every dead cell alike, and every live one: `0,` and `1,`, or `.` and `O`, or
//! the eight bytes of a float. So a reader needs care only for a spelling that it has not met.
//! It teaches that one to [`Spellings`], which from then on finds it by comparing vectors of bytes.
//! Whatever matches neither spelling, such as the end of a line, is left to the reader again.

use std::hint::select_unpredictable;

use parlife_model::low_bits;
use parlife_simd::bytes::places_of;
use wide::u8x32;

/// The bytes to have at hand for [`Spellings::pack`] to be quick.
pub(crate) const LOOKAHEAD: usize = 128;

/// The longest spelling. `numpy.savetxt` takes 25 bytes a cell.
const LONGEST: usize = 32;

/// Bits 0, 2, 4 and so on.
pub(crate) const EVEN_BITS: u64 = 0x5555_5555_5555_5555;

/// Up to 64 cells, and the bytes that they took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packed {
    pub(crate) bits: u64,
    pub(crate) cells: usize,
    pub(crate) bytes: usize,
}

impl Packed {
    /// A single cell.
    pub(crate) fn one(is_live: bool, bytes: usize) -> Self {
        Self {
            bits: is_live.into(),
            cells: 1,
            bytes,
        }
    }
}

/// The bytes of a cell, with any gap after it. An empty spelling matches nothing.
#[derive(Clone, Copy, Default)]
struct Spelling {
    bytes: [u8; LONGEST],
    length: usize,
}

impl Spelling {
    /// A bit for each place in the block where a spelling of one or two bytes starts.
    #[inline]
    fn places(&self, block: &[u8; 64]) -> u64 {
        match self.length {
            0 => 0,
            1 => places_of(self.bytes[0], block),
            _ => places_of(self.bytes[0], block) & (places_of(self.bytes[1], block) >> 1),
        }
    }

    /// Whether `bytes` start with this spelling.
    #[inline]
    fn starts(&self, bytes: [u8; LONGEST]) -> bool {
        let equal = u8x32::from_array(bytes).simd_eq(u8x32::from_array(self.bytes));
        let needed = low_bits(self.length as u64) as u32;
        (self.length > 0) & (equal.to_bitmask() & needed == needed)
    }
}

/// How a file spells its cells, as far as is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spellings {
    dead: Spelling,
    live: Spelling,
}

impl Spellings {
    pub(crate) fn new(dead: &[u8], live: &[u8]) -> Self {
        let mut spellings = Self::default();
        spellings.learn(false, dead);
        spellings.learn(true, live);
        spellings
    }

    /// Replaces one spelling, unless the new one is too long to be of use.
    pub(crate) fn learn(&mut self, is_live: bool, bytes: &[u8]) {
        let spelling = if is_live {
            &mut self.live
        } else {
            &mut self.dead
        };
        if bytes.len() <= LONGEST {
            spelling.bytes[..bytes.len()].copy_from_slice(bytes);
            spelling.length = bytes.len();
        }
    }

    /// Packs leading cells that have a known spelling, up to `most` of 64. It may stop early.
    #[inline]
    pub(crate) fn pack(&self, bytes: &[u8], most: usize) -> Packed {
        let Some(block) = bytes.first_chunk() else {
            return Packed::default();
        };
        match (self.dead.length, self.live.length) {
            (0 | 1, 0 | 1) => self.pack_single_bytes(block, most),
            (0 | 2, 0 | 2) => self.pack_byte_pairs(block, most),
            // With one length, finding a cell does not wait for the cell before it.
            (dead, live) if dead == live => self.pack_one_by_one(bytes, most, |_| live),
            (dead, live) => self.pack_one_by_one(bytes, most, |is_live| {
                select_unpredictable(is_live, live, dead)
            }),
        }
    }

    #[inline]
    fn pack_single_bytes(&self, block: &[u8; 64], most: usize) -> Packed {
        let live = self.live.places(block);
        let known = live | self.dead.places(block);
        let cells = most.min(known.trailing_ones() as usize);
        Packed {
            bits: live & low_bits(cells as u64),
            cells,
            bytes: cells,
        }
    }

    #[inline]
    fn pack_byte_pairs(&self, block: &[u8; 64], most: usize) -> Packed {
        let live = self.live.places(block);
        let known = live | self.dead.places(block);
        let cells = most.min((known | !EVEN_BITS).trailing_ones() as usize / 2);
        Packed {
            bits: even_bits(live) & low_bits(cells as u64),
            cells,
            bytes: 2 * cells,
        }
    }

    fn pack_one_by_one(
        &self,
        bytes: &[u8],
        most: usize,
        length_of: impl Fn(bool) -> usize,
    ) -> Packed {
        let mut packed = Packed::default();
        while packed.cells < most
            && let Some(&next) = bytes[packed.bytes..].first_chunk()
        {
            // Which of the two comes next is a coin toss, so no branch depends on it.
            let is_live = self.live.starts(next);
            if u8::from(is_live) + u8::from(self.dead.starts(next)) != 1 {
                break;
            }
            packed.bits |= u64::from(is_live) << packed.cells;
            packed.cells += 1;
            packed.bytes += length_of(is_live);
        }
        packed
    }
}

/// Moves bit `2i` to place `i`.
#[inline]
fn even_bits(word: u64) -> u64 {
    let mut word = word & EVEN_BITS;
    word = (word | word >> 1) & 0x3333_3333_3333_3333;
    word = (word | word >> 2) & 0x0F0F_0F0F_0F0F_0F0F;
    word = (word | word >> 4) & 0x00FF_00FF_00FF_00FF;
    word = (word | word >> 8) & 0x0000_FFFF_0000_FFFF;
    (word | word >> 16) & 0xFFFF_FFFF
}
