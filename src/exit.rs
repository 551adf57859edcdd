//! The exit statuses.

pub(crate) const SUCCESS: u8 = 0;
/// `check` has found a difference.
pub(crate) const DIFFERENT: u8 = 1;
/// Any error.
pub(crate) const FAILURE: u8 = 2;
/// A run that a signal has stopped exits with this plus the signal's number, as shells report it.
pub(crate) const SIGNALLED: u8 = 128;

/// Ends a command that has said all it has to say, with a status other than 0.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
pub(crate) struct Exit(pub(crate) u8);
