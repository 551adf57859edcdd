//! Writing PTX, NVIDIA's portable assembly language, as Rust expressions.
//!
//! A [`Value`] is the name of a register, and an operator on values appends an instruction to
//! their [`Code`] and names its result. So a Rust function that seems to compute leaves behind a
//! kernel that does, with Rust's own loops unrolled. Nothing is optimised here: the driver folds
//! the constants, drops what is unused and allocates the registers.
//!
//! All numbers are unsigned and wrap. The only branch is [`Code::repeat`], which a warp takes as
//! one; a thread stays out of memory that is not its own by a guard on the access.

use std::cell::{Cell, RefCell};
use std::{array, fmt, ops};

use parlife_core::circuit::Gates;

use crate::driver::{BLOCK, ENTRY, WARP};

/// The compute capability that brought `lop3`.
pub(crate) const OLDEST_ARCHITECTURE: i32 = 5;

/// A kernel that is being written. It displays as a whole module.
#[derive(Default)]
pub(crate) struct Code {
    lines: RefCell<Vec<String>>,
    parameters: Cell<usize>,
}

/// A register of so many bits, in each thread.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a, const BITS: u32> {
    code: &'a Code,
    /// The number of the line that computes it.
    name: usize,
}

pub(crate) type Flag<'a> = Value<'a, 1>;
pub(crate) type Word<'a> = Value<'a, 32>;
pub(crate) type Long<'a> = Value<'a, 64>;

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
        code.compute(format!("mov.b{BITS}"), format!("{:#x}", self & u64::MAX >> (64 - BITS)))
    }
}

impl Code {
    fn emit(&self, line: String) {
        self.lines.borrow_mut().push(line);
    }

    fn name(&self) -> usize {
        self.lines.borrow().len()
    }

    fn compute<const BITS: u32>(&self, opcode: impl fmt::Display, operands: String) -> Value<'_, BITS> {
        let result = Value { code: self, name: self.name() };
        self.emit(format!("{opcode} {result}, {operands};"));
        result
    }

    pub(crate) fn constant<const BITS: u32>(&self, number: u64) -> Value<'_, BITS> {
        number.value(self)
    }

    /// Declares and reads the kernel's next parameters.
    pub(crate) fn parameters<const N: usize>(&self) -> [Long<'_>; N] {
        let first = self.parameters.replace(self.parameters.get() + N);
        array::from_fn(|index| self.compute("ld.param.u64", format!("[parameter{}]", first + index)))
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.parameters.get()
    }

    /// This thread's number in the launch.
    pub(crate) fn thread(&self) -> Word<'_> {
        self.special("%ctaid.x") * BLOCK + self.special("%tid.x")
    }

    /// This thread's number in its warp.
    pub(crate) fn lane(&self) -> Word<'_> {
        self.special("%tid.x") & (WARP - 1)
    }

    fn special(&self, register: &str) -> Word<'_> {
        self.compute("mov.b32", register.into())
    }

    /// Runs `body`, and again for as long as it gives true. All lanes of a warp must agree on that.
    pub(crate) fn repeat<'a>(&'a self, body: impl FnOnce() -> Flag<'a>) {
        let label = self.name();
        self.emit(format!("again{label}:"));
        let again = body();
        self.emit(format!("@{again} bra.uni again{label};"));
    }

    /// Deals the numbers below `count` to the threads. Those left without one run `body` with a false guard.
    pub(crate) fn for_each<'a>(&'a self, count: Long<'a>, body: impl FnOnce(Long<'a>, Flag<'a>)) {
        let (thread, threads) = (self.thread().widen(), (self.special("%nctaid.x") * BLOCK).widen());
        let done = self.constant::<64>(0);
        self.repeat(|| {
            let index = done + thread;
            body(index, index.below(count));
            done.set(done + threads);
            done.below(count)
        });
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, ".version 6.0\n.target sm_{OLDEST_ARCHITECTURE}0\n.address_size 64")?;
        let parameters: Vec<_> =
            (0..self.parameters.get()).map(|n| format!(".param .u64 parameter{n}")).collect();
        writeln!(f, ".visible .entry {ENTRY}({})", parameters.join(", "))?;
        // Asking for one block a multiprocessor lets a thread have all the registers that it can use.
        writeln!(f, ".maxntid {BLOCK}, 1, 1\n.minnctapersm 1\n{{")?;
        writeln!(f, ".reg .pred %p<{0}>;\n.reg .b32 %w<{0}>;\n.reg .b64 %l<{0}>;", self.name())?;
        writeln!(f, "{}\nret;\n}}", self.lines.borrow().join("\n"))
    }
}

