//! Where results go: standard output, a stream, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use parlife_core::Error;
use parlife_core::cluster::Cluster;
use parlife_core::formats::{Format, gzip};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that has been found writable.
pub(crate) struct Destination {
    name: String,
    place: Place,
}

enum Place {
    /// On every rank but 0.
    Nowhere,
    Stdout,
    /// A device, a named pipe or an inherited descriptor, none of which can be replaced.
    Stream(File),
    /// A regular file that may not exist yet, by a path with no links in it.
    File(PathBuf),
}

/// A result that is written in full. Dropping it instead of committing it leaves a file as it was.
#[must_use]
pub(crate) struct Written {
    name: String,
    replacement: Option<AtomicWriteFile>,
}

impl Destination {
    /// Checks that `path` can be written, and changes no file. `-` or no path is standard output.
    pub(crate) fn open(path: Option<&Path>, cluster: &Cluster) -> Result<Self> {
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
        let place = Place::open(path).with_context(|| format!("{name}: cannot write"))?;
        Ok(Self { name, place })
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Where it is, if it is a regular file.
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place {
            Some(path)
        } else {
            None
        }
    }

    /// What writes straight to it, if it is not a regular file.
    pub(crate) fn stream(&self) -> Box<dyn Write + '_> {
        match &self.place {
            Place::Stdout => Box::new(io::stdout().lock()),
            Place::Stream(stream) => Box::new(stream),
            Place::Nowhere | Place::File(_) => Box::new(io::sink()),
        }
    }

    /// Whether what is written is thrown away, because another rank writes it.
    pub(crate) fn is_nowhere(&self) -> bool {
        matches!(self.place, Place::Nowhere)
    }

    /// Whether [`Destination::write`] compresses, which a name that ends in `.gz` asks for.
    pub(crate) fn compresses(&self) -> bool {
        Format::is_gzip_path(self.name.as_ref())
    }

    pub(crate) fn is_terminal(&self) -> bool {
        match &self.place {
            Place::Stdout => io::stdout().is_terminal() && !parlife_mpi::disguises_output(),
            Place::Stream(stream) => stream.is_terminal(),
            Place::File(_) | Place::Nowhere => false,
        }
    }

    /// Whether writing to one would destroy what was written to the other.
    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        self.path().is_some() && self.path() == other.path()
    }

    /// Takes what `contents` writes. It is no error if the reader of a pipe does not want it all.
    pub(crate) fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<Written> {
        let fill = |sink: &mut dyn Write| -> Result<()> {
            let mut sink = BufWriter::new(sink);
            let outcome = if self.compresses() {
                gzip(&mut sink, contents)
            } else {
                contents(&mut sink)
            };
            match outcome.and_then(|()| Ok(sink.flush()?)) {
                Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                outcome => Ok(outcome?),
            }
        };
        let replacement = match self.path() {
            None => fill(&mut self.stream()).map(|()| None),
            Some(path) => AtomicWriteFile::open(path)
                .map_err(Into::into)
                .and_then(|mut file| fill(&mut file).map(|()| Some(file))),
        };
        Ok(Written {
            replacement: replacement.with_context(|| self.name.clone())?,
            name: self.name.clone(),
        })
    }
}

impl Written {
    /// Puts a file in its place.
    pub(crate) fn commit(self) -> Result<()> {
        self.replacement
            .map_or(Ok(()), AtomicWriteFile::commit)
            .context(self.name)
    }
}

impl Place {
    fn open(path: &Path) -> io::Result<Self> {
        let path = follow_links(path)?;
        if is_descriptor(&path) && path.ends_with("1") {
            return Ok(Self::Stdout);
        }
        // Opened even if it will be replaced, so that a write-protected file is refused.
        match File::options().append(true).open(&path) {
            Ok(file) if is_descriptor(&path) || !file.metadata()?.is_file() => {
                return Ok(Self::Stream(file));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        // Only a trial: some file systems give the replacement a name, which a killed run would leave.
        AtomicWriteFile::open(&path)?.discard()?;
        Ok(Self::File(path))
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
