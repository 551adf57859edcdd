//! What an algorithm asks of an instruction set.

use crate::gates::Gates;

/// A vector register, seen as bits, as bytes or as 64-bit lanes.
///
/// # Safety
///
/// Every bit pattern must be a valid value, with no padding, and the size must divide 64 bytes.
pub unsafe trait Word: Gates {
    /// The size in bytes.
    const BYTES: usize = size_of::<Self>();

    /// The number of 64-bit lanes: 2, 4 or 8.
    const LANES: usize = Self::BYTES / 8;

    /// Whether [`Word::count_ones`] is one instruction.
    const COUNTS_ONES: bool = false;

    /// Runs `task` in a function of its own, compiled for this instruction set.
    fn call<T: Task>(task: T) -> T::Output;

    /// The same value in every lane.
    fn splat(lane: u64) -> Self;

    /// Shifts each lane towards its high end.
    fn shift_up(self, bits: usize) -> Self;

    /// Shifts each lane towards its low end.
    fn shift_down(self, bits: usize) -> Self;

    /// For each lane of `picks`, the lane of `self` with that number, which must exist.
    fn pick_lanes(self, picks: Self) -> Self;

    /// Adds lane to lane.
    fn add(self, other: Self) -> Self;

    /// The number of set bits in each lane.
    fn count_ones(self) -> Self;

    /// Whether any bit is set.
    fn any(self) -> bool;

    /// Asks for the cache line at `address` to be brought near. The address need not be valid.
    #[inline(always)]
    fn prefetch(_address: *const u8) {}

    /// No bit set.
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    /// The same value in every byte.
    #[inline(always)]
    fn splat_byte(byte: u8) -> Self {
        Self::splat(u64::from_ne_bytes([byte; 8]))
    }

    /// The word at `offset` in `bytes`.
    #[inline(always)]
    fn load(bytes: &[u8], offset: usize) -> Self {
        // SAFETY: slicing checks the bounds, and any bytes make a valid word.
        unsafe {
            bytes[offset..offset + Self::BYTES]
                .as_ptr()
                .cast::<Self>()
                .read_unaligned()
        }
    }

    /// Puts the word at `offset` in `bytes`.
    #[inline(always)]
    fn store(self, bytes: &mut [u8], offset: usize) {
        // SAFETY: slicing checks the bounds, and a word has no padding.
        unsafe {
            bytes[offset..offset + Self::BYTES]
                .as_mut_ptr()
                .cast::<Self>()
                .write_unaligned(self)
        }
    }

    /// The word of the first [`Word::LANES`] of these.
    #[inline(always)]
    fn from_lanes(lanes: [u64; 8]) -> Self {
        Self::load(bytemuck::bytes_of(&lanes), 0)
    }

    /// The lanes, and then clear ones.
    #[inline(always)]
    fn to_lanes(self) -> [u64; 8] {
        let mut lanes = [0; 8];
        self.store(bytemuck::bytes_of_mut(&mut lanes), 0);
        lanes
    }

    /// The sum of the lanes.
    #[inline(always)]
    fn sum(self) -> u64 {
        self.to_lanes().iter().sum()
    }
}

/// Work that is written once and compiled for each instruction set.
///
/// Only code inlined into [`Word::call`] gets that set's instructions. So `run` and all that it
/// does with words is `#[inline(always)]`, and never inside a closure.
pub trait Task {
    /// The result.
    type Output;

    /// Does the work on words of type `W`.
    fn run<W: Word>(self) -> Self::Output;
}
