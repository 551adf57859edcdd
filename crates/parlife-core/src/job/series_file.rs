//! The CSV file of a time series. Unlike a result, it is written in place as the run goes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use parlife_model::{Error, ErrorKind, Result, refuse};

use crate::checkpoint::Header;
use crate::files::OpenDestination;
use crate::simulation::Row;

/// Longer than any row.
const LONGEST_LINE: u64 = 512;

/// A series whose file has not been touched yet.
pub(super) struct SeriesPlan<'a> {
    destination: OpenDestination<'a>,
    /// The bytes of the file that a resumed run goes on from.
    kept: u64,
}

/// A series that rows are added to.
pub(super) struct SeriesFile<'a> {
    destination: OpenDestination<'a>,
    /// If the destination is a regular file.
    file: Option<File>,
    is_closed: bool,
}

impl<'a> SeriesPlan<'a> {
    /// `saved` is the checkpoint that the run resumes. A file that has rows must then have the
    /// checkpoint's last.
    pub(super) fn new(destination: OpenDestination<'a>, saved: Option<Header>) -> Result<Self> {
        if destination.compresses() {
            let cause = "a series is not compressed: leave out .gz";
            return Err(destination.blame(Error::new(ErrorKind::Invalid, cause)));
        }
        let kept = match (destination.path(), saved) {
            (Some(path), Some(saved)) => {
                length_at_checkpoint(path, saved).map_err(|error| destination.blame(error))?
            }
            _ => 0,
        };
        Ok(Self { destination, kept })
    }

    /// Whether it is a regular file that will begin with the header and no earlier row.
    pub(super) fn is_new_file(&self) -> bool {
        self.destination.path().is_some() && self.kept == 0
    }

    /// Drops what the file has after the checkpoint, or else begins it with the header.
    pub(super) fn open(self) -> Result<SeriesFile<'a>> {
        let Self { destination, kept } = self;
        let file = match destination.path() {
            Some(path) => Some(open_at(path, kept).map_err(|cause| destination.blame(cause))?),
            None => None,
        };
        let mut series = SeriesFile {
            destination,
            file,
            is_closed: false,
        };
        if kept == 0 {
            series.write(&format!("{}\n", Row::HEADER))?;
        }
        Ok(series)
    }
}

/// Opens a file, to append to its first `length` bytes.
fn open_at(path: &Path, length: u64) -> io::Result<File> {
    // In a sticky folder, Linux may refuse to "create" another user's file that exists.
    let file = File::options()
        .append(true)
        .create(!path.exists())
        .open(path)?;
    file.set_len(length)?;
    Ok(file)
}

/// Where a checkpoint's last row ends. A run that was killed wrote more, perhaps up to mid-line.
fn length_at_checkpoint(path: &Path, saved: Header) -> Result<u64> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(0),
        file => BufReader::new(file?),
    };
    // A file that was new to a resumed run may have got no row yet, and so lack the checkpoint's.
    let start = file.fill_buf()?;
    if start.is_empty() || start == format!("{}\n", Row::HEADER).as_bytes() {
        return Ok(0);
    }
    if saved.every.is_none() {
        refuse!(
            Occupied,
            "the checkpoint has no series to continue here: name a new file"
        );
    }
    let last = match saved.last_row {
        Some(row) => row.to_string(),
        None => Row::HEADER.into(),
    };
    match end_of_line(file, &last)? {
        Some(length) => Ok(length),
        None => refuse!(
            Occupied,
            "it lacks the line {last}, after which the checkpoint's series goes on: name a new file"
        ),
    }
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

impl SeriesFile<'_> {
    /// Writes rows. It is no error if the reader of a pipe does not want them.
    pub(super) fn append(&mut self, rows: &[Row]) -> Result<()> {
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
    pub(super) fn is_stream(&self) -> bool {
        self.file.is_none()
    }

    /// Whether it went to a pipe whose reader has left.
    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Waits until the rows so far would survive a power cut.
    pub(super) fn sync(&self) -> Result<()> {
        match &self.file {
            Some(file) => file
                .sync_data()
                .map_err(|cause| self.destination.blame(cause)),
            None => Ok(()),
        }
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
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
            Err(cause) => return Err(self.destination.blame(cause)),
            Ok(()) => {}
        }
        Ok(())
    }
}
