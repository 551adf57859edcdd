//! Memory that words of any size can work on.

use bytemuck::{Pod, Zeroable};

use crate::word::Word;

/// One cache line, aligned like one. It holds one, two or four words, so data that is laid out in
/// lines is the same for every instruction set.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u8; Line::BYTES]);

impl Line {
    /// The size in bytes.
    pub const BYTES: usize = 64;

    /// No bit set.
    pub const CLEAR: Self = Self([0; Self::BYTES]);

    /// So many clear lines.
    pub fn clear_lines(count: usize) -> Box<[Self]> {
        vec![Self::CLEAR; count].into()
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_clear(&self) -> bool {
        let lanes: &[u64; 8] = bytemuck::cast_ref(self);
        lanes.iter().fold(0, |any, lane| any | lane) == 0
    }

    /// The offset in bytes of each word of a line.
    #[inline(always)]
    pub fn offsets<W: Word>() -> impl Iterator<Item = usize> {
        (0..Self::BYTES).step_by(W::BYTES)
    }

    /// The word at an offset in bytes.
    #[inline(always)]
    pub fn load<W: Word>(&self, offset: usize) -> W {
        W::load(&self.0, offset)
    }

    /// Replaces the word at an offset in bytes.
    #[inline(always)]
    pub fn store<W: Word>(&mut self, offset: usize, word: W) {
        word.store(&mut self.0, offset);
    }

    /// Some lines as words.
    #[inline(always)]
    pub fn as_words<W: Word>(lines: &[Self]) -> &[W] {
        let count = size_of_val(lines) / W::BYTES;
        // SAFETY: any bytes make valid words, whose size, and so whose alignment, divides a line's.
        unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), count) }
    }

    /// Some lines as words that can be changed.
    #[inline(always)]
    pub fn as_words_mut<W: Word>(lines: &mut [Self]) -> &mut [W] {
        let count = size_of_val(lines) / W::BYTES;
        // SAFETY: as in `as_words`, and a word has no padding.
        unsafe { std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), count) }
    }
}
