//! The CSV file of a time series. Unlike a result, it is written in place as the run goes.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use parlife_core::Row;
use parlife_core::checkpoint::Header;
use parlife_core::files::Destination;

use crate::Exit;

/// Longer than any row.
const LONGEST_LINE: u64 = 256;

/// A series whose file has not been touched yet.
pub(super) struct SeriesPlan {
    destination: Destination,
    /// The bytes of the file that a resumed run goes on from.
    kept: u64,
}

pub(super) struct SeriesFile {
    destination: Destination,
    /// If the destination is a regular file.
    file: Option<File>,
}

impl SeriesPlan {
    /// `saved` is the checkpoint that the run resumes.
    pub(super) fn new(destination: Destination, saved: Option<Header>) -> Result<Self> {
        let name = destination.name();
        ensure!(
            !destination.compresses(),
            "{name}: a series is not compressed: leave out .gz"
        );
        let kept = match destination.path().zip(saved) {
            Some((path, saved)) => length_at_checkpoint(path, saved).context(name.to_owned())?,
            None => 0,
        };
        Ok(Self { destination, kept })
    }

    pub(super) fn open(self) -> Result<SeriesFile> {
        let Self { destination, kept } = self;
        let open = |path| {
            let file = File::options().append(true).create(true).open(path)?;
            file.set_len(kept).map(|()| file)
        };
        let file = destination
            .path()
            .map(open)
            .transpose()
            .context(destination.name().to_owned())?;
        let mut series = SeriesFile { destination, file };
        if kept == 0 {
            series.write(&format!("{}\n", Row::HEADER))?;
        }
        Ok(series)
    }
}

/// Where a checkpoint's last row ends. A run that was killed wrote more, perhaps up to mid-line.
fn length_at_checkpoint(path: &Path, saved: Header) -> Result<u64> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => BufReader::new(file?),
    };
    // A file that was new to a resumed run may have got no row yet, and so lack the checkpoint's.
    if file.fill_buf()?.is_empty() || file.buffer() == format!("{}\n", Row::HEADER).as_bytes() {
        return Ok(0);
    }
    ensure!(
        saved.every.is_some(),
        "the checkpoint has no series to continue here: name a new file"
    );
    let last = saved
        .last_row
        .map_or(Row::HEADER.into(), |row| row.to_string());
    let (mut length, mut line) = (0, Vec::new());
    while line.strip_suffix(b"\n") != Some(last.as_bytes()) {
        line.clear();
        match (&mut file)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)?
        {
            0 => bail!(
                "it lacks the line {last}, after which the checkpoint's series goes on: name a new file"
            ),
            count => length += count as u64,
        }
    }
    Ok(length)
}

impl SeriesFile {
    pub(super) fn append(&mut self, rows: &[Row]) -> Result<()> {
        if rows.is_empty() || self.destination.is_nowhere() {
            return Ok(());
        }
        let mut lines = String::new();
        rows.iter().try_for_each(|row| writeln!(lines, "{row}"))?;
        self.write(&lines)
    }

    fn write(&mut self, lines: &str) -> Result<()> {
        let write =
            |out: &mut dyn Write| out.write_all(lines.as_bytes()).and_then(|()| out.flush());
        let outcome = match &mut self.file {
            Some(file) => write(file),
            None => write(&mut self.destination.stream()),
        };
        match outcome {
            // Whoever reads the rows has seen enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(Exit(0).into()),
            outcome => outcome.with_context(|| self.destination.name().to_owned()),
        }
    }

    /// Waits until the rows so far would survive a crash of the machine.
    pub(super) fn sync(&self) -> Result<()> {
        let outcome: io::Result<()> = self.file.iter().try_for_each(File::sync_data);
        outcome.with_context(|| self.destination.name().to_owned())
    }
}
