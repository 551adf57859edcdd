//! Telling whether two names or streams lead to one file.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use parlife_model::machine;

/// More than lie between a launcher and its ranks.
const MAX_ANCESTORS: usize = 8;

/// What is equal for one file, by whatever link, mount or descriptor it is reached.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum FileId {
    #[cfg_attr(not(unix), expect(dead_code))]
    Inode { device: u64, inode: u64 },
    /// For a file that does not exist yet, and on systems without inodes.
    Path(PathBuf),
}

impl FileId {
    /// That of the regular file which is at `path`, or will be.
    pub(super) fn at(path: &Path) -> Option<Self> {
        match fs::metadata(path) {
            Ok(metadata) if !metadata.is_file() => None,
            Ok(metadata) => {
                Self::of(&metadata).or_else(|| path.canonicalize().ok().map(Self::Path))
            }
            Err(_) => Some(Self::Path(path.into())),
        }
    }

    pub(super) fn of_regular(metadata: &Metadata) -> Option<Self> {
        Self::of(metadata).filter(|_| metadata.is_file())
    }

    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        Some(Self::Inode {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }

    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

/// A stream that every process has. Its value is its descriptor.
#[derive(Clone, Copy)]
pub(super) enum StandardStream {
    Input = 0,
    Output = 1,
    Error = 2,
}

impl StandardStream {
    /// Whether the descriptor at `path`, in `/dev/fd`, is this one or a copy of it.
    pub(super) fn is_at(self, path: &Path) -> bool {
        if path.ends_with((self as u8).to_string()) {
            return true;
        }
        let id_at = |path: &Path| FileId::of(&fs::metadata(path).ok()?);
        let id = id_at(path);
        id.is_some() && id == id_at(&self.path())
    }

    /// The regular file that the stream is redirected to.
    ///
    /// In `mpirun parlife … > file` it is the launcher that has the file, and the rank has a pipe to
    /// the launcher. So where `/proc` shows them, the streams of this process's ancestors count too.
    pub(super) fn file_behind(self) -> Option<FileId> {
        let regular_file = |path: PathBuf| FileId::of_regular(&fs::metadata(path).ok()?);
        if let Some(own) = regular_file(self.path()) {
            return Some(own);
        }
        let descriptor = self as u8;
        machine::ancestors()
            .take(MAX_ANCESTORS)
            .find_map(|process| regular_file(format!("/proc/{process}/fd/{descriptor}").into()))
    }

    fn path(self) -> PathBuf {
        format!("/dev/fd/{}", self as u8).into()
    }
}
