//! One rank's handle on the others: typed messages, and waiting for them.

use std::panic;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::communicator::Communicator;

/// What a message is for. A rank that runs ahead of another is never mistaken for one that is in
/// step, because each kind has a queue of its own.
#[derive(Clone, Copy)]
pub(crate) enum Tag {
    Collective,
    Halo,
    Shuffle,
    Merge,
    Farm,
    Failure,
    Shutdown,
}

impl Tag {
    /// The messages that a failure can leave unread.
    pub(crate) const WORK: [Self; 5] = [
        Self::Collective,
        Self::Halo,
        Self::Shuffle,
        Self::Merge,
        Self::Farm,
    ];
}

/// News that a rank has failed. Of several, the lowest rank's is the one reported.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) rank: usize,
    pub(super) cause: String,
}

/// One rank's handle on a group of ranks. Methods marked *collective* must be called by them all.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) rank: usize,
    pub(crate) ranks: usize,
    /// `None` once the job is over.
    communicator: Arc<Mutex<Option<Box<dyn Communicator>>>>,
}

impl Cluster {
    pub(super) fn new(communicator: Box<dyn Communicator>) -> Self {
        let (rank, ranks) = (communicator.rank(), communicator.ranks());
        Self {
            rank,
            ranks,
            communicator: Arc::new(Mutex::new(Some(communicator))),
        }
    }

    /// This process alone.
    pub fn solo() -> Self {
        Self {
            rank: 0,
            ranks: 1,
            communicator: Arc::default(),
        }
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn ranks(&self) -> usize {
        self.ranks
    }

    /// Whether this is rank 0, which does the reading and writing.
    pub fn is_root(&self) -> bool {
        self.rank == 0
    }

    pub(crate) fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.ranks).filter(|&rank| rank != self.rank)
    }

    fn with_communicator<T>(&self, call: impl FnOnce(&mut dyn Communicator) -> T) -> T {
        let mut communicator = self
            .communicator
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        call(
            communicator
                .as_deref_mut()
                .expect("a cluster was used after the end of its job"),
        )
    }

    pub(super) fn drop_communicator(&self) {
        self.communicator
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
    }

    /// Starts sending, and returns the size of the message in bytes.
    pub(crate) fn send(&self, to: usize, tag: Tag, value: &impl Serialize) -> usize {
        let message = postcard::to_allocvec(value).expect("messages are plain data");
        let size = message.len();
        self.with_communicator(|communicator| communicator.send(to, tag as u8, message));
        size
    }

    pub(crate) fn in_flight(&self) -> usize {
        if self.ranks == 1 {
            0
        } else {
            self.with_communicator(|communicator| communicator.in_flight())
        }
    }

    pub(crate) fn try_receive<T: DeserializeOwned>(
        &self,
        from: Option<usize>,
        tag: Tag,
    ) -> Option<T> {
        let message =
            self.with_communicator(|communicator| communicator.try_receive(from, tag as u8))?;
        Some(
            postcard::from_bytes(&message)
                .expect("all ranks make the same calls in the same order"),
        )
    }

    pub(crate) fn discard(&self, tag: Tag) {
        while self
            .with_communicator(|communicator| communicator.try_receive(None, tag as u8))
            .is_some()
        {}
    }

    pub(crate) fn receive<T: DeserializeOwned>(&self, from: usize, tag: Tag) -> T {
        self.wait(|| self.try_receive(Some(from), tag))
    }

    /// Waits until no more than `limit` of this rank's messages are in flight.
    pub(crate) fn wait_for_sends(&self, limit: usize) {
        self.wait(|| (self.in_flight() <= limit).then_some(()));
    }

    /// Unwinds to [`Cluster::run`], without the panic hook, if another rank has failed.
    pub(crate) fn stop_if_another_failed(&self) {
        if let Some(failure) = self.try_receive::<Failure>(None, Tag::Failure) {
            panic::resume_unwind(Box::new(failure));
        }
    }

    /// Polls until there is a value, or another rank has failed.
    pub(crate) fn wait<T>(&self, mut ready: impl FnMut() -> Option<T>) -> T {
        poll(|| {
            let value = ready();
            if value.is_none() {
                self.stop_if_another_failed();
            }
            value
        })
    }
}

/// Polls until there is a value. A short wait only yields, which keeps latency low even with more
/// ranks than cores. A long one sleeps, but oversleeps by no more than a fraction of its length.
pub(crate) fn poll<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    const SHORT_WAIT: Duration = Duration::from_millis(2);
    const LONGEST_SLEEP: Duration = Duration::from_millis(1);

    let start = Instant::now();
    loop {
        if let Some(value) = ready() {
            return value;
        }
        match start.elapsed() {
            waited if waited < SHORT_WAIT => thread::yield_now(),
            waited => thread::sleep((waited / 32).min(LONGEST_SLEEP)),
        }
    }
}
