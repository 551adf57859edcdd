//! One grid, or many runs, across several processes.
//!
//! A [`Cluster`] is a group of *ranks* that all run the same program, as in MPI. Every rank calls
//! the same *collective* methods in the same order, and rank 0 alone reads and writes.
//!
//! | Module, from the lowest up | Job |
//! |---|---|
//! | `ranks` | Messages, collective operations, and what happens when a rank fails |
//! | `partition` | Dividing a grid into blocks of equal work |
//! | `transfer` | Moving cells between ranks |
//! | `engine` | [`ClusterEngine`]: the ranks' block engines, acting as one engine |
//! | `farm` | [`Cluster::farm`]: independent tasks on all threads of all ranks |

mod engine;
mod farm;
mod partition;
mod ranks;
mod transfer;

pub use engine::{ClusterEngine, Distribution, Workload};
pub use farm::Cancellation;
pub use partition::Partition;
pub use ranks::{Cluster, Communicator, Invocation};
