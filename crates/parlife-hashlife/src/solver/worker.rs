//! What one thread has while it solves.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard};
use std::time::Instant;

use parlife_model::Error;
use parlife_model::quadtree::{LEAF_LEVEL, Leaf, NodeId, Quarters};

use super::kernel::Kernel;
use crate::store::{FIRST_MARK, Key, Lookups, Store, Table, TableId, UNCLAIMED};

/// The nodes that a worker solves between two looks at the clock.
const NODES_PER_LOOK: usize = 4096;
/// What a batch takes beside its nodes, counted in nodes.
const BATCH_OVERHEAD: usize = 8;

/// The work has stopped, for the reason in [`Task::interruption`]. All results so far are kept, so
/// that starting again loses next to nothing.
pub(super) struct Interrupted;

pub(super) type Outcome<T = ()> = Result<T, Interrupted>;

/// What all workers on one jump share.
pub(super) struct Task<'a> {
    /// Each worker holds a read lock, and gives it up only so that a table can grow.
    pub(super) store: &'a RwLock<Store>,
    pub(super) kernel: &'a Kernel,
    pub(super) counts_births: bool,
    /// The generations in the jump.
    pub(super) jump: u64,
    /// The most nodes in a batch.
    pub(super) batch_size: usize,
    pub(super) deadline: Option<Instant>,
    /// The workers that wait for the write lock.
    pub(super) waiting: AtomicUsize,
    pub(super) interruption: OnceLock<Error>,
}

impl Task<'_> {
    pub(super) fn interrupt(&self, reason: Error) -> Interrupted {
        // Of several reasons, the first will do.
        let _ = self.interruption.set(reason);
        Interrupted
    }
}

/// The lists of the batch that is being solved on one level.
#[derive(Default)]
pub(super) struct Frame {
    /// The nodes that the level above found unsolved, and their places in its list.
    pub(super) unsolved: Vec<NodeId>,
    pub(super) places: Vec<u32>,
    /// Those of them that are being solved now, and their quarters.
    pub(super) batch: Vec<NodeId>,
    pub(super) squares: Vec<Quarters>,
    /// The nine nodes of the first half for each, if that half advances.
    pub(super) nine: Vec<NodeId>,
    /// The four of the second half, and their table.
    pub(super) four: Vec<NodeId>,
    pub(super) table_of_four: TableId,
    /// The input and the output of one step.
    pub(super) keys: Vec<Quarters>,
    pub(super) found: Vec<NodeId>,
    pub(super) results: Vec<NodeId>,
}

/// A thread's scratch space, which lasts from one jump to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// By level.
    pub(super) frames: Vec<Frame>,
    pub(super) tools: Tools,
}

/// The part of the scratch space that no level needs to keep.
#[derive(Default)]
pub(super) struct Tools {
    lookups: Lookups,
    pub(super) leaves: Vec<Leaf>,
    pub(super) births: Vec<u32>,
    last_mark: NodeId,
    /// The cell updates that the kernel has computed.
    pub(super) work: u128,
}

impl Scratch {
    /// The nodes of the batches that were under way, whose results should outlast a collection.
    pub(super) fn pending(&self) -> impl Iterator<Item = (TableId, NodeId)> {
        self.frames.iter().zip(0..).flat_map(|(frame, level)| {
            let nine = (frame.nine.iter()).map(move |&node| (TableId::full(level - 1), node));
            nine.chain(frame.four.iter().map(|&node| (frame.table_of_four, node)))
        })
    }

    /// Forgets the pending nodes, and makes sure of a frame for each level up to `top`.
    pub(super) fn reset(&mut self, top: u32) {
        for frame in &mut self.frames {
            frame.nine.clear();
            frame.four.clear();
        }
        let levels = self.frames.len().max(top as usize + 1);
        self.frames.resize_with(levels, Frame::default);
    }
}

/// A thread's place among those that work on the store at the moment.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) index: usize,
    pub(super) workers: usize,
}

impl Share {
    pub(super) const ALONE: Self = Self {
        index: 0,
        workers: 1,
    };

    pub(super) fn is_alone(self) -> bool {
        self.workers == 1
    }
}

/// One thread at work on a [`Task`].
pub(super) struct Worker<'a> {
    pub(super) task: &'a Task<'a>,
    /// `None` from [`Worker::unlock`] to [`Worker::lock`].
    guard: Option<RwLockReadGuard<'a, Store>>,
    pub(super) tools: &'a mut Tools,
    pub(super) share: Share,
    /// The scratch space of the threads that it may call for help.
    pub(super) helpers: &'a mut [Scratch],
    solved_since_look: usize,
}

