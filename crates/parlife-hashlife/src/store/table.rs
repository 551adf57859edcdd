//! The nodes of one level.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use bytemuck::Zeroable;
use parlife_model::quadtree::{EMPTY, NodeId, Quarters};
use parlife_model::{Result, U256};
use parlife_simd::prefetch;

use super::births::Births;
use super::buffer::Buffer;
use super::index::Index;
use super::key::Key;

/// The capacity of a new table.
pub(super) const SMALLEST: usize = 48;
/// The lookups that are under way at once.
const CHUNK: usize = 128;

/// Nodes in order of birth, so that those which are used together lie together, and an [`Index`]
/// that finds one by its content. A node's place is its number, and node 0 is [`EMPTY`].
///
/// A lookup would wait for memory twice: for the bucket and for the node. So [`Table::intern`]
/// takes many keys, and asks for all their buckets, and then all their nodes, before it needs any.
///
/// Threads may share a table while it has room. A node's content is written once, before its number
/// is in the index, and so before any other thread can know that number.
pub(crate) struct Table<K: Key> {
    entries: Buffer<Entry<K>>,
    index: Index,
    births: Births,
    capacity: usize,
    length: OwnLine<AtomicUsize>,
}

/// Keeps a value that threads write away from those that they only read.
#[repr(align(64))]
struct OwnLine<T>(T);

#[repr(C)]
struct Entry<K: Key> {
    key: UnsafeCell<K>,
    result: UnsafeCell<K::Result>,
}

// SAFETY: zeros are a valid key and a valid result.
unsafe impl<K: Key> Zeroable for Entry<K> {}
// SAFETY: see `Table`.
unsafe impl<K: Key> Sync for Entry<K> {}

/// The table must grow first.
pub(crate) struct Full;

/// What [`Table::intern`] works in.
pub(crate) struct Lookups {
    hashes: [u64; CHUNK],
    /// The places in the chunk of the keys that were not found at the first guess.
    misses: [u8; CHUNK],
}

impl Default for Lookups {
    fn default() -> Self {
        Self {
            hashes: [0; CHUNK],
            misses: [0; CHUNK],
        }
    }
}

impl<K: Key> Table<K> {
    /// A table with only the empty node, and so many words for each count of births.
    pub(super) fn new(birth_words: usize) -> Result<Self> {
        let mut table = Self {
            entries: Buffer::zeroed(SMALLEST)?,
            index: Index::new(SMALLEST)?,
            births: Births::new(birth_words, SMALLEST)?,
            capacity: SMALLEST,
            length: OwnLine(1.into()),
        };
        table.fill_index();
        Ok(table)
    }

