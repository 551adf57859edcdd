//! A fingerprint of what a run began from.

use std::cell::RefCell;
use std::io::{self, Read};
use std::num::ParseIntError;
use std::rc::Rc;

use parlife_formats::unpack_gzip;
use parlife_model::{Result, Soup};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

/// Tells the starting cells of one run from those of another.
///
/// It is a hash of what describes the cells: a soup's parameters, or a file's bytes and the options
/// that say how to read them. So it can be checked without loading a cell, and does not depend on
/// how an engine holds them. It catches accidents and is no defence against forgery.
/// `docs/checkpoint-format.md` defines it, and it must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Origin(u128);

impl Origin {
    /// The origin of a run that begins from a soup.
    pub(crate) fn of_soup(soup: Soup) -> Self {
        let (key, threshold) = soup.key_and_threshold();
        let description = format!("soup {key} {threshold}");
        Self(XxHash3_128::oneshot(description.as_bytes()))
    }

    /// The same on the plane, whose grid does not tell the soup's size.
    pub(crate) fn of_soup_on_plane(soup: Soup, (width, height): (u64, u64)) -> Self {
        let (key, threshold) = soup.key_and_threshold();
        let description = format!("soup {key} {threshold} {width} {height}");
        Self(XxHash3_128::oneshot(description.as_bytes()))
    }
}

impl From<Origin> for String {
    fn from(Origin(hash): Origin) -> Self {
        format!("{hash:032x}")
    }
}

impl TryFrom<String> for Origin {
    type Error = ParseIntError;

    fn try_from(digits: String) -> Result<Self, ParseIntError> {
        u128::from_str_radix(&digits, 16).map(Self)
    }
}

/// Finds the [`Origin`] of a file in the same pass that reads it, which is all that a pipe allows.
///
/// Clones share one position in the file. Give one to a reader of cells, and keep one to ask.
#[derive(Clone)]
pub(crate) struct OriginReader<'a>(Rc<RefCell<Hashing<'a>>>);

struct Hashing<'a> {
    source: Box<dyn Read + 'a>,
    hasher: XxHash3_128,
}

impl<'a> OriginReader<'a> {
    /// Gives the bytes of `source`, unpacked if they are gzipped.
    pub(crate) fn new(source: impl Read + 'a) -> Result<Self> {
        Ok(Self(Rc::new(RefCell::new(Hashing {
            source: unpack_gzip(source)?,
            hasher: XxHash3_128::new(),
        }))))
    }

    /// Reads what is left of the file, which no clone can read afterwards. `reading` is the name of
    /// its format, and then each option that changes which cells it stands for.
    pub(crate) fn origin(&self, reading: &[String]) -> Result<Origin> {
        io::copy(&mut self.clone(), &mut io::sink())?;
        let mut hasher = self.0.borrow().hasher.clone();
        for word in reading {
            hasher.write(b"\0");
            hasher.write(word.as_bytes());
        }
        Ok(Origin(hasher.finish_128()))
    }
}

impl Read for OriginReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut hashing = self.0.borrow_mut();
        let count = hashing.source.read(buffer)?;
        hashing.hasher.write(&buffer[..count]);
        if count == 0 && !buffer.is_empty() {
            // A terminal would wait for more if it were asked again.
            hashing.source = Box::new(io::empty());
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use parlife_formats::Reader;

    use super::*;

    #[test]
    fn an_edit_to_a_file_changes_its_origin() -> Result<()> {
        let file = OriginReader::new("x = 3, y = 1\n3o!".as_bytes())?;
        let reading = [Reader::open(file.clone(), None)?
            .header()
            .format
            .to_string()];
        let edited = OriginReader::new("x = 3, y = 1\n2o!".as_bytes())?;
        assert_ne!(file.origin(&reading)?, edited.origin(&reading)?);
        Ok(())
    }
}
