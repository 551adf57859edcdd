//! The births that go with each result.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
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

struct Word(AtomicU64);

// SAFETY: it is an integer.
unsafe impl Zeroable for Word {}

impl Births {
    /// The words in a count on `level`, whose prism has 2^(3 × level - 4) cells.
    pub(super) fn width(level: u32) -> usize {
        (3 * level as usize - 3).div_ceil(64).min(4)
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

    pub(super) fn words_per_count(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn place(&self, node: NodeId) -> Range<usize> {
        node as usize * self.width..(node as usize + 1) * self.width
    }

    #[inline(always)]
    pub(super) fn get(&self, node: NodeId) -> U256 {
        if self.width == 1 {
            return self.words[node as usize].0.load(Relaxed).into();
        }
        let from_the_highest = self.words[self.place(node)].iter().rev();
        from_the_highest.fold(U256::ZERO, |high, word| {
            high << 64 | U256::from(word.0.load(Relaxed))
        })
    }

    #[inline(always)]
    pub(super) fn set(&self, node: NodeId, mut count: U256) {
        for word in &self.words[self.place(node)] {
            word.0.store(count.as_u64(), Relaxed);
            count >>= 64;
        }
    }
}
