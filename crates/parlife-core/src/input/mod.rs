//! Where the cells come from: a pattern, a checkpoint or a soup.
//!
//! An [`Input`] says what to read. Opening it reads no more than a header, so that a job can be
//! checked before any cell is loaded.

mod header;
mod open;
mod options;

pub use self::header::InputHeader;
pub use self::open::OpenInput;
pub(crate) use self::open::PendingOrigin;
pub use self::options::Input;
