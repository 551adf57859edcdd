//! The process's pool of worker threads.
//!
//! The pool lends its threads in *teams*. Whoever has parallel work borrows a [`Team`] of as many
//! threads as its settings allow, uses all of [`rayon`] on it, and drops it to give the threads back.
//!
//! ```
//! use parlife_threads::Team;
//! use rayon::prelude::*;
//!
//! let team = Team::borrow(2)?;
//! let sum: u64 = team.install(|| (1..=100u64).into_par_iter().sum());
//! assert_eq!(sum, 5050);
//! # Ok::<(), rayon::ThreadPoolBuildError>(())
//! ```
//!
//! - **Threads start when they are first borrowed,** and then serve one engine after another.
//! - **A team has one borrower at a time.** So each borrower gets exactly the threads that it asked
//!   for, and one that blocks, as a rank does for its halo, cannot hold up another.
//! - **The child of a `fork` starts afresh.** It has none of its parent's threads, so it leaves
//!   their teams and their lock alone.

mod bursts;

use std::ops::Deref;
use std::process;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Threads on loan from the pool. Keep one only for the length of a call, and never across a `fork`.
pub struct Team {
    /// `None` only while the team is being dropped.
    threads: Option<ThreadPool>,
    pool: &'static Pool,
}

impl Team {
    /// A team of `size` threads, at least one. It fails if the system refuses to start them.
    pub fn borrow(size: usize) -> Result<Self, ThreadPoolBuildError> {
        let size = size.max(1);
        let pool = Pool::of_this_process();
        let threads = match pool.take_idle(size) {
            Some(threads) => threads,
            None => ThreadPoolBuilder::new().num_threads(size).build()?,
        };
        Ok(Self {
            threads: Some(threads),
            pool,
        })
    }
}

impl Deref for Team {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        self.threads.as_ref().expect("a team has its threads")
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.pool.idle().extend(self.threads.take());
    }
}

/// The teams of one process that are not on loan.
struct Pool {
    process: u32,
    idle: Mutex<Vec<ThreadPool>>,
    /// In the child of a `fork`, this pool is the parent's, and here is the one that replaces it.
    successor: OnceLock<Box<Pool>>,
}

impl Pool {
    fn of_this_process() -> &'static Self {
        static FIRST: OnceLock<Box<Pool>> = OnceLock::new();

        let process = process::id();
        let mut place = &FIRST;
        loop {
            match place.get() {
                Some(pool) if pool.process == process && pool.successor.get().is_none() => {
                    return pool;
                }
                Some(inherited) => place = &inherited.successor,
                None => {
                    let pool = Self {
                        process,
                        idle: Mutex::default(),
                        successor: OnceLock::new(),
                    };
                    // If another thread came first, its pool is as good.
                    let _ = place.set(Box::new(pool));
                }
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<ThreadPool>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The idle team of this size that was used last, whose caches are the warmest.
    fn take_idle(&self, size: usize) -> Option<ThreadPool> {
        let mut idle = self.idle();
        let has_size = |team: &ThreadPool| team.current_num_threads() == size;
        if let Some(index) = idle.iter().rposition(has_size) {
            return Some(idle.remove(index));
        }
        // A new team is about to start. Of the others, only those of the latest size stay, or a
        // program that tries many sizes would pile up threads.
        let latest = idle.last().map(ThreadPool::current_num_threads);
        idle.retain(|team| Some(team.current_num_threads()) == latest);
        None
    }
}
