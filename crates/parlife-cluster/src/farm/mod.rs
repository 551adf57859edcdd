//! Independent tasks of unknown length, on every thread of every rank, with results in order.
//!
//! Rank 0 hands each idle worker an *assignment*: a range of task numbers. The worker comes back
//! when it is done or its time is up, and what it left is handed out again. So no worker sits on
//! tasks that another could do, whatever they cost. Each rank's own thread does no task. It only
//! passes assignments and results along, which keeps all communication on that thread.

mod assignment;
mod dispatch;
mod schedule;
mod workers;

pub use self::workers::Cancellation;
