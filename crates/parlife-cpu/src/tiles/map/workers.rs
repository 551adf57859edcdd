//! Sharing tiles among threads.

use std::iter::{Sum, repeat_with};
use std::sync::Arc;

use parlife_threads::Team;
use rayon::prelude::*;

use super::portion::{Portion, Queue, run_length};
use super::record::{Contents, Slot};

/// Less work than this, in [`Tiling::cost`](crate::tiles::tiling::Tiling::cost)s, takes a few
/// microseconds: too little to hand to another thread.
const LEAST_PORTION: usize = 512;

/// Many, so that a thread that is held up leaves little for the rest to wait on.
const PORTIONS_A_THREAD: usize = 128;

/// More threads than this would only fill memory with stacks.
const MOST_THREADS: usize = 4096;

/// An engine's claim on threads. It borrows them from the process's pool only while there is enough
/// work. If the system refuses them, the work is done on the caller's thread.
#[derive(Clone)]
pub(super) struct Workers {
    threads: usize,
    /// The team that is kept for the length of an advance, if any.
    kept: Option<Arc<Team>>,
}

/// Work on tiles that any thread can do.
pub(super) trait TileTask: Sync {
    /// What a portion needs to know of the tile after its last, which another portion holds.
    type Preview: Default;

    fn preview(&self, slot: Slot, contents: &Contents) -> Self::Preview;

    /// `thread` is below the number of threads, and no two threads have the same.
    fn run(&self, portion: Portion<'_>, next: Self::Preview, thread: usize);
}

impl Workers {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: threads.min(MOST_THREADS),
            kept: None,
        }
    }

    pub(super) fn threads(&self) -> usize {
        self.threads
    }

    pub(super) fn is_worth_sharing(&self, tiles: usize, cost: u64) -> bool {
        self.threads > 1 && tiles * cost as usize >= 4 * LEAST_PORTION
    }

    /// A team, if so many tiles of this cost are worth sharing.
    fn team_for(&mut self, tiles: usize, cost: u64) -> Option<Arc<Team>> {
        if !self.is_worth_sharing(tiles, cost) {
            return None;
        }
        if self.kept.is_some() {
            return self.kept.clone();
        }
        let team = Team::borrow(self.threads).ok();
        if team.is_none() {
            // Asking again in every pass would take longer than the pass.
            self.threads = 1;
        }
        team.map(Arc::new)
    }

    /// Borrows a team, if that is worth it, and uses it for all work until [`Workers::release`].
    pub(super) fn keep_team(&mut self, tiles: usize, cost: u64) -> Option<Arc<Team>> {
        self.kept = self.team_for(tiles, cost);
        self.kept.clone()
    }

    pub(super) fn release(&mut self) {
        self.kept = None;
    }

    /// Does `task` on every tile of `all`.
    pub(super) fn run(&mut self, task: &impl TileTask, all: Portion<'_>, cost: u64) {
        let tiles = all.slots.len();
        let Some(team) = self.team_for(tiles, cost) else {
            task.run(all, Default::default(), 0);
            return;
        };
        let fewest = LEAST_PORTION.div_ceil(cost as usize);
        let portion_size = fewest.max(tiles / (PORTIONS_A_THREAD * self.threads));
        // Each thread starts with the same tiles pass after pass, so they stay in its cache.
        let queues = Queue::deal(all, self.threads);
        team.share(|thread| work_off(task, &queues, thread, portion_size));
    }

    /// The memory for so many tiles. The system gives out a page when it is first touched, which is
    /// slow, and near the thread that touches it. So each thread makes the tiles that it will be dealt.
    pub(super) fn make<T: Send>(
        &mut self,
        tiles: usize,
        cost: u64,
        make_one: impl Fn() -> T + Sync,
    ) -> Vec<Vec<T>> {
        let make_run = |count| repeat_with(&make_one).take(count).collect();
        let Some(team) = self.team_for(tiles, cost) else {
            return vec![make_run(tiles)];
        };
        team.broadcast(|thread| make_run(run_length(tiles, thread.num_threads(), thread.index())))
    }

    /// The sum of `measure` over some tiles.
    pub(super) fn sum<T: Sum + Send>(
        &self,
        slots: &[Slot],
        cost: u64,
        measure: impl Fn(Slot) -> T + Sync,
    ) -> T {
        if self.is_worth_sharing(slots.len(), cost)
            && let Ok(team) = Team::borrow(self.threads)
        {
            return team.install(|| slots.par_iter().map(|&slot| measure(slot)).sum());
        }
        slots.iter().map(|&slot| measure(slot)).sum()
    }
}

/// Does `task` on the tiles of a thread's own queue, `size` at a time, and then on those of others.
fn work_off<T: TileTask>(task: &T, queues: &[Queue<'_>], thread: usize, size: usize) {
    let own = &queues[thread];
    let others = queues[thread + 1..].iter().chain(&queues[..thread]);
    loop {
        let (portion, next) = own.with(|tiles| {
            let portion = tiles.take_first(size);
            let next = tiles.slots.first();
            let preview = next.map(|&slot| task.preview(slot, tiles.contents(slot)));
            (portion, preview.unwrap_or_default())
        });
        if !portion.slots.is_empty() {
            task.run(portion, next, thread);
        } else if let Some(stolen) = others.clone().find_map(Queue::steal) {
            own.with(|tiles| *tiles = stolen);
        } else {
            return;
        }
    }
}
