//! The logic that circuits are made of.

use std::ops::{BitAnd, BitOr, BitXor};

/// Logic on many independent bits. A rule's circuit needs nothing else.
pub trait Gates:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// Whether [`Gates::table`] is one instruction. The cheapest circuit depends on it.
    const TERNARY: bool = false;

    /// Whether a [`Program`](crate::Program) can be compiled for this type.
    const HAS_MACHINE_CODE: bool = false;

    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;

    /// `!self`.
    fn not(self) -> Self;

    /// The function of three inputs whose value is bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn table<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self::look_up(TABLE as u8, a, b, c)
    }

    /// As [`Gates::table`], for a table that is known only at run time.
    #[inline(always)]
    fn look_up(table: u8, a: Self, b: Self, c: Self) -> Self {
        let if_set = Self::function(table >> 4, b, c);
        let if_clear = Self::function(table, b, c);
        Self::select(a, if_set, if_clear)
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
        (set & choice) | clear.and_not(choice)
    }

    /// Calls a program's machine code. A type that has [any](Gates::HAS_MACHINE_CODE) defines this.
    ///
    /// # Safety
    ///
    /// `code` must have been compiled for words of this size, and for so many inputs.
    #[doc(hidden)]
    unsafe fn call_machine_code<const N: usize>(_code: *const u8, _inputs: [Self; N]) -> [Self; 2] {
        unreachable!("this type has no machine code")
    }
}

/// Implements `&`, `|` and `^` for a type, given how to combine two values with an operator.
#[macro_export]
macro_rules! bit_operators {
    (impl[$($generics:tt)*] $type:ty, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr) => {
        $crate::bit_operators!(@one [$($generics)*] $type, BitAnd::bitand, $a, $b, $and);
        $crate::bit_operators!(@one [$($generics)*] $type, BitOr::bitor, $a, $b, $or);
        $crate::bit_operators!(@one [$($generics)*] $type, BitXor::bitxor, $a, $b, $xor);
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
