//! Passing assignments and results between rank 0 and all workers.

use std::time::Duration;

use parlife_model::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::assignment::{Assignment, Delivery};
use super::schedule::Schedule;
use super::workers::{Cancellation, Workers};
use crate::ranks::{Cluster, Tag};

/// How long a message from another rank may lie unread.
const POLL: Duration = Duration::from_millis(1);
/// How long an observed farm goes without a call of its sink.
const LONGEST_SILENCE: Duration = Duration::from_millis(50);

/// What rank 0 tells another rank.
#[derive(Serialize, Deserialize)]
enum Instruction {
    Assign(Assignment),
    End,
}

/// What another rank tells rank 0.
#[derive(Serialize, Deserialize)]
enum Reply<T> {
    Delivered { rank: usize, delivery: Delivery<T> },
    Ended,
}

impl Cluster {
    /// Does the tasks below `tasks`, with `workers` threads on this rank. Collective.
    ///
    /// Each thread calls `new_worker` for the function that does a task. On rank 0, `sink` gets all the
    /// results in order, some at a time, with the number of the first. An error from it ends the
    /// farm early, and the other ranks then return `Ok`.
    pub fn farm<T, Worker>(
        &self,
        tasks: u64,
        workers: usize,
        new_worker: impl Fn() -> Worker + Sync,
        mut sink: impl FnMut(u64, Vec<T>) -> Result<()>,
    ) -> Result<()>
    where
        T: Send + Serialize + DeserializeOwned,
        Worker: FnMut(u64, &Cancellation) -> Result<T>,
    {
        self.farm_observed(tasks, workers, new_worker, |first, results| {
            if results.is_empty() {
                return Ok(());
            }
            sink(first, results)
        })
    }

    /// Like [`Cluster::farm`], but while no result comes, `sink` is called with none, several times
    /// a second. So it can end the farm in the middle of long tasks.
    pub fn farm_observed<T, Worker>(
        &self,
        tasks: u64,
        workers: usize,
        new_worker: impl Fn() -> Worker + Sync,
        sink: impl FnMut(u64, Vec<T>) -> Result<()>,
    ) -> Result<()>
    where
        T: Send + Serialize + DeserializeOwned,
        Worker: FnMut(u64, &Cancellation) -> Result<T>,
    {
        let workers_by_rank = self.gather(workers);
        Workers::scope(workers, new_worker, |workers| {
            let Some(workers_by_rank) = workers_by_rank else {
                return self.relay(&workers);
            };
            let outcome = self.direct(&workers, Schedule::new(tasks, &workers_by_rank), sink);
            drop(workers);
            self.end_relays::<T>();
            outcome
        })
    }

    /// Rank 0's part: hands out all tasks, and passes on their results.
    fn direct<T: DeserializeOwned>(
        &self,
        workers: &Workers<T>,
        mut schedule: Schedule<T>,
        mut sink: impl FnMut(u64, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let timeout = if self.ranks == 1 {
            LONGEST_SILENCE
        } else {
            POLL
        };
        while !schedule.is_finished() {
            // Assignments go first, so that the workers are busy while the sink is.
            while let Some((rank, assignment)) = schedule.next_assignment() {
                if rank == 0 {
                    workers.give(assignment);
                } else {
                    self.post(rank, &Instruction::Assign(assignment));
                }
            }
            if let Some((first, results)) = schedule.next_results() {
                sink(first, results)?;
            } else if let Some(Reply::Delivered { rank, delivery }) = self.look_for(None) {
                schedule.record(rank, delivery);
            } else {
                sink(schedule.delivered(), Vec::new())?;
                if let Some(delivery) = workers.collect(timeout)? {
                    schedule.record(0, delivery);
                }
            }
        }
        Ok(())
    }

    /// Another rank's part: passes assignments to its workers, and their results back.
    fn relay<T: Serialize>(&self, workers: &Workers<T>) -> Result<()> {
        let rank = self.rank;
        loop {
            match self.look_for(Some(0)) {
                Some(Instruction::Assign(assignment)) => workers.give(assignment),
                Some(Instruction::End) => break,
                None => {
                    if let Some(delivery) = workers.collect(POLL)? {
                        self.post(0, &Reply::Delivered { rank, delivery });
                    }
                }
            }
        }
        self.post(0, &Reply::<T>::Ended);
        self.wait_for_sends(0);
        Ok(())
    }

    /// Ends every relay, and leaves no delivery for a later farm to find.
    fn end_relays<T: DeserializeOwned>(&self) {
        for rank in self.others() {
            self.post(rank, &Instruction::End);
        }
        for rank in self.others() {
            while let Reply::<T>::Delivered { .. } = self.receive(rank, Tag::Farm) {}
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
    use std::thread;

    use parlife_model::{Error, ErrorKind};

    use super::*;
    use crate::farm::schedule::MAX_LEAD;

    fn squares(cluster: &Cluster, tasks: u64) -> Result<Vec<u64>> {
        let mut all = Vec::new();
        let new_worker = || |task, _: &Cancellation| Ok(task * task);
        cluster.farm(tasks, 1 + cluster.rank % 3, new_worker, |first, results| {
            assert_eq!(first, all.len() as u64);
            all.extend(results);
            Ok(())
        })?;
        Ok(all)
    }

    /// A task that ends only when the farm does.
    fn endless(cancellation: &Cancellation) -> Result<u64> {
        loop {
            cancellation.check()?;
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
        let worker = |task, _: &Cancellation| {
            if task == 0 {
                while done.load(SeqCst) < MAX_LEAD - 1 {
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
        Cluster::solo()
            .farm(2 * MAX_LEAD, 2, || worker, sink)
            .unwrap();
        assert_eq!(before_the_first, Some(MAX_LEAD - 1));
    }

    #[test]
    fn an_error_from_the_sink_stops_all_ranks_and_leaves_them_fit_for_more() {
        let job = |cluster: &Cluster| {
            let new_worker = || {
                |task, cancellation: &Cancellation| {
                    if task == 0 {
                        Ok(0)
                    } else {
                        endless(cancellation)
                    }
                }
            };
            let outcome = cluster.farm(100, 2, new_worker, |_, _| {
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
                let worker = |_, cancellation: &Cancellation| match cluster.rank == culprit {
                    true if panics => panic!("broken"),
                    true => Err(Error::new(ErrorKind::Invalid, "broken")),
                    false => endless(cancellation),
                };
                cluster.farm(100, 2, || worker, |_, _| Ok(()))
            };
            for outcome in Cluster::on_threads(3, job) {
                assert!(outcome.unwrap_err().to_string().ends_with("broken"));
            }
        }
    }
}
