//! Typed messages between two ranks, and waiting for them.

use std::sync::PoisonError;
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Cluster, Communicator};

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
    Farewell,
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

impl Cluster {
    fn with<T>(&self, call: impl FnOnce(&mut dyn Communicator) -> T) -> T {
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

    /// Starts sending, and returns the size of the message in bytes.
    pub(crate) fn send(&self, to: usize, tag: Tag, value: &impl Serialize) -> usize {
        let message = postcard::to_allocvec(value).expect("messages are plain data");
        let size = message.len();
        self.with(|communicator| communicator.send(to, tag as u8, message));
        size
    }

    pub(crate) fn in_flight(&self) -> usize {
        if self.ranks == 1 {
            0
        } else {
            self.with(|communicator| communicator.in_flight())
        }
    }

    pub(crate) fn try_receive<T: DeserializeOwned>(
        &self,
        from: Option<usize>,
        tag: Tag,
    ) -> Option<T> {
        let message = self.with(|communicator| communicator.try_receive(from, tag as u8))?;
        Some(
            postcard::from_bytes(&message)
                .expect("all ranks make the same calls in the same order"),
        )
    }

    pub(crate) fn discard(&self, tag: Tag) {
        while self
            .with(|communicator| communicator.try_receive(None, tag as u8))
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

    /// Polls until there is a value, or another rank has failed.
    pub(crate) fn wait<T>(&self, mut ready: impl FnMut() -> Option<T>) -> T {
        poll(|| {
            ready().or_else(|| {
                self.stop_if_another_failed();
                None
            })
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
