//! Packing and unpacking with gzip.

use std::io::{self, BufWriter, Cursor, IntoInnerError, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use parlife_model::Result;

const SIGNATURE: [u8; 2] = [0x1F, 0x8B];

/// On lists and runs of cells, the usual level 6 takes four times as long to save a tenth at most.
pub(super) const COMPRESSION: Compression = Compression::new(4);

/// Compresses what `contents` writes, as [`Writer::gzipped`](crate::Writer::gzipped) does.
pub fn gzip(
    destination: impl Write,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut buffer = BufWriter::new(GzEncoder::new(destination, COMPRESSION));
    contents(&mut buffer)?;
    let encoder = buffer.into_inner().map_err(IntoInnerError::into_error)?;
    Ok(encoder.finish()?.flush()?)
}

/// The bytes of `source`, unpacked if they are gzipped.
pub fn unpack_gzip<'a>(mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    source.by_ref().take(2).read_to_end(&mut start)?;
    let is_gzipped = start == SIGNATURE;
    let whole = Cursor::new(start).chain(source);
    if is_gzipped {
        Ok(Box::new(Gunzip(MultiGzDecoder::new(whole))))
    } else {
        Ok(Box::new(whole))
    }
}

/// Says in plain words what the decoder's errors mean.
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let invalid_data = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => invalid_data("the gzip data is truncated".into()),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                invalid_data(format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })
    }
}
