//! A group of ranks: messages, collective operations and failures.
//!
//! Everything is built on the five methods of [`Communicator`], none of which waits for another
//! rank. The waiting is done in one place, which also listens for news of a failure. That is why no
//! error can leave a rank hanging; [`Cluster::run`] tells the rest.

mod cluster;
mod collective;
mod communicator;
mod invocation;
mod lifetime;
mod machine;
mod threads;

pub use self::cluster::Cluster;
pub(crate) use self::cluster::Tag;
pub(crate) use self::collective::Consensus;
pub use self::communicator::Communicator;
pub use self::invocation::Invocation;
