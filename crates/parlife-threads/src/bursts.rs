//! Work that is parallel in bursts of a millisecond or less, such as the passes over a grid.
//!
//! A thread that waits in rayon falls asleep within microseconds, and waking it takes tens of them.
//! With nested joins, a burst ends in a chain of such wakings. So here nothing is nested, and
//! waiting threads only yield.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use rayon::Yield;

use crate::Team;

/// After so long a pause between bursts, the time that waking takes no longer matters.
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

impl Team {
    /// Runs `work` on one of the team's threads, while the others stay ready for its bursts.
    pub fn lead<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.install(|| {
            let leader = rayon::current_thread_index();
            // It is dropped even if the work panics.
            let under_way = Arc::new(());
            let watched = Arc::downgrade(&under_way);
            self.spawn_broadcast(move |thread| {
                if Some(thread.index()) != leader {
                    stay_ready(&watched);
                }
            });
            work()
        })
    }

    /// One burst: calls `work` once for each thread, and waits for all calls. Each gets the index of
    /// the thread that makes it. A thread that is held up is not waited for, so some may make no
    /// call and others several.
    pub fn share(&self, work: impl Fn(usize) + Sync) {
        let work_here = || work(rayon::current_thread_index().unwrap_or_default());
        self.scope(|scope| {
            let unfinished = Arc::new(());
            for _ in 1..self.current_num_threads() {
                let unfinished = Arc::clone(&unfinished);
                scope.spawn(|_| {
                    let _until_done = unfinished;
                    work_here();
                });
            }
            work_here();
            while Arc::strong_count(&unfinished) > 1 {
                run_a_job();
            }
        });
    }
}

fn stay_ready(under_way: &Weak<()>) {
    let mut last_job = Instant::now();
    while under_way.strong_count() > 0 && last_job.elapsed() < LONGEST_PAUSE {
        if run_a_job() {
            last_job = Instant::now();
        }
    }
}

/// Runs one of the team's jobs, or else lets other programs have the core. Says if there was a job.
fn run_a_job() -> bool {
    let has_run = rayon::yield_now() == Some(Yield::Executed);
    if !has_run {
        thread::yield_now();
    }
    has_run
}
