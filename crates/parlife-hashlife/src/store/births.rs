//! The births that go with each result.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use parlife_model::quadtree::NodeId;
use parlife_model::{Result, U256};

use super::buffer::Buffer;

/// A count for each node of a table, in as many words as its level needs.
///
/// A result is the middle of its node, but births are counted in a square of that size which starts
/// as the node's north-west quarter, and moves a cell to the south-east in each generation until it
/// is the middle. Such slanted prisms fill space and time, and a node's is exactly those of eight
/// nodes of the level below. Upright ones would need four counts for each node.
pub(super) struct Births {
    words: Buffer<Word>,
    width: usize,
}

struct Word(AtomicU32);

// SAFETY: it is an integer.
unsafe impl Zeroable for Word {}

impl Births {
    /// The words in a count on `level`, whose prism has 2^(3 × level - 4) cells.
    pub(super) fn width(level: u32) -> usize {
        (3 * level as usize - 3).div_ceil(32).min(8)
    }

    pub(super) fn new(width: usize, capacity: usize) -> Result<Self> {
        let words = Buffer::zeroed(width * capacity)?;
        Ok(Self { words, width })
    }

    pub(super) fn grow(&mut self, capacity: usize) -> Result<()> {
        self.words.grow(self.width * capacity)
    }

    pub(super) fn shrink(&mut self, capacity: usize) {
        self.words.shrink(self.width * capacity);
    }

    pub(super) fn bytes_per_count(&self) -> usize {
        self.width * size_of::<Word>()
    }

    #[inline(always)]
    fn place(&self, node: NodeId) -> Range<usize> {
        node as usize * self.width..(node as usize + 1) * self.width
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, node: NodeId) {
        parlife_simd::prefetch(self.words.as_ptr().wrapping_add(self.place(node).start));
    }

    #[inline(always)]
    pub(super) fn get(&self, node: NodeId) -> U256 {
        let load = |word: &Word| u64::from(word.0.load(Relaxed));
        match &self.words[self.place(node)] {
            [only] => load(only).into(),
            [low, high] => (load(high) << 32 | load(low)).into(),
            words => (words.iter().rev())
                .fold(U256::ZERO, |high, word| high << 32 | U256::from(load(word))),
        }
    }

    #[inline(always)]
    pub(super) fn set(&self, node: NodeId, mut count: U256) {
        for word in &self.words[self.place(node)] {
            word.0.store(count.as_u32(), Relaxed);
            count >>= 32;
        }
    }
}
