//! A buffer for many very short writes.

use std::io::Write;

use flate2::write::GzEncoder;
use parlife_model::Result;

use super::gzip::COMPRESSION;

/// Large enough to make system calls rare, and small enough to stay in cache.
const CAPACITY: usize = 1 << 16;

enum Destination<'a> {
    Plain(Box<dyn Write + 'a>),
    Gzip(Box<GzEncoder<Box<dyn Write + 'a>>>),
}

/// Unlike a `BufWriter`, it can take a short piece of unknown length with one fixed-size copy.
pub(crate) struct Output<'a> {
    destination: Destination<'a>,
    buffer: Vec<u8>,
}

impl<'a> Output<'a> {
    pub(crate) fn plain(destination: impl Write + 'a) -> Self {
        Self::new(Destination::Plain(Box::new(destination)))
    }

    pub(crate) fn gzipped(destination: impl Write + 'a) -> Self {
        let destination: Box<dyn Write> = Box::new(destination);
        let encoder = GzEncoder::new(destination, COMPRESSION);
        Self::new(Destination::Gzip(Box::new(encoder)))
    }

    fn new(destination: Destination<'a>) -> Self {
        Self {
            destination,
            buffer: Vec::with_capacity(2 * CAPACITY),
        }
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.put_start(&bytes, bytes.as_ref().len())
    }

    /// Writes the first `count` of `bytes`, which is quickest when they are an array.
    #[inline]
    pub(crate) fn put_start(&mut self, bytes: impl AsRef<[u8]>, count: usize) -> Result<()> {
        let end = self.buffer.len() + count;
        self.buffer.extend_from_slice(bytes.as_ref());
        self.buffer.truncate(end);
        if end < CAPACITY {
            Ok(())
        } else {
            self.write_buffer()
        }
    }

    #[cold]
    fn write_buffer(&mut self) -> Result<()> {
        match &mut self.destination {
            Destination::Plain(plain) => plain.write_all(&self.buffer)?,
            Destination::Gzip(gzip) => gzip.write_all(&self.buffer)?,
        }
        self.buffer.clear();
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.write_buffer()?;
        let mut plain = match self.destination {
            Destination::Plain(plain) => plain,
            Destination::Gzip(gzip) => gzip.finish()?,
        };
        Ok(plain.flush()?)
    }
}