    pub(super) fn len(&self) -> usize {
        self.length.0.load(Relaxed)
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes that it would take with room for `capacity` nodes.
    pub(super) fn bytes_for(&self, capacity: usize) -> u64 {
        let node = size_of::<Entry<K>>() + self.births.bytes_per_count();
        (capacity * node + Index::bytes(capacity)) as u64
    }

    pub(super) fn bytes(&self) -> u64 {
        self.bytes_for(self.capacity())
    }

    #[inline(always)]
    pub(crate) fn key(&self, node: NodeId) -> &K {
        // SAFETY: whoever knows a node's number has seen its content written, which never changes.
        unsafe { &*self.entries[node as usize].key.get() }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, node: NodeId) {
        let entry = self.entries.as_ptr().wrapping_add(node as usize);
        prefetch(entry);
        if !size_of::<Entry<K>>().is_power_of_two() {
            // It may end in the next cache line.
            prefetch(entry.wrapping_add(1).wrapping_byte_sub(1));
        }
    }

    /// Puts the number of each key's node in `nodes`, and adds the nodes that are new.
    ///
    /// # Safety
    ///
    /// Unless it is `SHARED`, no other thread may use the table meanwhile.
    pub(crate) unsafe fn intern<const SHARED: bool>(
        &self,
        keys: &[K],
        nodes: &mut [NodeId],
        lookups: &mut Lookups,
    ) -> Result<(), Full> {
        for (keys, nodes) in keys.chunks(CHUNK).zip(nodes.chunks_mut(CHUNK)) {
            let misses = self.guess(keys, nodes, lookups);
            if misses == 0 {
                continue;
            }
            let first = self.reserve::<SHARED>(misses)?;
            let mut next = first;
            for &place in &lookups.misses[..misses] {
                let place = usize::from(place);
                // SAFETY: the entries from `next` on are reserved for this call.
                nodes[place] = unsafe {
                    self.find_or_add::<SHARED>(&keys[place], lookups.hashes[place], &mut next)
                };
            }
            self.give_back::<SHARED>(first + misses, next);
        }
        Ok(())
    }

    /// Guesses the node of each key, and lists those for which it was wrong. Returns their number.
    /// Whether a key is new cannot be foreseen, so nothing here branches on it.
    #[inline(always)]
    fn guess(&self, keys: &[K], nodes: &mut [NodeId], lookups: &mut Lookups) -> usize {
        for (hash, key) in lookups.hashes.iter_mut().zip(keys) {
            *hash = key.hash();
            self.index.prefetch(*hash);
        }
        for (node, &hash) in nodes.iter_mut().zip(&lookups.hashes) {
            *node = self.index.guess(hash);
            self.prefetch(*node);
        }
        let mut misses = 0;
        for (place, (key, &node)) in keys.iter().zip(&*nodes).enumerate() {
            lookups.misses[misses % CHUNK] = place as u8;
            misses += usize::from(self.key(node) != key);
        }
        misses
    }

    /// Takes so many entries from the end, and returns the first.
    #[inline(always)]
    fn reserve<const SHARED: bool>(&self, count: usize) -> Result<usize, Full> {
        let extend = |length| Some(length + count).filter(|&end| end <= self.capacity());
        if SHARED {
            return (self.length.0.try_update(Relaxed, Relaxed, extend)).map_err(|_| Full);
        }
        let first = self.len();
        self.length.0.store(extend(first).ok_or(Full)?, Relaxed);
        Ok(first)
    }

    /// Ends the table at `used`, not at `reserved`. If another thread has reserved more since, the
    /// entries between stay as zeros that no node refers to.
    #[inline(always)]
    fn give_back<const SHARED: bool>(&self, reserved: usize, used: usize) {
        if SHARED {
            let _ = (self.length.0).compare_exchange(reserved, used, Relaxed, Relaxed);
        } else {
            self.length.0.store(used, Relaxed);
        }
    }

    /// # Safety
    ///
    /// No other thread may use entry `next`, and unless it is `SHARED`, any of the table.
    #[inline(always)]
    unsafe fn find_or_add<const SHARED: bool>(
        &self,
        key: &K,
        hash: u64,
        next: &mut usize,
    ) -> NodeId {
        let create = || {
            let entry = &self.entries[*next];
            // SAFETY: the caller vouches for the entry.
            unsafe {
                entry.key.get().write(*key);
                entry.result.get().write(K::unsolved());
            }
            *next += 1;
            (*next - 1) as NodeId
        };
        (self.index).find_or_add::<SHARED>(hash, |node| self.key(node) == key, create)
    }

    /// The number of one node.
    #[inline]
    pub(super) fn intern_one(&mut self, key: &K) -> Result<NodeId, Full> {
        let mut next = self.len();
        if next == self.capacity() {
            return Err(Full);
        }
        // SAFETY: the table is borrowed mutably.
        let node = unsafe { self.find_or_add::<false>(key, key.hash(), &mut next) };
        *self.length.0.get_mut() = next;
        Ok(node)
    }

    /// Makes room for `capacity` nodes in all. They keep their numbers.
    pub(super) fn grow(&mut self, capacity: usize) -> Result<()> {
        self.entries.grow(capacity)?;
        self.births.grow(capacity)?;
        self.index = Index::new(capacity)?;
        self.capacity = capacity;
        self.fill_index();
        Ok(())
    }

    fn fill_index(&mut self) {
        let mut hashes = [0; CHUNK];
        for first in (0..self.len()).step_by(CHUNK) {
            let nodes = first as NodeId..self.len().min(first + CHUNK) as NodeId;
            for (hash, node) in hashes.iter_mut().zip(nodes.clone()) {
                *hash = self.key(node).hash();
                self.index.prefetch(*hash);
            }
            for (&hash, node) in hashes.iter().zip(nodes) {
                let is_unused = node != EMPTY && *self.key(node) == K::zeroed();
                if !is_unused {
                    self.index.find_or_add::<false>(hash, |_| false, || node);
                }
            }
        }
    }

    /// Keeps only some nodes, given in order, and numbers them afresh. `update` may change each.
    /// The table shrinks, and leaves its memory to whichever level needs it next.
    pub(super) fn retain(
        &mut self,
        kept: impl Iterator<Item = NodeId>,
        update: impl Fn(&mut K, &mut K::Result),
    ) {
        let mut length = 0;
        for node in kept {
            self.entries.swap(length, node as usize);
            self.births.set(length as NodeId, self.births.get(node));
            let entry = &mut self.entries[length];
            if node != EMPTY {
                update(entry.key.get_mut(), entry.result.get_mut());
            }
            length += 1;
        }
        let old_length = std::mem::replace(self.length.0.get_mut(), length);
        self.capacity = (length + length / 4).clamp(SMALLEST, self.capacity);
        self.entries.shrink(self.capacity);
        let end = old_length.min(self.entries.len());
        bytemuck::fill_zeroes(&mut self.entries[length..end]);
        self.births.shrink(self.capacity);
        self.index.clear(self.capacity);
        self.fill_index();
    }
}

impl Table<Quarters> {
    /// The node's result on the level below, or a mark from [`FIRST_MARK`](super::FIRST_MARK) up.
    #[inline(always)]
    pub(crate) fn result(&self, node: NodeId) -> NodeId {
        // SAFETY: as in `key`. From then on the result changes only as an atomic.
        unsafe { &*self.entries[node as usize].result.get() }.load(Acquire)
    }

    #[inline(always)]
    pub(crate) fn set_result(&self, node: NodeId, result: NodeId) {
        // SAFETY: as in `result`.
        unsafe { &*self.entries[node as usize].result.get() }.store(result, Release);
    }

    #[inline(always)]
    pub(crate) fn prefetch_births(&self, node: NodeId) {
        self.births.prefetch(node);
    }

    /// The births of a node whose result is known.
    #[inline(always)]
    pub(crate) fn births(&self, node: NodeId) -> U256 {
        self.births.get(node)
    }

    /// Call it before [`Table::set_result`].
    #[inline(always)]
    pub(crate) fn set_births(&self, node: NodeId, births: U256) {
        self.births.set(node, births);
    }
}
