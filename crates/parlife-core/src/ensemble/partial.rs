//! The file that keeps an ensemble's rows until they are all there.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use parlife_model::{Edges, Error, ErrorKind, Result};

use super::outcome::Outcome;
use super::row;
use super::runs::Ensemble;

const EXTENSION: &str = ".partial";
/// The bytes in a file's name, on common file systems.
const LONGEST_NAME: usize = 255;
/// Longer than any row, even with a density of 300 decimal places.
const LONGEST_LINE: u64 = 1024;

/// The rows so far, in `NAME.partial` beside the file `NAME` that they are for.
///
/// Rows are appended as they become known, so however the process ends, at most the last line is
/// cut short. Each row names its own soup. A comment in the first line names the rest of what the
/// rows depend on. So the file can be continued by any ensemble that would have begun with the
/// same lines, and needs no other record of whose it is.
pub(super) struct PartialFile {
    path: PathBuf,
    file: File,
    /// The line before the CSV.
    comment: String,
    rows: u64,
}

impl PartialFile {
    /// Opens or makes the partial file of `result`, and gives `recall` each outcome in it.
    pub(super) fn open(
        result: &Path,
        ensemble: &Ensemble,
        recall: impl FnMut(&Outcome),
    ) -> Result<Self> {
        let path = path_for(result);
        let opened = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path);
        let file = opened.map_err(|cause| {
            Error::from(cause)
                .context("cannot write")
                .in_file(path.display())
        })?;
        // Any other failure is that of a file system without locks.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(occupied(&path, "another process is writing it"));
        }
        let edges = match ensemble.edges {
            Edges::Wrap => "wrap",
            Edges::Dead => "dead",
            Edges::Unbounded => "none",
        };
        let mut partial = Self {
            path,
            file,
            comment: format!("# parlife ensemble --edges {edges} -g {}\n", ensemble.cap),
            rows: 0,
        };
        match partial.read(ensemble, recall) {
            Ok(()) => Ok(partial),
            Err(error) => Err(error.in_file(partial.path.display())),
        }
    }

    /// Checks and counts the rows, and drops whatever is cut short.
    fn read(&mut self, ensemble: &Ensemble, mut recall: impl FnMut(&Outcome)) -> Result<()> {
        let runs = ensemble.runs()?;
        let mut reader = BufReader::new(&self.file);
        let head = self.head();
        let mut line = Vec::new();
        let mut start = reader.by_ref().take(head.len() as u64);
        start.read_to_end(&mut line)?;
        if !head.as_bytes().starts_with(written_part(&line)) {
            let cause = "it holds something other than rows with these edges and this cap";
            return Err(occupied(&self.path, cause));
        }

        let mut length = head.len() as u64;
        loop {
            line.clear();
            let mut limited = reader.by_ref().take(LONGEST_LINE);
            limited.read_until(b'\n', &mut line)?;
            if !written_part(&line).ends_with(b"\n") {
                break;
            }
            let run = (self.rows < runs).then(|| ensemble.nth(self.rows));
            let outcome = run.and_then(|(conditions, seed)| row::read(&line, conditions, seed));
            let Some(outcome) = outcome else {
                let cause = format!("line {} is not a row of this ensemble", self.rows + 3);
                return Err(occupied(&self.path, &cause));
            };
            recall(&outcome);
            self.rows += 1;
            length += line.len() as u64;
        }
        if self.rows == 0 {
            // The head is written again with the first row.
            length = 0;
        }
        Ok(self.file.set_len(length)?)
    }

    /// The lines before the first row.
    fn head(&self) -> String {
        format!("{}{}", self.comment, row::HEADER)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn append(&mut self, outcomes: &[Outcome]) -> Result<()> {
        let mut lines = Vec::new();
        if self.rows == 0 {
            lines.extend(self.head().bytes());
        }
        row::write(&mut lines, outcomes)?;
        self.rows += outcomes.len() as u64;
        let outcome = self.file.write_all(&lines);
        outcome.map_err(|cause| Error::from(cause).in_file(self.path.display()))
    }

    /// Gives `out` the header and the rows.
    pub(super) fn copy_to(&mut self, out: &mut dyn Write) -> Result<()> {
        out.write_all(row::HEADER.as_bytes())?;
        let first_row = self.head().len() as u64;
        self.file.seek(SeekFrom::Start(first_row))?;
        io::copy(&mut self.file, out)?;
        Ok(())
    }

    pub(super) fn remove(self) {
        // If it stays, the next run only finds its work done.
        let _ = fs::remove_file(&self.path);
    }
}

/// An ensemble that fails before its first row leaves no file.
impl Drop for PartialFile {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// After a power cut, the part of a file that never reached the disk can read as zeros.
fn written_part(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

/// A name with no room for the extension is shortened, and a checksum keeps it apart from others.
fn path_for(result: &Path) -> PathBuf {
    let mut name = OsString::from(result.file_name().unwrap_or_default());
    if name.len() + EXTENSION.len() > LONGEST_NAME {
        let checksum = crc32fast::hash(name.as_encoded_bytes());
        let start: String = name.to_string_lossy().chars().take(50).collect();
        name = format!("{start}-{checksum:08x}").into();
    }
    name.push(EXTENSION);
    result.with_file_name(name)
}

fn occupied(path: &Path, cause: &str) -> Error {
    Error::new(ErrorKind::Occupied, cause)
        .advise("give -o another name, or delete the file to start again")
        .in_file(path.display())
}
