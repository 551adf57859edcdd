//! Dividing a grid into one block for each rank.

mod balance;
mod bisection;

pub(crate) use self::balance::Imbalance;
pub use self::bisection::Partition;
