//! Registers, and the instructions that compute one from others.

use std::{fmt, ops};

use parlife_model::low_bits;
use parlife_simd::Gates;

use super::code::Code;

/// A register of so many bits, in each thread.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a, const BITS: u32> {
    pub(super) code: &'a Code,
    /// The number of the line that computes it.
    line: usize,
}

pub(crate) type Flag<'a> = Value<'a, 1>;
pub(crate) type Word<'a> = Value<'a, 32>;
pub(crate) type Long<'a> = Value<'a, 64>;

impl Code {
    /// Appends an instruction, and gives the new register that has its result.
    pub(super) fn compute<const BITS: u32>(
        &self,
        opcode: impl fmt::Display,
        operands: String,
    ) -> Value<'_, BITS> {
        let result = Value {
            code: self,
            line: self.next_line(),
        };
        self.emit(format!("{opcode} {result}, {operands};"));
        result
    }

    /// A new register with a number in it, which is cut to the register's width.
    pub(crate) fn constant<const BITS: u32>(&self, number: u64) -> Value<'_, BITS> {
        let number = number & low_bits(BITS.into());
        self.compute(format!("mov.b{BITS}"), format!("{number:#x}"))
    }
}

/// A value, or a constant that can stand for one.
pub(crate) trait Operand<'a, const BITS: u32> {
    fn value(self, code: &'a Code) -> Value<'a, BITS>;
}

impl<'a, const BITS: u32> Operand<'a, BITS> for Value<'a, BITS> {
    fn value(self, _: &'a Code) -> Self {
        self
    }
}

impl<'a, const BITS: u32> Operand<'a, BITS> for u64 {
    fn value(self, code: &'a Code) -> Value<'a, BITS> {
        code.constant(self)
    }
}

impl<const BITS: u32> fmt::Display for Value<'_, BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match BITS {
            1 => 'p',
            32 => 'w',
            _ => 'l',
        };
        write!(f, "%{kind}{}", self.line)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident($right:tt) = $opcode:literal;)*) => {$(
        impl<'a, const BITS: u32, T: Operand<'a, $right>> ops::$trait<T> for Value<'a, BITS> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine($opcode, other.value(self.code))
            }
        }
    )*};
}

// A shift by the whole width or more gives 0.
operators! {
    Add::add(BITS) = "add.u";
    Sub::sub(BITS) = "sub.u";
    Mul::mul(BITS) = "mul.lo.u";
    Div::div(BITS) = "div.u";
    BitAnd::bitand(BITS) = "and.b";
    BitOr::bitor(BITS) = "or.b";
    BitXor::bitxor(BITS) = "xor.b";
    Shl::shl(32) = "shl.b";
    Shr::shr(32) = "shr.u";
}

impl<const BITS: u32> ops::Not for Value<'_, BITS> {
    type Output = Self;

    fn not(self) -> Self {
        self.code.compute(format!("not.b{BITS}"), self.to_string())
    }
}

