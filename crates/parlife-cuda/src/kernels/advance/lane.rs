//! Sharing a quad between two rows of lanes.
//!
//! The outermost columns of a row of lanes lack a neighbour and go stale. So such rows overlap by a
//! lane, and each of the two owns the half of that quad that is further inside.

use crate::kernels::quad::Quad;
use crate::ptx::{Code, Flag, Long, Word};

/// A thread's place among those that lie side by side.
#[derive(Clone, Copy)]
pub(super) struct Lane<'a> {
    pub(super) index: Word<'a>,
    pub(super) count: Word<'a>,
}

impl<'a> Lane<'a> {
    /// The bits of each word that it owns.
    pub(super) fn owned_bits(self, code: &'a Code) -> Word<'a> {
        let half = |bits, unless_lane| {
            code.constant::<32>(bits)
                .only_if(self.index.differs(unless_lane))
        };
        half(0xFFFF, code.constant(0)) | half(0xFFFF_0000, self.count - 1)
    }

    /// Stores those bits of a quad. `guard` narrows a choice of lanes to those that own this row.
    pub(super) fn store(
        self,
        address: Long<'a>,
        quad: Quad<'a>,
        guard: impl Fn(Flag<'a>) -> Flag<'a>,
    ) {
        let Self { index, count } = self;
        let is_inner = (index - 1).below(count - 2);
        let is_first = index.equals(0);
        let is_last = index.equals(count - 1);
        let [inner, first, last] = [is_inner, is_first, is_last].map(guard);
        address.store(inner, quad);
        for (word, offset) in quad.into_iter().zip([0, 4, 8, 12]) {
            (address + offset).store_half(last, word);
            (address + (offset + 2)).store_half(first, word >> 16);
        }
    }
}
