//! Where bytes go.

use std::io::Write;
use std::path::{Path, PathBuf};

use parlife_cluster::Cluster;
use parlife_model::Result;

use super::open_destination::OpenDestination;

/// A file or a stream that is still to be opened. On a cluster, only rank 0 opens it.
///
/// A file appears whole or not at all: until all of it is written, an old one stays as it was.
/// A name that ends in `.gz` compresses it. It is no error if the reader of a pipe leaves early.
///
/// ```
/// use parlife_core::{Destination, Error};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("blinker.cells");
/// Destination::file(&path).write(|out| Ok(out.write_all(b"OOO\n")?))?;
///
/// let failure = Destination::file(&path).write(|out| {
///     out.write_all(b"half")?;
///     Err(Error::stopped())
/// });
/// assert!(failure.is_err());
/// assert_eq!(std::fs::read(&path)?, b"OOO\n");
/// # Ok::<(), Error>(())
/// ```
pub struct Destination<'a> {
    place: Place<'a>,
    is_relayed: bool,
}

enum Place<'a> {
    File(PathBuf),
    StandardOutput,
    Writer(Box<dyn Write + 'a>),
}

impl<'a> Destination<'a> {
    /// The file at a path. A device or a named pipe is written to directly.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::new(Place::File(path.as_ref().into()))
    }

    /// The process's standard output.
    pub fn standard_output() -> Self {
        Self::new(Place::StandardOutput)
    }

    /// Anything that takes bytes, such as a `&mut Vec<u8>`. It needs no buffering.
    pub fn writer(writer: impl Write + 'a) -> Self {
        Self::new(Place::Writer(Box::new(writer)))
    }

    fn new(place: Place<'a>) -> Self {
        Self {
            place,
            is_relayed: false,
        }
    }

    /// Says that standard output is only relayed through a terminal, as some MPI launchers do, so
    /// that a binary format is not refused there.
    pub fn relayed(self, is_relayed: bool) -> Self {
        Self { is_relayed, ..self }
    }

    /// Gives it what `contents` writes.
    pub fn write(self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.open(&Cluster::solo())?.write(contents)?.commit()
    }

    /// Fails if it is a file that cannot be written, and changes nothing. A pipe or a device is not
    /// tried, as its reader would take that for the end.
    pub fn check_writable(&self) -> Result<()> {
        match self.path() {
            Some(path) if path.is_file() || path.is_dir() || !path.exists() => {
                OpenDestination::file(path).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The path as it was given.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            Place::StandardOutput | Place::Writer(_) => None,
        }
    }

    /// Checks that it can be written, and changes no file.
    pub(crate) fn open(self, cluster: &Cluster) -> Result<OpenDestination<'a>> {
        let opened = match self.place {
            _ if !cluster.is_root() => OpenDestination::nowhere(),
            Place::File(path) => OpenDestination::file(&path)?,
            Place::StandardOutput => OpenDestination::standard_output(),
            Place::Writer(writer) => OpenDestination::writer(writer),
        };
        Ok(opened.relayed(self.is_relayed))
    }
}
