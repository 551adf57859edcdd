//! Writing a simulation's cells, in any format.
//!
//! An [`Output`] says what to write. Opening it settles the format and refuses whatever could not
//! be written, so that no run is wasted.

mod open;
mod options;

pub(crate) use self::open::{DefaultFormat, OpenOutput};
pub use self::options::{Output, Region};
