//! The CSV file of a time series. Unlike a result, it is written in place as the run goes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use parlife_model::{Error, Result, refuse};

use super::Destination;
use crate::Row;
use crate::checkpoint::Header;

/// Longer than any row.
const LONGEST_LINE: u64 = 256;

/// A series whose file has not been touched yet.
pub struct SeriesPlan {
    destination: Destination,
    /// The bytes of the file that a resumed run goes on from.
    kept: u64,
}

/// A series that rows are added to.
pub struct SeriesFile {
    destination: Destination,
    /// If the destination is a regular file.
    file: Option<File>,
    is_closed: bool,
}

impl SeriesPlan {
    /// `saved` is the checkpoint that the run resumes. A file that has rows must then have the
    /// checkpoint's last, or the error is [`ErrorKind::Occupied`](parlife_model::ErrorKind::Occupied).
    pub fn new(destination: Destination, saved: Option<Header>) -> Result<Self> {
        let name = destination.name();
        if destination.compresses() {
            refuse!(Invalid, "{name}: a series is not compressed: leave out .gz");
        }
        let kept = match destination.path().zip(saved) {
            Some((path, saved)) => length_at_checkpoint(name, path, saved)?,
            None => 0,
        };
        Ok(Self { destination, kept })
    }

    /// Whether it is a regular file that will begin with the header and no earlier row.
    pub fn is_new_file(&self) -> bool {
        self.destination.path().is_some() && self.kept == 0
    }

    /// Drops what the file has after the checkpoint, or else begins it with the header.
    pub fn open(self) -> Result<SeriesFile> {
        let Self { destination, kept } = self;
        let open = |path: &Path| {
            // In a sticky folder, Linux may refuse to "create" another user's file that exists.
            let file = File::options()
                .append(true)
                .create(!path.exists())
                .open(path)?;
            file.set_len(kept)?;
            Ok(file)
        };
        let file = destination.path().map(open).transpose();
        let mut series = SeriesFile {
            file: file
                .map_err(|cause: std::io::Error| Error::from(cause).in_file(destination.name()))?,
            destination,
            is_closed: false,
        };
        if kept == 0 {
            series.write(&format!("{}\n", Row::HEADER))?;
        }
        Ok(series)
    }
}

/// Where a checkpoint's last row ends. A run that was killed wrote more, perhaps up to mid-line.
fn length_at_checkpoint(name: &str, path: &Path, saved: Header) -> Result<u64> {
    let unreadable = |cause| Error::from(cause).in_file(name);
    let occupied = |cause| Error::new(parlife_model::ErrorKind::Occupied, cause).in_file(name);
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => BufReader::new(file.map_err(unreadable)?),
    };
    // A file that was new to a resumed run may have got no row yet, and so lack the checkpoint's.
    let start = file.fill_buf().map_err(unreadable)?;
    if start.is_empty() || start == format!("{}\n", Row::HEADER).as_bytes() {
        return Ok(0);
    }
    if saved.every.is_none() {
        let cause = "the checkpoint has no series to continue here: name a new file";
        return Err(occupied(cause.into()));
    }
    let last = saved
        .last_row
        .map_or(Row::HEADER.into(), |row| row.to_string());
    end_of_line(file, &last).map_err(unreadable)?.ok_or_else(|| {
        occupied(format!(
            "it lacks the line {last}, after which the checkpoint's series goes on: name a new file"
        ))
    })
}

/// The bytes up to the end of the first line that is `wanted`.
fn end_of_line(mut file: impl BufRead, wanted: &str) -> io::Result<Option<u64>> {
    let mut length = 0;
    let mut line = Vec::new();
    while line.strip_suffix(b"\n") != Some(wanted.as_bytes()) {
        line.clear();
        let mut limited = file.by_ref().take(LONGEST_LINE);
        match limited.read_until(b'\n', &mut line)? {
            0 => return Ok(None),
            count => length += count as u64,
        }
    }
    Ok(Some(length))
}

impl SeriesFile {
    /// Writes rows. It is no error if the reader of a pipe does not want them.
    pub fn append(&mut self, rows: &[Row]) -> Result<()> {
        use std::fmt::Write;

        if rows.is_empty() || self.is_closed || self.destination.is_nowhere() {
            return Ok(());
        }
        let mut lines = String::new();
        for row in rows {
            writeln!(lines, "{row}").expect("a string takes any text");
        }
        self.write(&lines)
    }

    /// Whether it goes to a pipe, a terminal or the like, which no checkpoint counts on.
    pub fn is_stream(&self) -> bool {
        self.file.is_none()
    }

    /// Whether it went to a pipe whose reader has left.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Waits until the rows so far would survive a power cut.
    pub fn sync(&self) -> Result<()> {
        let outcome = self.file.as_ref().map_or(Ok(()), File::sync_data);
        outcome.map_err(|cause| Error::from(cause).in_file(self.destination.name()))
    }

    fn write(&mut self, lines: &str) -> Result<()> {
        let write = |out: &mut dyn Write| {
            out.write_all(lines.as_bytes())?;
            out.flush()
        };
        let outcome = match &mut self.file {
            Some(file) => write(file),
            None => write(&mut self.destination.stream()),
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.is_closed = true,
            outcome => {
                outcome.map_err(|cause| Error::from(cause).in_file(self.destination.name()))?
            }
        }
        Ok(())
    }
}
