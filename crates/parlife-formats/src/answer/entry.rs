//! What an answer says, line by line.

use parlife_model::Result;

use super::statistics::Statistic;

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
    /// A cell that is named in words, as in `Cell at 4, 0 is alive`. In an answer that also has
    /// plain [`Entry::Cells`], such lines may be an echo of the input.
    CellInWords {
        /// The column, which need not be on the grid.
        x: i64,
        /// The row.
        y: i64,
        /// Whether the line could also be a population, as `Alive: 4,100` could.
        may_be_count: bool,
    },
    /// The size of an answer that spells out its dead cells.
    Size {
        /// The cells in the last row.
        width: u64,
        /// The rows.
        height: u64,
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