impl<'a> Worker<'a> {
    pub(super) fn new(task: &'a Task<'a>, tools: &'a mut Tools, share: Share) -> Self {
        Self {
            task,
            guard: Some(read(task.store)),
            tools,
            share,
            helpers: &mut [],
            solved_since_look: 0,
        }
    }

    #[inline(always)]
    pub(super) fn store(&self) -> &Store {
        self.guard.as_ref().expect("the store is locked")
    }

    /// The store, beside the tools.
    #[inline(always)]
    pub(super) fn split(&mut self) -> (&Store, &mut Tools) {
        (
            self.guard.as_ref().expect("the store is locked"),
            self.tools,
        )
    }

    /// Lets go of the store, so that others can make its tables grow.
    pub(super) fn unlock(&mut self) {
        self.guard = None;
    }

    pub(super) fn lock(&mut self) {
        self.guard = Some(read(self.task.store));
    }

    /// A mark for the nodes that it claims, which no other claim is likely to have.
    pub(super) fn new_mark(&mut self) -> NodeId {
        /// Workers count from places this far apart.
        const SPACING: NodeId = 0x9E37_79B9;

        self.tools.last_mark = self.tools.last_mark.wrapping_add(1);
        let first = SPACING.wrapping_mul(self.share.index as NodeId);
        (first.wrapping_add(self.tools.last_mark) | FIRST_MARK).min(UNCLAIMED - 1)
    }

    /// Takes note of a solved batch, and stops or pauses if that is called for.
    pub(super) fn finish_batch(&mut self, nodes: usize) -> Outcome {
        self.solved_since_look += nodes + BATCH_OVERHEAD;
        if self.solved_since_look >= NODES_PER_LOOK {
            self.solved_since_look = 0;
            if self
                .task
                .deadline
                .is_some_and(|time| Instant::now() >= time)
            {
                return Err(self.task.interrupt(Error::stopped()));
            }
        }
        if self.task.waiting.load(Relaxed) > 0 {
            self.unlock();
            self.lock();
        }
        match self.task.interruption.get() {
            Some(_) => Err(Interrupted),
            None => Ok(()),
        }
    }

    /// Replaces `nodes` with the numbers of these branches.
    pub(super) fn intern(
        &mut self,
        id: TableId,
        keys: &[Quarters],
        nodes: &mut Vec<NodeId>,
    ) -> Outcome {
        self.intern_in(id, |store| store.table(id), keys, nodes)
    }

    /// Replaces `nodes` with the numbers of the leaves in its tools.
    pub(super) fn intern_leaves(&mut self, nodes: &mut Vec<NodeId>) -> Outcome {
        let leaves = std::mem::take(&mut self.tools.leaves);
        let outcome = self.intern_in(TableId::full(LEAF_LEVEL), Store::leaves, &leaves, nodes);
        self.tools.leaves = leaves;
        outcome
    }

    #[inline(always)]
    fn intern_in<K: Key>(
        &mut self,
        id: TableId,
        table: impl Fn(&Store) -> &Table<K>,
        keys: &[K],
        nodes: &mut Vec<NodeId>,
    ) -> Outcome {
        nodes.resize(keys.len(), 0);
        loop {
            let is_alone = self.share.is_alone();
            let (store, tools) = self.split();
            // SAFETY: a solver has the store to itself, and a worker knows when it has called others.
            let interned = unsafe {
                if is_alone {
                    table(store).intern::<false>(keys, nodes, &mut tools.lookups)
                } else {
                    table(store).intern::<true>(keys, nodes, &mut tools.lookups)
                }
            };
            if interned.is_ok() {
                return Ok(());
            }
            self.make_room(id, keys.len())
                .inspect_err(|_| nodes.clear())?;
        }
    }

    #[cold]
    fn make_room(&mut self, id: TableId, more: usize) -> Outcome {
        let task = self.task;
        self.unlock();
        task.waiting.fetch_add(1, Relaxed);
        let mut store = task.store.write().unwrap_or_else(PoisonError::into_inner);
        task.waiting.fetch_sub(1, Relaxed);
        let grown = store.make_room(id, more);
        drop(store);
        self.lock();
        grown.map_err(|error| task.interrupt(error))
    }
}

fn read(store: &RwLock<Store>) -> RwLockReadGuard<'_, Store> {
    store.read().unwrap_or_else(PoisonError::into_inner)
}
