//! Independent tasks of unknown length, on every thread of every rank, with results in order.
//!
//! Rank 0 hands each idle worker an *order*: a range of task numbers. The worker comes back when
//! it is done or its time is up, and what it left is handed out again. So no worker sits on tasks
//! that another could do, whatever they cost. Each rank's own thread does no task. It only passes
//! orders and results along, which keeps all communication on that thread.

mod crew;
mod ledger;

use std::ops::Range;
use std::thread;
use std::time::Duration;

use parlife_model::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::crew::Crew;
pub use self::crew::Stop;
use self::ledger::Ledger;
use super::Cluster;
use super::message::Tag;

/// How long a message from another rank may lie unread.
const POLL: Duration = Duration::from_millis(1);

type Order = Range<u64>;

/// The results of the first tasks of an order. There is at least one.
#[derive(Serialize, Deserialize)]
struct Batch<T> {
    order: Order,
    results: Vec<T>,
}

impl Cluster {
    /// Does the tasks below `tasks`, with `workers` threads on this rank. Collective.
    ///
    /// Each thread calls `hire` for the function that does a task. On rank 0, `sink` gets all the
    /// results in order, some at a time, with the number of the first. An error from it ends the
    /// farm early, and the other ranks then return `Ok`.
    pub fn farm<T, Worker>(
        &self,
        tasks: u64,
        workers: usize,
        hire: impl Fn() -> Worker + Sync,
        sink: impl FnMut(u64, Vec<T>) -> Result<()>,
    ) -> Result<()>
    where
        T: Send + Serialize + DeserializeOwned,
        Worker: FnMut(u64, &Stop) -> Result<T>,
    {
        let workers_by_rank = self.gather(workers);
        thread::scope(|scope| {
            let crew = Crew::start(scope, workers, &hire)?;
            let Some(workers_by_rank) = workers_by_rank else {
                return self.relay(&crew);
            };
            let outcome = self.direct(&crew, Ledger::new(tasks, &workers_by_rank), sink);
            drop(crew);
            self.dismiss::<T>();
            outcome
        })
    }

    fn direct<T: DeserializeOwned>(
        &self,
        crew: &Crew<T>,
        mut ledger: Ledger<T>,
        mut sink: impl FnMut(u64, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        while !ledger.is_finished() {
            // Orders go first, so that the workers are busy while the sink is.
            while let Some((rank, order)) = ledger.next_order() {
                if rank == 0 {
                    crew.give(order)
                } else {
                    self.post(rank, &Some(order))
                }
            }
            if let Some((first, results)) = ledger.next_results() {
                sink(first, results)?;
            } else if let Some(Some((rank, batch))) = self.look_for(None) {
                ledger.record(rank, batch);
            } else if let Some(batch) =
                crew.collect(if self.ranks == 1 { Duration::MAX } else { POLL })?
            {
                ledger.record(0, batch);
            }
        }
        Ok(())
    }

    /// Passes orders down and batches up. `None` in place of either is the last message.
    fn relay<T: Serialize>(&self, crew: &Crew<T>) -> Result<()> {
        loop {
            match self.look_for(Some(0)) {
                Some(Some(order)) => crew.give(order),
                Some(None) => break,
                None => {
                    if let Some(batch) = crew.collect(POLL)? {
                        self.post(0, &Some((self.rank, batch)));
                    }
                }
            }
        }
        self.post(0, &None::<()>);
        self.wait_for_sends(0);
        Ok(())
    }

    /// Ends every relay, and leaves no batch for a later farm to find.
    fn dismiss<T: DeserializeOwned>(&self) {
        self.others()
            .for_each(|rank| self.post(rank, &None::<Order>));
        for rank in self.others() {
            while self
                .receive::<Option<(usize, Batch<T>)>>(rank, Tag::Farm)
                .is_some()
            {}
        }
        self.wait_for_sends(0);
    }

    fn post(&self, to: usize, message: &impl Serialize) {
        self.send(to, Tag::Farm, message);
        // Counting the messages in flight is what frees those that have arrived.
        self.in_flight();
    }

    fn look_for<M: DeserializeOwned>(&self, from: Option<usize>) -> Option<M> {
        if self.ranks == 1 {
            return None;
        }
        self.stop_if_another_failed();
        self.try_receive(from, Tag::Farm)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicU64;
    use std::sync::atomic::Ordering::SeqCst;

    use parlife_model::{Error, ErrorKind};

    use super::ledger::LEAD;
    use super::*;

    fn squares(cluster: &Cluster, tasks: u64) -> Result<Vec<u64>> {
        let mut all = Vec::new();
        let hire = || |task, _: &Stop| Ok(task * task);
        cluster.farm(tasks, 1 + cluster.rank % 3, hire, |first, results| {
            assert_eq!(first, all.len() as u64);
            all.extend(results);
            Ok(())
        })?;
        Ok(all)
    }

    /// A task that ends only when the farm does.
    fn endless(stop: &Stop) -> Result<u64> {
        loop {
            stop.check()?;
            thread::sleep(POLL);
        }
    }

    #[test]
    fn results_come_in_order_from_any_number_of_ranks() {
        for (ranks, tasks) in [(1, 0), (1, 9999), (3, 1), (5, 9999)] {
            let all = Cluster::on_threads(ranks, |cluster| squares(cluster, tasks)).remove(0);
            assert_eq!(
                all.unwrap(),
                (0..tasks).map(|task| task * task).collect::<Vec<_>>()
            );
        }
    }

    #[test]
    fn one_slow_task_holds_up_the_others_only_when_they_are_far_ahead() {
        let done = AtomicU64::new(0);
        let worker = |task, _: &Stop| {
            if task == 0 {
                while done.load(SeqCst) < LEAD - 1 {
                    thread::sleep(POLL);
                }
                thread::sleep(20 * POLL);
            }
            Ok(done.fetch_add(1, SeqCst))
        };
        let mut before_the_first = None;
        let sink = |_, results: Vec<u64>| {
            before_the_first.get_or_insert(results[0]);
            Ok(())
        };
        Cluster::solo().farm(2 * LEAD, 2, || worker, sink).unwrap();
        assert_eq!(before_the_first, Some(LEAD - 1));
    }

    #[test]
    fn an_error_from_the_sink_stops_all_ranks_and_leaves_them_fit_for_more() {
        let job = |cluster: &Cluster| {
            let hire = || |task, stop: &Stop| if task == 0 { Ok(0) } else { endless(stop) };
            let outcome = cluster.farm(100, 2, hire, |_, _| {
                Err(Error::new(ErrorKind::Invalid, "enough"))
            });
            assert_eq!(outcome.is_err(), cluster.is_root());
            squares(cluster, 3)
        };
        assert_eq!(Cluster::on_threads(3, job).remove(0).unwrap(), [0, 1, 4]);
    }

    #[test]
    fn a_task_that_fails_or_panics_ends_the_job() {
        for (culprit, panics) in [(0, false), (2, false), (0, true), (1, true)] {
            let job = |cluster: &Cluster| {
                let worker = |_, stop: &Stop| match cluster.rank == culprit {
                    true if panics => panic!("broken"),
                    true => Err(Error::new(ErrorKind::Invalid, "broken")),
                    false => endless(stop),
                };
                cluster.farm(100, 2, || worker, |_, _| Ok(()))
            };
            for outcome in Cluster::on_threads(3, job) {
                assert!(outcome.unwrap_err().to_string().ends_with("broken"));
            }
        }
    }
}
