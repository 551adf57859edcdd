//! The instructions that touch memory. A [`Long`] is an address in the card's memory, and a
//! [`Word`] one in a thread block's shared memory.

use std::array;

use super::target::WARP;
use super::value::{Flag, Long, Word};

/// How the values of many threads become one. Each leaves a counter as it is if the values are 0.
#[derive(Clone, Copy)]
pub(crate) enum Reduction {
    Sum,
    Max,
}

impl<'a> Long<'a> {
    /// The four words at this address, or zeros if the guard is false.
    pub(crate) fn load(self, guard: Flag<'a>) -> [Word<'a>; 4] {
        let words @ [a, b, c, d] = array::from_fn(|_| self.code.constant(0));
        self.code.emit(format!(
            "@{guard} ld.global.v4.u32 {{{a}, {b}, {c}, {d}}}, [{self}];"
        ));
        words
    }

    /// The word at this address, or 0 if the guard is false.
    pub(crate) fn load_word(self, guard: Flag<'a>) -> Word<'a> {
        let word = self.code.constant(0);
        self.code
            .emit(format!("@{guard} ld.global.u32 {word}, [{self}];"));
        word
    }

    pub(crate) fn prefetch(self, guard: Flag<'a>) {
        self.code
            .emit(format!("@{guard} prefetch.global.L2 [{self}];"));
    }

    pub(crate) fn store(self, guard: Flag<'a>, [a, b, c, d]: [Word<'a>; 4]) {
        self.code.emit(format!(
            "@{guard} st.global.v4.u32 [{self}], {{{a}, {b}, {c}, {d}}};"
        ));
    }

    pub(crate) fn store_long(self, guard: Flag<'a>, value: Self) {
        self.code
            .emit(format!("@{guard} st.global.u64 [{self}], {value};"));
    }

    /// Stores the low 16 bits of a word.
    pub(crate) fn store_half(self, guard: Flag<'a>, word: Word<'a>) {
        self.code
            .emit(format!("@{guard} st.global.u16 [{self}], {word};"));
    }

    /// Sets bits of the word at this address, atomically.
    pub(crate) fn set_bits(self, guard: Flag<'a>, bits: Word<'a>) {
        self.code
            .emit(format!("@{guard} red.global.or.b32 [{self}], {bits};"));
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
        self.code.emit(format!(
            "@{first} red.global.{operation}64 [{self}], {value};"
        ));
    }
}

impl Word<'_> {
    /// The four words at this address of shared memory.
    pub(crate) fn load_shared(self) -> [Self; 4] {
        let words @ [a, b, c, d] = array::from_fn(|_| self.code.constant(0));
        self.code.emit(format!(
            "ld.shared.v4.u32 {{{a}, {b}, {c}, {d}}}, [{self}];"
        ));
        words
    }

    pub(crate) fn store_shared(self, [a, b, c, d]: [Self; 4]) {
        self.code.emit(format!(
            "st.shared.v4.u32 [{self}], {{{a}, {b}, {c}, {d}}};"
        ));
    }
}
