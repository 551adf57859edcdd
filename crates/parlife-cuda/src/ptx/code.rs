//! The text of a kernel.

use std::cell::{Cell, RefCell};
use std::fmt;

use super::target::{ENTRY, OLDEST_ARCHITECTURE, THREADS_PER_BLOCK};

/// A kernel that is being written. It displays as a whole module.
///
/// Every value in the kernel holds a reference to it and appends to it, which is why it changes
/// through `&self`. A register or a label is named after the line that introduces it, so all names
/// differ.
#[derive(Default)]
pub(crate) struct Code {
    lines: RefCell<Vec<String>>,
    parameters: Cell<usize>,
    shared_bytes: Cell<u64>,
    favours_occupancy: Cell<bool>,
}

impl Code {
    pub(super) fn emit(&self, instruction: String) {
        self.lines.borrow_mut().push(instruction);
    }

    /// Puts an instruction right after an earlier line, with no change to any line's number.
    pub(super) fn emit_after(&self, line: usize, instruction: String) {
        self.lines.borrow_mut()[line] += &format!("\n{instruction}");
    }

    /// The number of the line that is emitted next.
    pub(super) fn next_line(&self) -> usize {
        self.lines.borrow().len()
    }

    /// Declares so many more parameters, and gives the number of the first.
    pub(super) fn declare_parameters(&self, count: usize) -> usize {
        self.parameters.replace(self.parameters.get() + count)
    }

    pub(crate) fn parameter_count(&self) -> usize {
        self.parameters.get()
    }

    pub(super) fn declare_shared_memory(&self, bytes: u64) {
        self.shared_bytes.set(bytes);
    }

    /// Lets the assembler give a thread fewer registers than it could use, to make room for more
    /// thread blocks.
    pub(crate) fn favour_occupancy(&self) {
        self.favours_occupancy.set(true);
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, ".version 6.0")?;
        writeln!(f, ".target sm_{OLDEST_ARCHITECTURE}0")?;
        writeln!(f, ".address_size 64")?;
        let parameters: Vec<_> = (0..self.parameters.get())
            .map(|n| format!(".param .u64 parameter{n}"))
            .collect();
        writeln!(f, ".visible .entry {ENTRY}({})", parameters.join(", "))?;
        writeln!(f, ".maxntid {THREADS_PER_BLOCK}, 1, 1")?;
        if !self.favours_occupancy.get() {
            writeln!(f, ".minnctapersm 1")?;
        }
        writeln!(f, "{{")?;
        let shared_bytes = self.shared_bytes.get();
        if shared_bytes > 0 {
            writeln!(f, ".shared .align 16 .b8 shared[{shared_bytes}];")?;
        }
        let registers = self.next_line();
        writeln!(f, ".reg .pred %p<{registers}>;")?;
        writeln!(f, ".reg .b32 %w<{registers}>;")?;
        writeln!(f, ".reg .b64 %l<{registers}>;")?;
        writeln!(f, "{}", self.lines.borrow().join("\n"))?;
        writeln!(f, "ret;\n}}")
    }
}
