//! Reading another program's `listing`, `summary` or `rows`, in order to judge it.
//!
//! What would be an error in a pattern is here a [`Fault`] of that program, and reading goes on.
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

mod statistics;

use std::io::Read;

use parlife_model::{Grid, Result, quote, refuse};
pub use statistics::Statistic;

use crate::decode::canvas::Origin;
use crate::decode::row_reader::{RowReader, count_cells, wrong_length};
use crate::formats::pairs::plain_pair;
use crate::metadata::format::Format;
use crate::stream::input::{Input, LONGEST_LINE, is_complaint};
use crate::syntax::text::{count_digits, fields, is_blank, names_columns, point, without_comment};

/// Something that a line of an answer says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Live cells in a listing's coordinates, which need not be on the grid.
    Cells {
        /// The column of the lowest bit.
        x: i64,
        /// The row.
        y: i64,
        /// The cells from `x` rightwards.
        bits: u64,
    },
    /// A figure from the summary.
    Statistic(Statistic, i128),
    /// What is wrong, whatever the right cells are.
    Fault(Fault, String),
    /// Words that are no part of the format, such as a timing, quoted for a terminal.
    Remark(String),
}

/// A way in which an answer can be malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A line that is neither cells nor words.
    Unreadable,
    /// A listed cell that is not on the grid.
    Outside,
    /// A row with too few or too many cells.
    RowLength,
    /// Too few or too many rows.
    RowCount,
}

/// Takes each entry with its line, counted from 1. An error stops the reading.
pub type EntrySink<'a> = dyn FnMut(u64, Entry) -> Result<()> + 'a;

/// Another program's result for a grid.
pub struct Answer<'a> {
    input: Input<'a>,
    grid: Grid,
    /// The lines begun so far.
    line: u64,
    rows: RowReader,
}

impl<'a> Answer<'a> {
    /// The source may be gzipped, and needs no buffering.
    pub fn open(source: impl Read + 'a, grid: Grid) -> Result<Self> {
        let mut input = Input::new(source)?;
        input.treat_as_text();
        Ok(Self {
            input,
            grid,
            line: 0,
            rows: RowReader::for_known_width(),
        })
    }

    /// `Listing` or `Rows`, if more of the first lines look like one than like the other.
    pub fn detect(&mut self) -> Result<Option<Format>> {
        let Some((width, _)) = self.grid.size() else {
            return Ok(Some(Format::Listing));
        };
        let bytes = self.input.peek(LONGEST_LINE)?;
        let (mut pairs, mut rows) = (0, 0);
        for line in bytes[..bytes.len().min(LONGEST_LINE)].split(|&byte| byte == b'\n') {
            let is_pair = point(line).is_ok();
            pairs += u32::from(is_pair || statistics::read(line, self.grid).is_some());
            rows += u32::from(
                !is_blank(line) && count_cells(line).is_some() && (!is_pair || width == 2),
            );
        }
        Ok((pairs != rows).then_some(if pairs > rows {
            Format::Listing
        } else {
            Format::Rows
        }))
    }

    /// Gives `sink` everything in the answer, in the order of its lines.
    pub fn read(mut self, format: Format, sink: &mut EntrySink<'_>) -> Result<()> {
        match (format, self.grid.size()) {
            (Format::Listing | Format::Summary, _) => self.read_listing(sink),
            (Format::Rows, Some(size)) => self.read_rows(size, sink),
            _ => refuse!(UnfitFormat, "{format} cannot be checked on {}", self.grid),
        }
    }

    fn read_listing(&mut self, sink: &mut EntrySink<'_>) -> Result<()> {
        loop {
            self.line += 1;
            if let Some((x, y, length)) = plain_pair(self.input.peek(64)?) {
                self.input.consume(length);
                self.list(x, y, sink)?;
                continue;
            }
            let Some(line) = self.input.line()? else {
                return Ok(());
            };
            match point(line) {
                Ok((x, y)) => self.list(x, y, sink)?,
                Err(_) if is_blank(line) || names_columns(line) => {}
                Err(_) if let Some(figures) = statistics::read(line, self.grid) => figures
                    .into_iter()
                    .try_for_each(|(name, value)| sink(self.line, Entry::Statistic(name, value)))?,
                Err(_) if is_prose(line) => {
                    sink(self.line, Entry::Remark(quote(line.trim_ascii())))?
                }
                Err(error) => sink(
                    self.line,
                    Entry::Fault(Fault::Unreadable, error.to_string()),
                )?,
            }
            self.input.skip_line()?;
        }
    }

    fn list(&self, x: i64, y: i64, sink: &mut EntrySink<'_>) -> Result<()> {
        if let Err(error) = Origin::Corner.check(self.grid, x, y) {
            sink(self.line, Entry::Fault(Fault::Outside, error.to_string()))?;
        }
        sink(self.line, Entry::Cells { x, y, bits: 1 })
    }

    fn read_rows(&mut self, (width, height): (u64, u64), sink: &mut EntrySink<'_>) -> Result<()> {
        let (mut rows, mut last_row) = (0, 1);
        while let Some(line) = self.input.line()? {
            self.line += 1;
            if is_blank(line) {
            } else if count_cells(line).is_some() || count_digits(line) == width && !is_prose(line)
            {
                self.read_row(rows, width, sink)?;
                (rows, last_row) = (rows + 1, self.line);
            } else if is_prose(line) {
                sink(self.line, Entry::Remark(quote(line.trim_ascii())))?;
            } else {
                let cause = format!(
                    "expected a row of 0 and 1, not {}",
                    quote(line.trim_ascii())
                );
                sink(self.line, Entry::Fault(Fault::Unreadable, cause))?;
            }
            self.input.skip_line()?;
        }
        if rows != height {
            let cause = format!("the rows end here after {rows}, expected {height}");
            sink(last_row, Entry::Fault(Fault::RowCount, cause))?;
        }
        Ok(())
    }

    fn read_row(&mut self, y: u64, width: u64, sink: &mut EntrySink<'_>) -> Result<()> {
        let mut sink_failed = false;
        let length = self.rows.read(&mut self.input, |x, packed| {
            let cells = Entry::Cells {
                x: x as i64,
                y: y as i64,
                bits: packed.bits,
            };
            sink(self.line, cells).inspect_err(|_| sink_failed = true)
        });
        match length {
            Ok(length) if length == width => Ok(()),
            Ok(length) => sink(
                self.line,
                Entry::Fault(Fault::RowLength, wrong_length(length, width)),
            ),
            Err(error) if is_complaint(&error) && !sink_failed => {
                let cause = error.cause().into();
                sink(self.line, Entry::Fault(Fault::Unreadable, cause))
            }
            Err(error) => Err(error),
        }
    }
}

/// Whether a line has a word in it, or is a rule such as `-----`.
fn is_prose(line: &[u8]) -> bool {
    let text = without_comment(line).trim_ascii();
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    text.windows(2)
        .any(|pair| pair.iter().all(is_letter) && pair[0] != pair[1])
        || fields(text).flatten().all(|byte| b"-=_~".contains(byte))
}
