//! A destination that has been found writable.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use parlife_formats::{Format, gzip};
use parlife_model::{Error, Result};

use super::identity::{FileId, StandardStream};
use super::replacement::{Durability, Replacement};
use super::source::blame;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that has been found writable, and has not been changed yet.
pub(crate) struct OpenDestination<'a> {
    /// What messages call it.
    name: Option<String>,
    place: Place<'a>,
    /// Whether standard output only looks like a terminal.
    is_relayed: bool,
}

enum Place<'a> {
    /// On every rank but 0.
    Nowhere,
    Stdout,
    Stderr,
    /// A device, a named pipe or an inherited descriptor, none of which can be replaced.
    Stream(File),
    Writer(Box<dyn Write + 'a>),
    /// A regular file that may not exist yet, by a path with no links in it.
    File(PathBuf),
}

/// A result that is written in full. Dropping it instead of committing it leaves a file as it was.
#[must_use]
pub(crate) struct Written {
    name: Option<String>,
    replacement: Option<Replacement>,
}

impl<'a> OpenDestination<'a> {
    pub(super) fn nowhere() -> Self {
        Self::new(None, Place::Nowhere)
    }

    pub(super) fn standard_output() -> Self {
        Self::new(Some("standard output".into()), Place::Stdout)
    }

    pub(super) fn writer(writer: Box<dyn Write + 'a>) -> Self {
        Self::new(None, Place::Writer(writer))
    }

    pub(super) fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        match Place::open(path) {
            Ok(place) => Ok(Self::new(Some(name), place)),
            Err(cause) => Err(Error::from(cause).context("cannot write").in_file(name)),
        }
    }

    fn new(name: Option<String>, place: Place<'a>) -> Self {
        Self {
            name,
            place,
            is_relayed: false,
        }
    }

    pub(super) fn relayed(self, is_relayed: bool) -> Self {
        Self { is_relayed, ..self }
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Names it in an error.
    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        blame(self.name(), error.into())
    }

    /// Where it is, if it is a regular file.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            _ => None,
        }
    }

    /// What writes straight to it, if it is not a regular file.
    pub(crate) fn stream(&mut self) -> Box<dyn Write + '_> {
        match &mut self.place {
            Place::Stdout => Box::new(io::stdout().lock()),
            Place::Stderr => Box::new(io::stderr()),
            Place::Stream(stream) => Box::new(stream),
            Place::Writer(writer) => Box::new(writer),
            Place::Nowhere | Place::File(_) => Box::new(io::sink()),
        }
    }

    /// Whether what is written is thrown away, because another rank writes it.
    pub(crate) fn is_nowhere(&self) -> bool {
        matches!(self.place, Place::Nowhere)
    }

    /// Whether it is standard output, by any name.
    pub(crate) fn is_standard_output(&self) -> bool {
        matches!(self.place, Place::Stdout)
    }

    /// Whether a person reads it as it is written.
    pub(crate) fn is_terminal(&self) -> bool {
        match &self.place {
            Place::Stdout => io::stdout().is_terminal() && !self.is_relayed,
            Place::Stderr => io::stderr().is_terminal(),
            Place::Stream(stream) => stream.is_terminal(),
            Place::File(_) | Place::Writer(_) | Place::Nowhere => false,
        }
    }

    /// Whether [`OpenDestination::write`] compresses, which a name that ends in `.gz` asks for.
    pub(crate) fn compresses(&self) -> bool {
        self.name()
            .is_some_and(|name| Format::is_gzip_path(name.as_ref()))
    }

    /// The regular file in which what is written ends up, if there is one.
    pub(super) fn file_id(&self) -> Option<FileId> {
        match &self.place {
            Place::Nowhere | Place::Writer(_) => None,
            Place::Stdout => StandardStream::Output.file_behind(),
            Place::Stderr => StandardStream::Error.file_behind(),
            Place::Stream(stream) => FileId::of_regular(&stream.metadata().ok()?),
            Place::File(path) => FileId::at(path),
        }
    }

    /// Takes what `contents` writes. A regular file gets it when that is committed.
    pub(crate) fn write(
        &mut self,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Written> {
        match self.write_unnamed(contents) {
            Ok(replacement) => Ok(Written {
                name: self.name.clone(),
                replacement,
            }),
            Err(error) if error.io_error().is_some() => Err(self.blame(error)),
            Err(error) => Err(error),
        }
    }

    fn write_unnamed(
        &mut self,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Option<Replacement>> {
        let compresses = self.compresses();
        let Some(path) = self.path() else {
            fill(&mut self.stream(), compresses, contents)?;
            return Ok(None);
        };
        let replacement = Replacement::new(path)?;
        fill(&mut replacement.file(), compresses, contents)?;
        Ok(Some(replacement))
    }
}

/// It is no error if the reader of a pipe does not want it all.
fn fill(
    out: &mut dyn Write,
    compresses: bool,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::new(out);
    let outcome = if compresses {
        gzip(&mut out, contents)
    } else {
        contents(&mut out)
    };
    let is_broken_pipe = |cause: &io::Error| cause.kind() == ErrorKind::BrokenPipe;
    match outcome.and_then(|()| Ok(out.flush()?)) {
        Err(error) if error.io_error().is_some_and(is_broken_pipe) => Ok(()),
        outcome => outcome,
    }
}

impl Written {
    /// Puts a file in its place.
    pub(crate) fn commit(self) -> Result<()> {
        self.commit_as(Durability::Cached)
    }

    /// Like [`Written::commit`], but waits until the file would survive a power cut.
    pub(crate) fn commit_durably(self) -> Result<()> {
        self.commit_as(Durability::OnDisk)
    }

    fn commit_as(self, durability: Durability) -> Result<()> {
        let Some(replacement) = self.replacement else {
            return Ok(());
        };
        replacement
            .commit(durability)
            .map_err(|cause| blame(self.name, cause.into()))
    }
}

impl Place<'_> {
    fn open(path: &Path) -> io::Result<Self> {
        let path = follow_links(path)?;
        if is_descriptor(&path) {
            return Self::open_descriptor(&path);
        }
        match fs::metadata(&path) {
            Ok(metadata) if !metadata.is_file() => return Self::open_stream(&path),
            // Opened although it will be replaced, so that a write-protected file is refused.
            Ok(_) => drop(File::options().write(true).open(&path)?),
            Err(error) if error.kind() == ErrorKind::NotFound => (),
            Err(error) => return Err(error),
        }
        // Only a trial: some file systems give the replacement a name, which a killed run would leave.
        Replacement::new(&path)?;
        Ok(Self::File(path))
    }

    /// A standard stream is not opened again, or the two would write over each other in a file.
    fn open_descriptor(path: &Path) -> io::Result<Self> {
        if StandardStream::Output.is_at(path) {
            Ok(Self::Stdout)
        } else if StandardStream::Error.is_at(path) {
            Ok(Self::Stderr)
        } else {
            Self::open_stream(path)
        }
    }

    fn open_stream(path: &Path) -> io::Result<Self> {
        File::options().append(true).open(path).map(Self::Stream)
    }
}

/// Like [`fs::canonicalize`], but the file need not exist and a descriptor is not looked behind.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
        let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), ends_in_slash)
        else {
            return Err(ErrorKind::IsADirectory.into());
        };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        if is_descriptor(&path) || !path.is_symlink() {
            break;
        }
        path = folder.join(fs::read_link(path)?);
    }
    Ok(path)
}

/// Whether the path is in `/dev/fd`, where `/dev/stdout` and a shell's `>(…)` lead.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|descriptors| path.parent() == Some(&descriptors))
}
