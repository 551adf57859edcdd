//! Ranks as threads of one process, to test a job without MPI.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use parlife_model::Error;

use super::cluster::Cluster;
use super::communicator::Communicator;

struct Envelope {
    from: usize,
    tag: u8,
    message: Vec<u8>,
    /// Counts the sender's messages that still exist.
    _in_flight: Arc<()>,
}

struct ThreadRank {
    rank: usize,
    mailboxes: Arc<[Mutex<VecDeque<Envelope>>]>,
    /// Each message that this rank has sent holds a clone, until it is taken.
    in_flight: Arc<()>,
}

impl ThreadRank {
    fn mailbox(&self, rank: usize) -> MutexGuard<'_, VecDeque<Envelope>> {
        self.mailboxes[rank]
            .lock()
            .expect("nothing panics while it holds a mailbox")
    }
}

impl Communicator for ThreadRank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.mailboxes.len()
    }

    fn send(&mut self, to: usize, tag: u8, message: Vec<u8>) {
        self.mailbox(to).push_back(Envelope {
            from: self.rank,
            tag,
            message,
            _in_flight: self.in_flight.clone(),
        });
    }

    fn in_flight(&mut self) -> usize {
        Arc::strong_count(&self.in_flight) - 1
    }

    fn try_receive(&mut self, from: Option<usize>, tag: u8) -> Option<Vec<u8>> {
        let mut mailbox = self.mailbox(self.rank);
        let wanted = |envelope: &Envelope| {
            envelope.tag == tag && from.is_none_or(|from| from == envelope.from)
        };
        let index = mailbox.iter().position(wanted)?;
        mailbox.remove(index).map(|envelope| envelope.message)
    }
}

impl Cluster {
    /// Runs `job` as by [`Cluster::run`] on each of `ranks` threads, and returns their results in
    /// rank order.
    pub fn on_threads<T, E>(
        ranks: usize,
        job: impl Fn(&Self) -> Result<T, E> + Sync,
    ) -> Vec<Result<T, E>>
    where
        T: Send,
        E: Display + From<Error> + Send,
    {
        let mailboxes: Arc<[_]> = (0..ranks).map(|_| Mutex::default()).collect();
        thread::scope(|scope| {
            let spawn = |rank| {
                let communicator = ThreadRank {
                    rank,
                    mailboxes: mailboxes.clone(),
                    in_flight: Arc::new(()),
                };
                scope.spawn(|| Self::run(Box::new(communicator), &job))
            };
            let threads: Vec<_> = (0..ranks).map(spawn).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("`run` catches panics"))
                .collect()
        })
    }
}
