//! Where bytes come from.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parlife_model::{Error, Result};

use super::identity::{FileId, StandardStream};

/// A file or a stream that is still to be opened. On a cluster, only rank 0 opens it.
pub struct Source<'a>(Place<'a>);

enum Place<'a> {
    Named(InputFile),
    Reader(Box<dyn Read + 'a>),
}

/// A source that messages can name, and that a result could overwrite.
#[derive(Clone)]
pub(crate) enum InputFile {
    Path(PathBuf),
    StandardInput,
}

impl<'a> Source<'a> {
    /// The file at a path.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self(Place::Named(InputFile::Path(path.as_ref().into())))
    }

    /// The process's standard input.
    pub fn standard_input() -> Self {
        Self(Place::Named(InputFile::StandardInput))
    }

    /// Anything that gives bytes, such as a `&[u8]`. It needs no buffering.
    pub fn reader(reader: impl Read + 'a) -> Self {
        Self(Place::Reader(Box::new(reader)))
    }

    /// What messages call it. A reader has no name.
    pub fn name(&self) -> Option<String> {
        self.input_file().map(InputFile::to_string)
    }

    /// Opens it and gives its bytes to `read`. An error from either names the file.
    pub fn read<T>(self, read: impl FnOnce(Box<dyn Read + 'a>) -> Result<T>) -> Result<T> {
        let file = self.input_file().cloned();
        let outcome = self.open().and_then(read);
        outcome.map_err(|error| blame(file.as_ref(), error))
    }

    fn open(self) -> Result<Box<dyn Read + 'a>> {
        match self.0 {
            Place::Named(InputFile::Path(path)) => match File::open(path) {
                Ok(file) => Ok(Box::new(file)),
                Err(cause) => Err(Error::from(cause).context("cannot read")),
            },
            Place::Named(InputFile::StandardInput) => Ok(Box::new(io::stdin())),
            Place::Reader(reader) => Ok(reader),
        }
    }

    pub(crate) fn input_file(&self) -> Option<&InputFile> {
        match &self.0 {
            Place::Named(file) => Some(file),
            Place::Reader(_) => None,
        }
    }
}

impl InputFile {
    /// The regular file that is read, if there is one.
    pub(super) fn id(&self) -> Option<FileId> {
        match self {
            Self::Path(path) => FileId::at(path),
            Self::StandardInput => StandardStream::Input.file_behind(),
        }
    }
}

impl fmt::Display for InputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::StandardInput => f.write_str("standard input"),
        }
    }
}

/// Names the file in an error, if it has a name.
pub(crate) fn blame(file: Option<impl fmt::Display>, error: Error) -> Error {
    match file {
        Some(file) => error.in_file(file),
        None => error,
    }
}
