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

use std::cmp::Ordering;
use std::io::Read;

use parlife_model::{Grid, Result, quote, refuse};

use crate::decode::row_reader::{RowReader, count_cells, wrong_length};
use crate::metadata::format::Format;
use crate::metadata::origin::Origin;
use crate::stream::input::{Input, LONGEST_LINE, is_complaint};
use crate::syntax::fields::{fields, is_blank, names_columns, without_comment};
use crate::syntax::numbers::point;
use crate::syntax::plain_pair::plain_pair;
pub use statistics::Statistic;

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
    row_reader: RowReader,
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
            row_reader: RowReader::for_known_width(),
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
            if is_pair || statistics::read(line, self.grid).is_some() {
                pairs += 1;
            }
            if !is_blank(line) && count_cells(line).is_some() && (!is_pair || width == 2) {
                rows += 1;
            }
        }
        Ok(match u32::cmp(&pairs, &rows) {
            Ordering::Greater => Some(Format::Listing),
            Ordering::Less => Some(Format::Rows),
            Ordering::Equal => None,
        })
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
                self.give_cell(x, y, sink)?;
                continue;
            }
            let Some(line) = self.input.line()? else {
                return Ok(());
            };
            match point(line) {
                Ok((x, y)) => self.give_cell(x, y, sink)?,
                Err(_) if is_blank(line) || names_columns(line) => {}
                Err(_) if let Some(figures) = statistics::read(line, self.grid) => {
                    for (name, value) in figures {
                        sink(self.line, Entry::Statistic(name, value))?;
                    }
                }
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

    fn give_cell(&self, x: i64, y: i64, sink: &mut EntrySink<'_>) -> Result<()> {
        if let Err(error) = Origin::Corner.check(self.grid, x, y) {
            sink(self.line, Entry::Fault(Fault::Outside, error.to_string()))?;
        }
        sink(self.line, Entry::Cells { x, y, bits: 1 })
    }

    fn read_rows(&mut self, (width, height): (u64, u64), sink: &mut EntrySink<'_>) -> Result<()> {
        let mut rows = 0;
        let mut line_of_last_row = 1;
        while let Some(line) = self.input.line()? {
            self.line += 1;
            if is_blank(line) {
                self.input.skip_line()?;
                continue;
            }
            let is_row =
                count_cells(line).is_some() || count_digits(line) == width && !is_prose(line);
            if is_row {
                self.read_row(rows, width, sink)?;
                rows += 1;
                line_of_last_row = self.line;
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
            sink(line_of_last_row, Entry::Fault(Fault::RowCount, cause))?;
        }
        Ok(())
    }

    fn read_row(&mut self, y: u64, width: u64, sink: &mut EntrySink<'_>) -> Result<()> {
        let mut sink_failed = false;
        let length = self.row_reader.read(&mut self.input, |x, packed| {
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

/// The cells on a line, if it is a row of digits.
fn count_digits(line: &[u8]) -> u64 {
    fields(line).map(|field| field.len() as u64).sum()
}
