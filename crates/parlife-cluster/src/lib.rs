//! One grid across several processes.
//!
//! A [`Cluster`] is a group of *ranks* that all run the same program, as in MPI. Each rank holds
//! one block of a simulation, and every rank calls the same methods of it
//! in the same order. Rank 0 alone reads and writes. One process is a cluster of one, on which
//! all of this comes to nothing.
//!
//! Everything here is built on the five methods of [`Communicator`], none of which waits for
//! another rank. The waiting is done in one place, which also listens for news of a failure. That
//! is why no error can leave a rank hanging; [`Cluster::run`] tells the rest.

mod balance;
mod batch;
mod collective;
mod farm;
mod halo;
mod invocation;
mod job;
mod layout;
mod merge;
mod message;
mod node;
mod share;
mod shuffle;
mod threads;

use std::sync::{Arc, Mutex};

pub use farm::Stop;
pub use invocation::Invocation;
pub use share::{CreateEngine, Held, Share, Snapshot, Stretch, Workload};

/// Carries bytes between ranks. Messages with the same sender, receiver and tag arrive in order,
/// and none is longer than `i32::MAX` bytes. A transport that breaks down must end the job.
pub trait Communicator: Send {
    /// This rank's number, from 0.
    fn rank(&self) -> usize;

    /// The number of ranks.
    fn ranks(&self) -> usize;

    /// Starts sending a message.
    fn send(&mut self, to: usize, tag: u8, message: Vec<u8>);

    /// How many of the messages that this rank has sent are still to be taken by their receivers.
    fn in_flight(&mut self) -> usize;

    /// Takes a message with this tag, from one rank or from any, if one has arrived.
    fn try_receive(&mut self, from: Option<usize>, tag: u8) -> Option<Vec<u8>>;
}

/// One rank's handle on a group of ranks. Methods marked *collective* must be called by them all.
#[derive(Clone)]
pub struct Cluster {
    rank: usize,
    ranks: usize,
    /// `None` once the job is over.
    communicator: Arc<Mutex<Option<Box<dyn Communicator>>>>,
}

impl Cluster {
    fn new(communicator: Box<dyn Communicator>) -> Self {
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

    fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.ranks).filter(|&rank| rank != self.rank)
    }
}
