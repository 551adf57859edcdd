//! Looking at a file before deciding who reads it.

use std::io::{self, BufRead, Read};

use parlife_model::Result;

use super::input::Input;

/// The bytes of a file, with any gzip undone.
///
/// A pipe can be read only once. So a caller with a format of its own looks here for that format's
/// signature, and then either reads on, or hands the file to
/// [`Reader::open_unpacked`](crate::Reader::open_unpacked).
pub struct Unpacked<'a>(pub(crate) Input<'a>);

impl<'a> Unpacked<'a> {
    /// The source needs no buffering.
    pub fn new(source: impl Read + 'a) -> Result<Self> {
        Ok(Self(Input::new(source)?))
    }

    /// Moves past `signature` if it comes next, and says whether it did.
    pub fn strip_signature(&mut self, signature: &[u8]) -> Result<bool> {
        let is_there = self.0.peek(signature.len())?.starts_with(signature);
        if is_there {
            self.0.consume(signature.len());
        }
        Ok(is_there)
    }
}

impl BufRead for Unpacked<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.peek(1).map_err(io::Error::other)
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl Read for Unpacked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
