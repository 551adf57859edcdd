//! What the kernel asks of an instruction set.

use std::ops::{BitAnd, BitOr, BitXor};

/// Logic on many independent bits. A rule's circuit needs nothing else.
pub(crate) trait Gates:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// Whether [`Gates::table`] is one instruction. The cheapest circuit depends on it.
    const TERNARY: bool = false;

    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;

    /// `!self`.
    fn not(self) -> Self;

    /// The function of three inputs whose value is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn table<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let (high, low) = (Self::function((TABLE >> 4) as u8, b, c), Self::function(TABLE as u8, b, c));
        Self::select(a, high, low)
    }

    /// The function of two inputs whose value is bit `2a + b` of `table`.
    #[inline(always)]
    fn function(table: u8, a: Self, b: Self) -> Self {
        match table & 15 {
            0b0000 => a.and_not(a),
            0b0001 => (a | b).not(),
            0b0010 => b.and_not(a),
            0b0011 => a.not(),
            0b0100 => a.and_not(b),
            0b0101 => b.not(),
            0b0110 => a ^ b,
            0b0111 => (a & b).not(),
            0b1000 => a & b,
            0b1001 => (a ^ b).not(),
            0b1010 => b,
            0b1011 => a.and_not(b).not(),
            0b1100 => a,
            0b1101 => b.and_not(a).not(),
            0b1110 => a | b,
            _ => a.and_not(a).not(),
        }
    }

    /// `set` where `choice` is 1 and `clear` elsewhere.
    #[inline(always)]
    fn select(choice: Self, set: Self, clear: Self) -> Self {
        set & choice | clear.and_not(choice)
    }
}

/// A vector register, seen as bits, as bytes or as 64-bit lanes.
///
/// # Safety
///
/// Every bit pattern must be a valid value, with no padding, and the size must divide 64 bytes.
pub(crate) unsafe trait Word: Gates {
    /// The size in bytes.
    const BYTES: usize = size_of::<Self>();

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
        unsafe { bytes[offset..offset + Self::BYTES].as_ptr().cast::<Self>().read_unaligned() }
    }

    /// Puts the word at `offset` in `bytes`.
    #[inline(always)]
    fn store(self, bytes: &mut [u8], offset: usize) {
        // SAFETY: slicing checks the bounds, and a word has no padding.
        unsafe { bytes[offset..offset + Self::BYTES].as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// The sum of the lanes.
    #[inline(always)]
    fn sum(self) -> u64 {
        let mut lanes = [0u64; 8];
        self.store(bytemuck::bytes_of_mut(&mut lanes), 0);
        lanes.iter().sum()
    }
}

/// Work that is written once and compiled for each instruction set.
///
/// Only code inlined into [`Word::call`] gets that set's instructions. So `run` and all that it
/// does with words is `#[inline(always)]`, and never inside a closure.
pub(crate) trait Task {
    /// The result.
    type Output;

    /// Does the work on words of type `W`.
    fn run<W: Word>(self) -> Self::Output;
}

/// Implements `&`, `|` and `^` for a type, given how to combine two values with an operator.
macro_rules! bit_operators {
    (impl[$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr) => {
        bit_operators!(@one [$($generics)*] $type, BitAnd::bitand, $a, $b, $and);
        bit_operators!(@one [$($generics)*] $type, BitOr::bitor, $a, $b, $or);
        bit_operators!(@one [$($generics)*] $type, BitXor::bitxor, $a, $b, $xor);
    };
    (@one [$($generics:tt)*] $type:ty, $trait:ident::$method:ident, $a:ident, $b:ident, $value:expr) => {
        impl<$($generics)*> std::ops::$trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $value
            }
        }
    };
}
pub(crate) use bit_operators;
