//! Sharing tiles among threads.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use parlife_threads::Team;

use super::board::{Body, Slot};

/// Less work than this, in [`Tiling::cost`](super::tiling::Tiling::cost)s, takes a few
/// microseconds: too little to hand to another thread.
const LEAST_PORTION: usize = 512;

/// More threads than this would only fill memory with stacks.
const MOST_THREADS: usize = 4096;

/// An engine's claim on threads. It borrows them only while there is enough work.
pub(super) struct Workers {
    threads: usize,
    /// The team that the present call has borrowed, if any.
    team: Mutex<Weak<Team>>,
    /// Whether the system refused the threads. The work is then done on the caller's.
    refused: AtomicBool,
}

/// Some tiles, and the part of the board's bodies that holds them.
pub(super) struct Portion<'a> {
    /// In ascending order.
    pub(super) slots: &'a [Slot],
    bodies: &'a mut [Body],
    /// The slot of `bodies[0]`.
    first: Slot,
}

impl<'a> Portion<'a> {
    pub(super) fn new(slots: &'a [Slot], bodies: &'a mut [Body]) -> Self {
        Self {
            slots,
            bodies,
            first: 0,
        }
    }

    pub(super) fn body(&mut self, slot: Slot) -> &mut Body {
        &mut self.bodies[(slot - self.first) as usize]
    }

    fn halve(self) -> (Self, Self) {
        let (early, late) = self.slots.split_at(self.slots.len() / 2);
        let (low, high) = self.bodies.split_at_mut((late[0] - self.first) as usize);
        (
            Self {
                slots: early,
                bodies: low,
                first: self.first,
            },
            Self {
                slots: late,
                bodies: high,
                first: late[0],
            },
        )
    }
}

/// Work on tiles that any thread can do.
pub(super) trait Job: Sync {
    /// What a portion needs to know of the tile after its last.
    type Preview: Default + Send;

    fn preview(&self, slot: Slot, body: &Body) -> Self::Preview;

    /// `thread` is below the number of threads, and no two threads have the same.
    fn run(&self, portion: Portion<'_>, after: Self::Preview, thread: usize);
}

impl Workers {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: threads.min(MOST_THREADS),
            team: Mutex::default(),
            refused: AtomicBool::new(false),
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    /// The pool, if `tiles` tiles of this cost are worth sharing.
    fn pool_for(&self, tiles: usize, cost: u64) -> Option<Arc<Team>> {
        if self.threads == 1 || tiles * (cost as usize) < 4 * LEAST_PORTION {
            return None;
        }
        let mut held = self.team.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(team) = held.upgrade() {
            return Some(team);
        }
        if self.refused.load(Ordering::Relaxed) {
            return None;
        }
        let Ok(team) = Team::borrow(self.threads).map(Arc::new) else {
            self.refused.store(true, Ordering::Relaxed);
            return None;
        };
        *held = Arc::downgrade(&team);
        Some(team)
    }

    /// Runs `work` where its jobs start soonest. On a pool's own thread they begin at once, and
    /// the other threads are still spinning from the last one.
    pub(super) fn enter<T: Send>(
        &self,
        tiles: usize,
        cost: u64,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        match self.pool_for(tiles, cost) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Does `job` on every tile of `all`.
    pub(super) fn run(&self, job: &impl Job, all: Portion<'_>, cost: u64) {
        match self.pool_for(all.slots.len(), cost) {
            Some(pool) => {
                // Many portions a thread, so that one that is held up leaves little for the rest to wait on.
                let size = (all.slots.len() / (128 * self.threads))
                    .max(LEAST_PORTION.div_ceil(cost as usize));
                pool.install(|| split(job, all, Default::default(), size));
            }
            None => job.run(all, Default::default(), 0),
        }
    }

    /// The sum of `measure` over some tiles.
    pub(super) fn sum<T>(&self, slots: &[Slot], cost: u64, measure: impl Fn(Slot) -> T + Sync) -> T
    where
        T: std::iter::Sum + Send,
    {
        use rayon::prelude::*;
        match self.pool_for(slots.len(), cost) {
            Some(pool) => pool.install(|| slots.par_iter().map(|&slot| measure(slot)).sum()),
            None => slots.iter().map(|&slot| measure(slot)).sum(),
        }
    }
}

/// Halving gives each thread the same neighbouring tiles pass after pass, so they stay in its cache.
fn split<J: Job>(job: &J, portion: Portion<'_>, after: J::Preview, size: usize) {
    if portion.slots.len() <= size {
        return job.run(portion, after, rayon::current_thread_index().unwrap_or(0));
    }
    let (early, mut late) = portion.halve();
    let between = job.preview(late.slots[0], late.body(late.slots[0]));
    rayon::join(
        || split(job, early, between, size),
        || split(job, late, after, size),
    );
}