impl<const BITS: u32> fmt::Display for Value<'_, BITS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match BITS {
            1 => 'p',
            32 => 'w',
            _ => 'l',
        };
        write!(f, "%{kind}{}", self.name)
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

/// How the values of many threads become one. Each leaves a counter as it is if the values are 0.
#[derive(Clone, Copy)]
pub(crate) enum Reduction {
    Sum,
    Max,
}

impl<'a, const BITS: u32> Value<'a, BITS> {
    fn combine<const RESULT: u32>(self, opcode: &str, other: impl fmt::Display) -> Value<'a, RESULT> {
        self.code.compute(format!("{opcode}{BITS}"), format!("{self}, {other}"))
    }

    /// Overwrites the register, to carry a value round a loop. Every copy of `self` sees the change.
    pub(crate) fn set(self, value: Self) {
        self.code.emit(format!("mov.b{BITS} {self}, {value};"));
    }

    /// Like [`Value::set`], but back at the point where `value` was computed. Placed there, the
    /// assembler merges the two registers; further on, it keeps both, and then runs out of them.
    pub(crate) fn set_at_source(self, value: Self) {
        self.code.lines.borrow_mut()[value.name] += &format!("\nmov.b{BITS} {self}, {value};");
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
}

impl<'a> Word<'a> {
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
        self.combine("shf.r.wrap.b", format!("{high}, {}", shift.value(self.code)))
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

    /// The four words at this address, or zeros if the guard is false.
    pub(crate) fn load(self, guard: Flag<'a>) -> [Word<'a>; 4] {
        let words @ [a, b, c, d] = array::from_fn(|_| self.code.constant(0));
        self.code.emit(format!("@{guard} ld.global.v4.u32 {{{a}, {b}, {c}, {d}}}, [{self}];"));
        words
    }

    /// The word at this address, or 0 if the guard is false.
    pub(crate) fn load_word(self, guard: Flag<'a>) -> Word<'a> {
        let word = self.code.constant(0);
        self.code.emit(format!("@{guard} ld.global.u32 {word}, [{self}];"));
        word
    }

    pub(crate) fn prefetch(self, guard: Flag<'a>) {
        self.code.emit(format!("@{guard} prefetch.global.L2 [{self}];"));
    }

    pub(crate) fn store(self, guard: Flag<'a>, [a, b, c, d]: [Word<'a>; 4]) {
        self.code.emit(format!("@{guard} st.global.v4.u32 [{self}], {{{a}, {b}, {c}, {d}}};"));
    }

    /// Stores the low 16 bits of a word.
    pub(crate) fn store_half(self, guard: Flag<'a>, word: Word<'a>) {
        self.code.emit(format!("@{guard} st.global.u16 [{self}], {word};"));
    }

    /// Sets bits of the word at this address, atomically.
    pub(crate) fn set_bits(self, guard: Flag<'a>, bits: Word<'a>) {
        self.code.emit(format!("@{guard} red.global.or.b32 [{self}], {bits};"));
    }

    /// Combines every thread's `value` into the 64-bit counter at this address, with one atomic operation a warp.
    pub(crate) fn reduce(self, reduction: Reduction, mut value: Self) {
        let operation = match reduction {
            Reduction::Sum => "add.u",
            Reduction::Max => "max.u",
        };
        for step in (0..WARP.ilog2()).rev() {
            let [low, high] = value.halves().map(|half| half.in_later_lane(1 << step));
            value = value.combine(operation, low.join(high));
        }
        let first = self.code.lane().equals(0);
        self.code.emit(format!("@{first} red.global.{operation}64 [{self}], {value};"));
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

    fn table<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        a.combine("lop3.b", format!("{b}, {c}, {TABLE:#x}"))
    }
}