impl<'a, const BITS: u32> Value<'a, BITS> {
    pub(super) fn combine<const RESULT: u32>(
        self,
        opcode: &str,
        other: impl fmt::Display,
    ) -> Value<'a, RESULT> {
        self.code
            .compute(format!("{opcode}{BITS}"), format!("{self}, {other}"))
    }

    /// Overwrites the register, to carry a value round a loop. Every copy of `self` sees the change.
    pub(crate) fn set(self, value: Self) {
        self.code.emit(format!("mov.b{BITS} {self}, {value};"));
    }

    /// Like [`Value::set`], but back at the point where `value` was computed. Placed there, the
    /// assembler merges the two registers; further on, it keeps both, and then runs out of them.
    pub(crate) fn set_at_source(self, value: Self) {
        let instruction = format!("mov.b{BITS} {self}, {value};");
        self.code.emit_after(value.line, instruction);
    }

    /// The present value, in a register that a later [`Value::set`] leaves alone.
    pub(crate) fn snapshot(self) -> Self {
        self.code.compute(format!("mov.b{BITS}"), self.to_string())
    }

    pub(crate) fn below(self, other: impl Operand<'a, BITS>) -> Flag<'a> {
        self.combine("setp.lo.u", other.value(self.code))
    }

    pub(crate) fn equals(self, other: impl Operand<'a, BITS>) -> Flag<'a> {
        self.combine("setp.eq.u", other.value(self.code))
    }

    pub(crate) fn differs(self, other: impl Operand<'a, BITS>) -> Flag<'a> {
        self.combine("setp.ne.u", other.value(self.code))
    }

    pub(crate) fn min(self, other: impl Operand<'a, BITS>) -> Self {
        self.combine("min.u", other.value(self.code))
    }

    pub(crate) fn max(self, other: impl Operand<'a, BITS>) -> Self {
        self.combine("max.u", other.value(self.code))
    }

    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        self.max(other) - other
    }

    pub(crate) fn count_ones(self) -> Word<'a> {
        self.code.compute(format!("popc.b{BITS}"), self.to_string())
    }

    /// The value where `flag` holds, and 0 elsewhere.
    pub(crate) fn only_if(self, flag: Flag<'a>) -> Self {
        self.combine("selp.b", format!("0, {flag}"))
    }
}

impl Flag<'_> {
    pub(crate) fn and(self, other: Self) -> Self {
        self.code.compute("and.pred", format!("{self}, {other}"))
    }

    pub(crate) fn in_any_lane(self) -> Self {
        self.code
            .compute("vote.sync.any.pred", format!("{self}, 0xffffffff"))
    }
}

impl<'a> Word<'a> {
    pub(crate) fn reverse_bits(self) -> Self {
        self.code.compute("brev.b32", self.to_string())
    }

    pub(crate) fn widen(self) -> Long<'a> {
        self.code.compute("cvt.u64.u32", self.to_string())
    }

    pub(crate) fn widening_mul(self, other: Self) -> Long<'a> {
        self.combine("mul.wide.u", other)
    }

    /// The 64 bits with `self` as their low half.
    pub(crate) fn join(self, high: Self) -> Long<'a> {
        self.widen() | high.widen() << 32
    }

    /// The 32 bits from bit `shift mod 32` on of `self.join(high)`.
    pub(crate) fn funnel(self, high: Self, shift: impl Operand<'a, 32>) -> Self {
        self.combine(
            "shf.r.wrap.b",
            format!("{high}, {}", shift.value(self.code)),
        )
    }

    /// The value in the lane before. The first lane gets its own.
    pub(crate) fn in_previous_lane(self) -> Self {
        self.combine("shfl.sync.up.b", "1, 0, 0xffffffff")
    }

    /// The value so many lanes on. Where there is no such lane, a lane gets its own.
    pub(crate) fn in_later_lane(self, distance: u64) -> Self {
        self.combine("shfl.sync.down.b", format!("{distance}, 31, 0xffffffff"))
    }
}

impl<'a> Long<'a> {
    pub(crate) fn low(self) -> Word<'a> {
        self.code.compute("cvt.u32.u64", self.to_string())
    }

    pub(crate) fn halves(self) -> [Word<'a>; 2] {
        [self.low(), (self >> 32).low()]
    }

    /// The high half of the 128-bit product.
    pub(crate) fn mul_high(self, other: Self) -> Self {
        self.combine("mul.hi.u", other)
    }

    pub(crate) fn leading_zeros(self) -> Word<'a> {
        self.code.compute("clz.b64", self.to_string())
    }
}

impl Gates for Word<'_> {
    const TERNARY: bool = true;

    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    fn not(self) -> Self {
        !self
    }

    fn look_up(table: u8, a: Self, b: Self, c: Self) -> Self {
        a.combine("lop3.b", format!("{b}, {c}, {table:#x}"))
    }
}
