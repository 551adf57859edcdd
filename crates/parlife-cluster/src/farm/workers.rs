//! One rank's worker threads.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use parlife_model::{Error, Result, refuse};
use parlife_threads::Team;

use super::assignment::{Assignment, Delivery};

/// A worker starts no further task of an assignment after this long.
const TIME_SLICE: Duration = Duration::from_millis(50);

/// Tells a task that its result is no longer wanted.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Fails once the task should give up. Nobody sees the error.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Error::stopped());
        }
        Ok(())
    }
}

/// Threads that take assignments from one queue. Dropping this stops them.
pub(super) struct Workers<T> {
    assignments: Sender<Assignment>,
    deliveries: Receiver<thread::Result<Result<Delivery<T>>>>,
    cancellation: Cancellation,
}

impl<T> Workers<T> {
    /// Gives `direct` so many workers, and returns when it has and they have stopped. Each calls
    /// `new_worker` for the function that does a task.
    pub(super) fn scope<Worker: FnMut(u64, &Cancellation) -> Result<T>>(
        count: usize,
        new_worker: impl Fn() -> Worker + Sync,
        direct: impl FnOnce(Self) -> Result<()>,
    ) -> Result<()>
    where
        T: Send,
    {
        let team = match Team::borrow(count) {
            Ok(team) => team,
            Err(error) => refuse!(Limit, "cannot start {count} threads: {error}"),
        };
        let (assignments, queue) = crossbeam_channel::unbounded();
        let (finished, deliveries) = crossbeam_channel::unbounded();
        let cancellation = Cancellation::default();
        let workers = Self {
            assignments,
            deliveries,
            cancellation: cancellation.clone(),
        };
        let work = || {
            let mut worker = new_worker();
            for assignment in &queue {
                // A panic is passed on, or its assignment would be waited for for ever.
                let attempt =
                    AssertUnwindSafe(|| carry_out(&mut worker, assignment, &cancellation));
                // Nobody listens once the farm has ended.
                let _ = finished.send(panic::catch_unwind(attempt));
            }
        };
        team.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| work());
            direct(workers)
        })
    }

    pub(super) fn give(&self, assignment: Assignment) {
        self.assignments
            .send(assignment)
            .expect("the queue outlasts the workers");
    }

    /// A worker's results, if there are any within `timeout`.
    pub(super) fn collect(&self, timeout: Duration) -> Result<Option<Delivery<T>>> {
        match self.deliveries.recv_timeout(timeout) {
            Ok(Ok(delivery)) => delivery.map(Some),
            Ok(Err(payload)) => panic::resume_unwind(payload),
            Err(_) => Ok(None),
        }
    }
}

impl<T> Drop for Workers<T> {
    fn drop(&mut self) {
        self.cancellation.0.store(true, Ordering::Relaxed);
    }
}

/// Does the first tasks of an assignment, for one time slice.
fn carry_out<T>(
    worker: &mut impl FnMut(u64, &Cancellation) -> Result<T>,
    assignment: Assignment,
    cancellation: &Cancellation,
) -> Result<Delivery<T>> {
    let start = Instant::now();
    let mut results = Vec::new();
    for task in assignment.clone() {
        results.push(worker(task, cancellation)?);
        if start.elapsed() >= TIME_SLICE {
            break;
        }
    }
    Ok(Delivery {
        assignment,
        results,
    })
}
