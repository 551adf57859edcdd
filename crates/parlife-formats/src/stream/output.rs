//! A buffer for many very short writes.

use std::io::{BufWriter, IntoInnerError, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use parlife_model::Result;

/// Large enough to make system calls rare, and small enough to stay in cache.
const CAPACITY: usize = 1 << 16;

/// On lists and runs of cells, the usual level 6 takes four times as long to save a tenth at most.
const COMPRESSION: Compression = Compression::new(4);

/// Compresses what `contents` writes, as [`Writer::gzipped`](crate::Writer::gzipped) does.
pub fn gzip(
    destination: impl Write,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut encoder = BufWriter::new(GzEncoder::new(destination, COMPRESSION));
    contents(&mut encoder)?;
    Ok(encoder
        .into_inner()
        .map_err(IntoInnerError::into_error)?
        .finish()?
        .flush()?)
}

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
    pub(crate) fn new(destination: impl Write + 'a, gzip: bool) -> Self {
        let destination: Box<dyn Write> = Box::new(destination);
        let destination = match gzip {
            true => Destination::Gzip(Box::new(GzEncoder::new(destination, COMPRESSION))),
            false => Destination::Plain(destination),
        };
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
        if end < CAPACITY { Ok(()) } else { self.spill() }
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        match &mut self.destination {
            Destination::Plain(plain) => plain.write_all(&self.buffer)?,
            Destination::Gzip(gzip) => gzip.write_all(&self.buffer)?,
        }
        self.buffer.clear();
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.spill()?;
        let mut plain = match self.destination {
            Destination::Plain(plain) => plain,
            Destination::Gzip(gzip) => gzip.finish()?,
        };
        Ok(plain.flush()?)
    }
}
