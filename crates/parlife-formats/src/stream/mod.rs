//! Bytes in and out: buffers, gzip, and line ends.

pub(crate) mod gzip;
pub(crate) mod input;
pub(crate) mod output;
pub(crate) mod preview;
pub(crate) mod unpacked;
