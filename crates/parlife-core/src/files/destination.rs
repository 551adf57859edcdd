//! Where results go: standard output, a stream, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use parlife_cluster::Cluster;
use parlife_formats::{Format, gzip};
use parlife_model::{Error, Result};

use super::identity::{FileId, StandardStream};
use super::replacement::{Durability, Replacement};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that has been found writable.
pub struct Destination {
    name: String,
    place: Place,
}

enum Place {
    /// On every rank but 0.
    Nowhere,
    Stdout,
    Stderr,
    /// A device, a named pipe or an inherited descriptor, none of which can be replaced.
    Stream(File),
    /// A regular file that may not exist yet, by a path with no links in it.
    File(PathBuf),
}

/// A result that is written in full. Dropping it instead of committing it leaves a file as it was.
#[must_use]
pub struct Written {
    name: String,
    replacement: Option<Replacement>,
}

impl Destination {
    /// Checks that `path` can be written, and changes no file. `-` or no path is standard output.
    /// On every rank but 0, what is written is thrown away.
    pub fn open(path: Option<&Path>, cluster: &Cluster) -> Result<Self> {
        if !cluster.is_root() {
            return Ok(Self {
                name: "the output".into(),
                place: Place::Nowhere,
            });
        }
        let Some(path) = path.filter(|&path| path != "-") else {
            return Ok(Self {
                name: "standard output".into(),
                place: Place::Stdout,
            });
        };
        let name = path.display().to_string();
        match Place::open(path) {
            Ok(place) => Ok(Self { name, place }),
            Err(cause) => Err(Error::from(cause).context("cannot write").in_file(name)),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it is, if it is a regular file.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place {
            Some(path)
        } else {
            None
        }
    }

    /// What writes straight to it, if it is not a regular file.
    pub fn stream(&self) -> Box<dyn Write + '_> {
        match &self.place {
            Place::Stdout => Box::new(io::stdout().lock()),
            Place::Stderr => Box::new(io::stderr()),
            Place::Stream(stream) => Box::new(stream),
            Place::Nowhere | Place::File(_) => Box::new(io::sink()),
        }
    }

    /// Whether what is written is thrown away, because another rank writes it.
    pub fn is_nowhere(&self) -> bool {
        matches!(self.place, Place::Nowhere)
    }

    /// Whether it is standard output, by any name.
    pub fn is_standard_output(&self) -> bool {
        matches!(self.place, Place::Stdout)
    }

    /// Whether it is a terminal.
    pub fn is_terminal(&self) -> bool {
        match &self.place {
            Place::Stdout => io::stdout().is_terminal(),
            Place::Stderr => io::stderr().is_terminal(),
            Place::Stream(stream) => stream.is_terminal(),
            Place::File(_) | Place::Nowhere => false,
        }
    }

    /// Whether [`Destination::write`] compresses, which a name that ends in `.gz` asks for.
    pub fn compresses(&self) -> bool {
        Format::is_gzip_path(self.name.as_ref())
    }

    /// The regular file in which what is written ends up, if there is one.
    pub(super) fn file_id(&self) -> Option<FileId> {
        match &self.place {
            Place::Nowhere => None,
            Place::Stdout => StandardStream::Output.file_behind(),
            Place::Stderr => StandardStream::Error.file_behind(),
            Place::Stream(stream) => FileId::of_regular(&stream.metadata().ok()?),
            Place::File(path) => FileId::at(path),
        }
    }

    /// Takes what `contents` writes. It is no error if the reader of a pipe does not want it all.
    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Written> {
        let replacement = match self.path() {
            None => self.fill(&mut self.stream(), contents).map(|()| None),
            Some(path) => self.fill_replacement(path, contents).map(Some),
        };
        match replacement {
            Ok(replacement) => Ok(Written {
                name: self.name.clone(),
                replacement,
            }),
            Err(error) if error.io_error().is_some() => Err(error.in_file(&self.name)),
            Err(error) => Err(error),
        }
    }

    fn fill_replacement(
        &self,
        path: &Path,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Replacement> {
        let replacement = Replacement::new(path)?;
        self.fill(&mut replacement.file(), contents)?;
        Ok(replacement)
    }

    fn fill(
        &self,
        sink: &mut dyn Write,
        contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut sink = BufWriter::new(sink);
        let outcome = if self.compresses() {
            gzip(&mut sink, contents)
        } else {
            contents(&mut sink)
        };
        match outcome.and_then(|()| Ok(sink.flush()?)) {
            Err(error) if error.io_error().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Written {
    /// Puts a file in its place.
    pub fn commit(self) -> Result<()> {
        self.commit_as(Durability::Cached)
    }

    /// Like [`Written::commit`], but waits until the file would survive a power cut.
    pub fn commit_durably(self) -> Result<()> {
        self.commit_as(Durability::OnDisk)
    }

    fn commit_as(self, durability: Durability) -> Result<()> {
        let Some(replacement) = self.replacement else {
            return Ok(());
        };
        replacement
            .commit(durability)
            .map_err(|cause| Error::from(cause).in_file(&self.name))
    }
}

impl Place {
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
