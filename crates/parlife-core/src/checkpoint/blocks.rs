//! A stream of bytes in checksummed blocks, so that no damaged byte is ever acted on.
//!
//! A block is its length, its bytes, and the CRC-32 of the bytes of all blocks so far. So blocks
//! cannot be lost or swapped unnoticed either. An empty block ends the file.

use std::io::{self, BufRead, Read, Write};

use crc32fast::Hasher;
use parlife_formats::Unpacked;
use parlife_model::{Error, ErrorKind, Result};

/// The most bytes in a block.
const BLOCK: usize = 1 << 16;

pub(super) struct BlockWriter<W> {
    out: W,
    block: Vec<u8>,
    checksum: Hasher,
}

impl<W: Write> BlockWriter<W> {
    pub(super) fn new(out: W) -> Self {
        Self {
            out,
            block: Vec::with_capacity(BLOCK),
            checksum: Hasher::new(),
        }
    }

    fn end_block(&mut self) -> io::Result<()> {
        self.checksum.update(&self.block);
        let length = self.block.len() as u32;
        let checksum = self.checksum.clone().finalize();
        self.out.write_all(&length.to_le_bytes())?;
        self.out.write_all(&self.block)?;
        self.block.clear();
        self.out.write_all(&checksum.to_le_bytes())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.end_block()?;
        self.out.flush()
    }
}

impl<W: Write> Write for BlockWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.block.len() == BLOCK {
            self.end_block()?;
        }
        let count = bytes.len().min(BLOCK - self.block.len());
        self.block.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.block.is_empty() {
            Ok(())
        } else {
            self.end_block()
        }
    }
}

pub(super) struct BlockReader<'a> {
    input: Unpacked<'a>,
    block: Vec<u8>,
    consumed: usize,
    checksum: Hasher,
}

impl<'a> BlockReader<'a> {
    pub(super) fn new(input: Unpacked<'a>) -> Self {
        Self {
            input,
            block: Vec::new(),
            consumed: 0,
            checksum: Hasher::new(),
        }
    }

    fn take_bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count);
        let mut next = self.input.by_ref().take(count as u64);
        if next.read_to_end(&mut bytes)? < count {
            return Err(damaged("it is cut short"));
        }
        Ok(bytes)
    }

    fn take_number(&mut self) -> Result<u32> {
        let bytes = self.take_bytes(size_of::<u32>())?;
        Ok(u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes)))
    }

    fn next_block(&mut self) -> Result<()> {
        let length = self.take_number()? as usize;
        if length > BLOCK {
            return Err(damaged("a block is too long"));
        }
        let block = self.take_bytes(length)?;
        self.checksum.update(&block);
        if self.take_number()? != self.checksum.clone().finalize() {
            return Err(damaged("a checksum is wrong"));
        }
        self.block = block;
        self.consumed = 0;
        Ok(())
    }

    /// Checks that the file ends here.
    pub(super) fn finish(mut self) -> Result<()> {
        if self.consumed == self.block.len() {
            self.next_block()?;
        }
        if !self.block.is_empty() || !self.input.fill_buf()?.is_empty() {
            return Err(damaged("it goes on after the cells"));
        }
        Ok(())
    }
}

/// Whoever reads knows that more is to come, so the end is an error.
impl BufRead for BlockReader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.block.len() {
            self.next_block().map_err(io::Error::other)?;
        }
        match &self.block[self.consumed..] {
            [] => Err(io::Error::other(damaged("it ends too soon"))),
            bytes => Ok(bytes),
        }
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

impl Read for BlockReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Malformed,
        format!("the checkpoint is damaged: {cause}"),
    )
}
