//! Where bytes come from and go to, and the checks that keep a job from destroying a file.
//!
//! Whatever can go wrong with a file is found out before the run, when no work is lost by it. A
//! [`Destination`] becomes an [`OpenDestination`] once it has been found writable, and [`JobFiles`]
//! checks that no two of a job's files are one.

mod destination;
mod distinct;
mod identity;
mod open_destination;
mod replacement;
mod source;

pub use self::destination::Destination;
pub(crate) use self::distinct::JobFiles;
pub(crate) use self::open_destination::{OpenDestination, Written};
pub use self::source::Source;
pub(crate) use self::source::{InputFile, blame};
