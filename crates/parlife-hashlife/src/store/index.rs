//! Finding a node's number by the hash of its content.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::Zeroable;
use parlife_model::Result;
use parlife_model::quadtree::{EMPTY, NodeId};

use super::buffer::Buffer;

const SLOTS: usize = 6;
/// The nodes in the average bucket of a full index. Few buckets then overflow into the next.
const FULL_LOAD: usize = 4;

/// The lowest bit of each tag.
const TAGS: u64 = 0x0101_0101_0101;
/// Set while a thread fills a slot.
const LOCKED: u64 = 1 << 48;
/// Where the number of filled slots starts.
const FILLED_SHIFT: u32 = 56;

/// A hash table of node numbers, which are only ever added.
///
/// A hash picks a *bucket* of six slots in half a cache line. The bucket's control word has a
/// *tag* for each slot, which is another byte of the hash. So a few instructions and no branch tell
/// which slot is worth a look, and a lookup reads one bucket and one node. A full bucket overflows
/// into the next.
///
/// Any number of threads may read and add at once. A slot is filled before its tag appears.
pub(super) struct Index {
    buckets: Buffer<Bucket>,
}

#[repr(C, align(32))]
struct Bucket {
    control: AtomicU64,
    nodes: [AtomicU32; SLOTS],
}

// SAFETY: it holds only integers.
unsafe impl Zeroable for Bucket {}

impl Index {
    /// An index with room for `capacity` nodes.
    pub(super) fn new(capacity: usize) -> Result<Self> {
        let buckets = Buffer::zeroed(capacity.div_ceil(FULL_LOAD))?;
        Ok(Self { buckets })
    }

    /// Empties it, and leaves room for at least `capacity` nodes, which is no more than it had.
    pub(super) fn clear(&mut self, capacity: usize) {
        match Self::new(capacity) {
            Ok(smaller) => *self = smaller,
            Err(_) => bytemuck::fill_zeroes(&mut self.buckets),
        }
    }

    pub(super) fn bytes(capacity: usize) -> usize {
        capacity.div_ceil(FULL_LOAD) * size_of::<Bucket>()
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        parlife_simd::prefetch(self.buckets.as_ptr().wrapping_add(self.home(hash)));
    }

    /// The node that is the most likely to have this hash, or [`EMPTY`] if none is at hand.
    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> NodeId {
        let bucket = &self.buckets[self.home(hash)];
        let matches = matches(bucket.control.load(Acquire), hash);
        let slot = (matches | 1 << (8 * SLOTS - 1)).trailing_zeros() as usize / 8;
        select_unpredictable(matches == 0, EMPTY, bucket.nodes[slot].load(Relaxed))
    }

    /// The node with this hash that `is_it`, or else the one that `create` then makes. `SHARED`
    /// tells whether other threads may be adding nodes too.
    #[inline(always)]
    pub(super) fn find_or_add<const SHARED: bool>(
        &self,
        hash: u64,
        is_it: impl Fn(NodeId) -> bool,
        create: impl FnOnce() -> NodeId,
    ) -> NodeId {
        let mut place = self.home(hash);
        loop {
            let bucket = &self.buckets[place];
            let control = bucket.control.load(Acquire);
            let mut matches = matches(control, hash);
            while matches != 0 {
                let node = bucket.nodes[matches.trailing_zeros() as usize / 8].load(Relaxed);
                if is_it(node) {
                    return node;
                }
                matches &= matches - 1;
            }

            let filled = (control >> FILLED_SHIFT) as usize;
            if filled >= SLOTS {
                place += 1;
                if place == self.buckets.len() {
                    place = 0;
                }
            } else if !SHARED || bucket.try_lock(control) {
                let node = create();
                bucket.nodes[filled].store(node, Relaxed);
                let added = (tag(hash) << (8 * filled)) + (1 << FILLED_SHIFT);
                bucket.control.store(control + added, Release);
                return node;
            } else {
                std::thread::yield_now();
            }
        }
    }
}

impl Bucket {
    /// Locks the bucket, if it is still as `control` says.
    #[inline(always)]
    fn try_lock(&self, control: u64) -> bool {
        let lock = || (self.control).compare_exchange(control, control | LOCKED, Acquire, Relaxed);
        control & LOCKED == 0 && lock().is_ok()
    }
}

/// A vacant slot's tag is 0, which [`matches()`] could take for 1.
#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash & 0xFF).max(2)
}

/// The highest bit of each byte of `control` that is the tag of `hash`, and now and then that of
/// another filled slot after the first.
#[inline(always)]
fn matches(control: u64, hash: u64) -> u64 {
    let differences = control ^ (tag(hash) * TAGS);
    differences.wrapping_sub(TAGS) & !differences & (TAGS << 7)
}
