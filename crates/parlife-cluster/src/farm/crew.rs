//! One rank's worker threads.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use parlife_model::{Result, refuse};

use super::{Batch, Order};

/// A worker starts no further task of an order after this long.
const SHIFT: Duration = Duration::from_millis(50);

/// Tells a task that its result is no longer wanted.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Fails once the task should give up. Nobody sees the error.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            refuse!(Stopped, "the task was called off")
        } else {
            Ok(())
        }
    }
}

/// Threads that take orders from one queue. Dropping it stops them.
pub(super) struct Crew<T> {
    orders: Sender<Order>,
    batches: Receiver<thread::Result<Result<Batch<T>>>>,
    stop: Stop,
}

impl<T> Crew<T> {
    pub(super) fn start<'scope, Worker: FnMut(u64, &Stop) -> Result<T>>(
        scope: &'scope Scope<'scope, '_>,
        workers: usize,
        hire: &'scope (impl Fn() -> Worker + Sync),
    ) -> Result<Self>
    where
        T: Send + 'scope,
    {
        let ((orders, queue), (finished, batches)) = (mpsc::channel(), mpsc::channel());
        let (queue, stop) = (Arc::new(Mutex::new(queue)), Stop::default());
        for _ in 0..workers {
            let (queue, finished, stop) = (queue.clone(), finished.clone(), stop.clone());
            let work = move || {
                let mut worker = hire();
                for order in std::iter::from_fn(|| queue.lock().ok()?.recv().ok()) {
                    // A panic is passed on, or its order would be waited for for ever.
                    let batch =
                        panic::catch_unwind(AssertUnwindSafe(|| shift(&mut worker, order, &stop)));
                    let _ = finished.send(batch);
                }
            };
            if let Err(error) = thread::Builder::new().spawn_scoped(scope, work) {
                refuse!(Limit, "cannot start {workers} threads: {error}");
            }
        }
        Ok(Self {
            orders,
            batches,
            stop,
        })
    }

    pub(super) fn give(&self, order: Order) {
        self.orders
            .send(order)
            .expect("the workers last as long as the crew");
    }

    /// A finished batch, if there is one within `patience`.
    pub(super) fn collect(&self, patience: Duration) -> Result<Option<Batch<T>>> {
        let batch = self.batches.recv_timeout(patience).ok();
        batch
            .map(|batch| batch.unwrap_or_else(|payload| panic::resume_unwind(payload)))
            .transpose()
    }
}

impl<T> Drop for Crew<T> {
    fn drop(&mut self) {
        self.stop.0.store(true, Ordering::Relaxed);
    }
}

fn shift<T>(
    worker: &mut impl FnMut(u64, &Stop) -> Result<T>,
    order: Order,
    stop: &Stop,
) -> Result<Batch<T>> {
    let (start, mut results) = (Instant::now(), Vec::new());
    for task in order.clone() {
        results.push(worker(task, stop)?);
        if start.elapsed() >= SHIFT {
            break;
        }
    }
    Ok(Batch { order, results })
}
