//! Many soups, each run until it settles.
//!
//! The runs are independent, so each thread of each rank takes whole runs and no cell ever
//! crosses between them. A small grid stays in one core's cache from start to end. A large one is an
//! ordinary [`Simulation`](crate::Simulation).
//!
//! [`Ensemble::run`] gives the outcomes to a closure. A [`Table`] writes them as CSV, and takes their
//! [`Means`].

mod allotment;
mod means;
mod outcome;
mod partial;
mod plane;
mod row;
mod runs;
mod summary;
mod table;

pub use self::means::Means;
pub use self::outcome::{Conditions, Fate, Outcome};
pub use self::runs::Ensemble;
pub use self::summary::{Mean, Summary};
pub use self::table::Table;
