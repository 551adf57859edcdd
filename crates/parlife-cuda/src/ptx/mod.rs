//! Writing PTX, NVIDIA's portable assembly language, as Rust expressions.
//!
//! A value is the name of a register, and an operator on values appends an instruction to
//! their [`Code`] and names its result. So a Rust function that seems to compute leaves behind a
//! kernel that does, with Rust's own loops unrolled. Nothing is optimised here: the driver folds
//! the constants, drops what is unused and allocates the registers.
//!
//! All numbers are unsigned and wrap. A warp takes each branch as one, and a thread stays out of
//! memory that is not its own by a guard on the access.

mod memory;
mod value;

use std::cell::{Cell, RefCell};
use std::{array, fmt};

pub(crate) use self::memory::Reduction;
pub(crate) use self::value::{Flag, Long, Word};
use self::value::{Operand, Value};
use crate::driver::{BLOCK, ENTRY, WARP};

/// The compute capability that brought `lop3`.
pub(crate) const OLDEST_ARCHITECTURE: i32 = 5;

/// A kernel that is being written. It displays as a whole module.
#[derive(Default)]
pub(crate) struct Code {
    lines: RefCell<Vec<String>>,
    parameters: Cell<usize>,
    shared_bytes: Cell<u64>,
    favours_occupancy: Cell<bool>,
}

impl Code {
    fn emit(&self, line: String) {
        self.lines.borrow_mut().push(line);
    }

    fn name(&self) -> usize {
        self.lines.borrow().len()
    }

    fn compute<const BITS: u32>(
        &self,
        opcode: impl fmt::Display,
        operands: String,
    ) -> Value<'_, BITS> {
        let result = Value {
            code: self,
            name: self.name(),
        };
        self.emit(format!("{opcode} {result}, {operands};"));
        result
    }

    pub(crate) fn constant<const BITS: u32>(&self, number: u64) -> Value<'_, BITS> {
        number.value(self)
    }

    /// Declares and reads the kernel's next parameters.
    pub(crate) fn parameters<const N: usize>(&self) -> [Long<'_>; N] {
        let first = self.parameters.replace(self.parameters.get() + N);
        array::from_fn(|index| {
            self.compute("ld.param.u64", format!("[parameter{}]", first + index))
        })
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.parameters.get()
    }

    /// Declares the memory that a block's threads share, and gives its address.
    pub(crate) fn shared_memory(&self, bytes: u64) -> Word<'_> {
        self.shared_bytes.set(bytes);
        self.special("shared")
    }

    /// Lets the assembler give a thread fewer registers than it could use, to make room for more blocks.
    pub(crate) fn favour_occupancy(&self) {
        self.favours_occupancy.set(true);
    }

    /// This block's number in the launch.
    pub(crate) fn block(&self) -> Word<'_> {
        self.special("%ctaid.x")
    }

    /// This thread's number in its block.
    pub(crate) fn thread(&self) -> Word<'_> {
        self.special("%tid.x")
    }

    /// This thread's number in its warp.
    pub(crate) fn lane(&self) -> Word<'_> {
        self.thread() & (WARP - 1)
    }

    fn special(&self, register: &str) -> Word<'_> {
        self.compute("mov.b32", register.into())
    }

    /// Waits for all threads of the block, and for what they have stored.
    pub(crate) fn barrier(&self) {
        self.emit("bar.sync 0;".into());
    }

    /// Runs `body` if `flag` holds. All lanes of a warp must agree on that.
    pub(crate) fn when(&self, flag: Flag<'_>, body: impl FnOnce()) {
        let label = self.name();
        self.emit(format!("@!{flag} bra.uni after{label};"));
        body();
        self.emit(format!("after{label}:"));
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
        let thread = (self.block() * BLOCK + self.thread()).widen();
        let threads = (self.special("%nctaid.x") * BLOCK).widen();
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
        writeln!(
            f,
            ".version 6.0\n.target sm_{OLDEST_ARCHITECTURE}0\n.address_size 64"
        )?;
        let parameters: Vec<_> = (0..self.parameters.get())
            .map(|n| format!(".param .u64 parameter{n}"))
            .collect();
        writeln!(f, ".visible .entry {ENTRY}({})", parameters.join(", "))?;
        writeln!(f, ".maxntid {BLOCK}, 1, 1")?;
        if !self.favours_occupancy.get() {
            writeln!(f, ".minnctapersm 1")?;
        }
        writeln!(f, "{{")?;
        if let bytes @ 1.. = self.shared_bytes.get() {
            writeln!(f, ".shared .align 16 .b8 shared[{bytes}];")?;
        }
        writeln!(
            f,
            ".reg .pred %p<{0}>;\n.reg .b32 %w<{0}>;\n.reg .b64 %l<{0}>;",
            self.name()
        )?;
        writeln!(f, "{}\nret;\n}}", self.lines.borrow().join("\n"))
    }
}
