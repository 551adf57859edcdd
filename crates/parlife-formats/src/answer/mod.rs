//! Reading another program's output, in order to judge it.
//!
//! What would be an error in a pattern is here a [`Fault`] of that program. In a `listing` and in
//! `rows`, which students print, reading goes on after it. Any other format has its usual reader.
//!
//! ```
//! use parlife_formats::Format;
//! use parlife_formats::answer::{Answer, Entry, Statistic};
//! use parlife_model::{Edges, Grid};
//!
//! let grid = Grid::new(8, 8, Edges::Wrap)?;
//! let answer = Answer::open("3, 2\n1 cell alive at end\n".as_bytes(), grid)?;
//! let mut entries = Vec::new();
//! answer.read(Format::Listing, &mut |line, entry| Ok(entries.push((line, entry))))?;
//! assert_eq!(entries[0], (1, Entry::Cells { x: 3, y: 2, bits: 1 }));
//! assert_eq!(entries[1], (2, Entry::Statistic(Statistic::Population, 1)));
//! # Ok::<(), parlife_model::Error>(())
//! ```

mod detect;
mod drawing;
mod entry;
mod listing;
mod pattern;
mod rows;
mod statistics;
mod words;

use std::io::{self, Read};

use parlife_model::{Grid, Result, refuse};

use crate::metadata::format::Format;
use crate::stream::gzip::unpack_gzip;
use crate::stream::input::Input;
use crate::stream::preview::Preview;
pub use entry::{Entry, EntrySink, Fault};
pub use statistics::Statistic;

/// Another program's result for a grid.
pub struct Answer<'a> {
    input: Input<'a>,
    grid: Grid,
}

impl<'a> Answer<'a> {
    /// The source may be gzipped, and needs no buffering.
    pub fn open(source: impl Read + 'a, grid: Grid) -> Result<Self> {
        Self::open_limited(source, grid, u64::MAX)
    }

    /// Like [`Answer::open`], but it is an error to read more than `max_bytes`, once unpacked. A
    /// program that is stuck in a loop prints without end.
    pub fn open_limited(source: impl Read + 'a, grid: Grid, max_bytes: u64) -> Result<Self> {
        let input = Input::new(Limited {
            source: unpack_gzip(source)?,
            bytes: 0,
            max_bytes,
        })?;
        Ok(Self { input, grid })
    }

    /// The format that the first lines show, if they show one. Cells as `x, y` are a `listing`,
    /// and a rectangle of digits or symbols is `rows`.
    pub fn detect(&mut self) -> Result<Option<Format>> {
        detect::format_of(&mut self.input, self.grid)
    }

    /// Whether the answer, read as `format`, may have been cropped to its live cells, without
    /// saying where they were.
    pub fn lacks_position(&mut self, format: Format) -> Result<bool> {
        let is_unbounded = self.grid.size().is_none();
        let preview = Preview::first(&mut self.input)?;
        Ok(match format {
            Format::Cells | Format::Dblife => is_unbounded || detect::is_announced(preview),
            Format::Rle => is_unbounded && !detect::states_position(preview),
            _ => false,
        })
    }

    /// Gives `sink` everything in the answer.
    pub fn read(self, format: Format, sink: &mut EntrySink<'_>) -> Result<()> {
        match (format, self.grid.size()) {
            (Format::Listing | Format::Summary | Format::Pairs, _) => {
                listing::read(self.input, self.grid, sink)
            }
            (Format::Rows, Some(size)) => rows::read(self.input, self.grid, size, sink),
            (Format::Apgcode, _) => refuse!(
                UnfitFormat,
                "an apgcode cannot be checked, as it keeps neither a pattern's place nor its phase"
            ),
            _ if format != Format::Rows && format.is_readable() => {
                pattern::read(self.input, format, self.grid, sink)
            }
            _ => refuse!(UnfitFormat, "{format} cannot be checked on {}", self.grid),
        }
    }
}

/// A source that fails once it has given too much.
struct Limited<R> {
    source: R,
    bytes: u64,
    max_bytes: u64,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes += count as u64;
        if self.bytes > self.max_bytes {
            let cause = format!(
                "the output is over {} MB long, which is far more than the result takes",
                self.max_bytes / 1_000_000
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(count)
    }
}
