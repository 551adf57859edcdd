//! A file that takes the place of another when it is whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

use tempfile::{Builder, PathPersistError, TempPath};

/// The new contents of a file, in a file of their own in the same folder.
///
/// On Linux that file has no name while it is written, so a process that is killed leaves nothing.
/// It then gets a hidden name, and is renamed over the target in one step. The hidden name is not
/// made from the target's, which may be as long as a name can be.
///
/// Some files can be written but not replaced, such as a mount point or another user's file in a
/// sticky folder. Only the rename shows that for certain. The contents are then copied into the
/// target, and the hidden file stays until they are all there.
pub(super) struct Replacement {
    target: PathBuf,
    file: File,
    /// `None` while the file has no name.
    hidden: Option<TempPath>,
}

/// How far a file has to get before it counts as written.
#[derive(Clone, Copy)]
pub(super) enum Durability {
    /// To the operating system. It survives whatever happens to the process.
    Cached,
    /// To the disk. It survives a power cut, and takes milliseconds more.
    OnDisk,
}

impl Replacement {
    /// An empty replacement for `target`, which is an absolute path with no links in it.
    pub(super) fn new(target: &Path) -> io::Result<Self> {
        let folder = folder_of(target);
        let (file, hidden) = match unnamed::create(folder) {
            Ok(file) => (file, None),
            Err(_) => {
                let create = |path: &Path| File::create_new(path);
                let (file, path) = hidden_name().make_in(folder, create)?.into_parts();
                (file, Some(path))
            }
        };
        if let Ok(old) = fs::metadata(target) {
            // Few users may give a file away, and some file systems have no permissions.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};

                let _ = fchown(&file, None, Some(old.gid()));
                let _ = fchown(&file, Some(old.uid()), None);
            }
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self {
            target: target.into(),
            file,
            hidden,
        })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Gives the target the new contents.
    pub(super) fn commit(self, durability: Durability) -> io::Result<()> {
        let Self {
            target,
            file,
            hidden,
        } = self;
        let folder = folder_of(&target);
        let hidden = match hidden {
            Some(hidden) => hidden,
            None => {
                let link = |path: &Path| unnamed::link(&file, path);
                hidden_name().make_in(folder, link)?.into_temp_path()
            }
        };
        // After the file has its name, because btrfs does not sync one that has none.
        finish(&file, durability)?;

        if let Err(PathPersistError { error, path }) = hidden.persist(&target) {
            let outcome = if forbids_replacing(&error) {
                copy(&file, &target, durability)
            } else {
                Err(error)
            };
            return outcome.map_err(|error| keep(path, error));
        }
        if let Durability::OnDisk = durability {
            // Not every system can open a folder, or sync one.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

fn folder_of(target: &Path) -> &Path {
    target.parent().expect("the path is absolute")
}

fn hidden_name() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".parlife-");
    builder
}

fn forbids_replacing(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::CrossesDevices
    )
}

/// Leaves the hidden file for the user to find, and adds its name to the error.
fn keep(hidden: TempPath, error: io::Error) -> io::Error {
    match hidden.keep() {
        Ok(kept) => {
            let message = format!("{error}; the whole file is kept as {}", kept.display());
            io::Error::new(error.kind(), message)
        }
        Err(_) => error,
    }
}

fn copy(mut contents: &File, path: &Path, durability: Durability) -> io::Result<()> {
    let mut target = File::options().write(true).truncate(true).open(path)?;
    contents.rewind()?;
    io::copy(&mut contents, &mut target)?;
    finish(&target, durability)
}

/// Finds out whether all that was written has arrived.
fn finish(file: &File, durability: Durability) -> io::Result<()> {
    match durability {
        Durability::OnDisk => file.sync_all(),
        // NFS tells of a full disk only when a file is closed, and dropping a `File` does not listen.
        #[cfg(unix)]
        Durability::Cached => {
            let descriptor = std::os::fd::IntoRawFd::into_raw_fd(file.try_clone()?);
            // SAFETY: the descriptor is open, and nothing else owns it.
            Ok(unsafe { rustix::io::try_close(descriptor) }?)
        }
        #[cfg(not(unix))]
        Durability::Cached => Ok(()),
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        // Without this folder the file could never be given a name.
        std::fs::metadata("/proc/self/fd")?;
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub(super) fn link(file: &File, path: &Path) -> io::Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        let flags = AtFlags::SYMLINK_FOLLOW;
        Ok(rustix::fs::linkat(CWD, descriptor, CWD, path, flags)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::path::Path;

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
