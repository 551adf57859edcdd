//! Reading a rectangle of digits or symbols.

use parlife_model::{Grid, Result, quote};

use super::drawing::{Drawing, count_whole_rows, first_lines};
use super::entry::{Entry, EntrySink, Fault};
use super::statistics::{self, Statistic};
use super::words::{is_fraction, is_lone_number, is_prose};
use crate::decode::row_reader::{RowReader, count_cells, wrong_length};
use crate::stream::input::{Input, is_complaint};
use crate::syntax::fields::{fields, is_blank};
use crate::syntax::numbers::side;
use crate::syntax::symbols::is_drawn;

/// More digits than a timing has.
const LONGEST_TIMING: u64 = 20;

pub(super) fn read(
    mut input: Input<'_>,
    grid: Grid,
    (width, height): (u64, u64),
    sink: &mut EntrySink<'_>,
) -> Result<()> {
    input.treat_as_text();
    let preview = first_lines(&mut input)?;
    let drawing = Drawing::find(preview, width);
    let whole_rows = count_whole_rows(preview, drawing, width);
    let mut rows = Rows {
        grid,
        width,
        height,
        drawing,
        has_all_rows: whole_rows >= height || whole_rows > 0 && !preview.is_whole,
        digits: RowReader::for_known_width(),
        sink,
        line: 0,
        count: 0,
        last_length: 0,
        line_of_last: 1,
    };
    while input.line()?.is_some() {
        rows.line += 1;
        rows.read_line(&mut input)?;
        input.skip_line()?;
    }
    rows.finish()
}

/// The rows so far.
struct Rows<'a, 'b> {
    grid: Grid,
    width: u64,
    height: u64,
    /// `None` for digits.
    drawing: Option<Drawing>,
    /// Whether, as far as the first lines show, there are enough rows of the right length.
    has_all_rows: bool,
    digits: RowReader,
    sink: &'a mut EntrySink<'b>,
    /// The current line, counted from 1.
    line: u64,
    count: u64,
    last_length: u64,
    line_of_last: u64,
}

impl Rows<'_, '_> {
    fn read_line(&mut self, input: &mut Input<'_>) -> Result<()> {
        let line = input.line()?.unwrap_or_default();
        if let Some(drawing) = self.drawing
            && let Some(length) = drawing.row_length(line)
            && (length == self.width || !self.is_header_or_timing(line))
        {
            self.paint(drawing.cells(line))?;
            return self.end_row(length);
        }
        if is_blank(line) {
            return Ok(());
        }
        let cells = count_cells(line).filter(|_| self.drawing.is_none());
        if cells != Some(self.width) && self.is_header_or_timing(line) {
            return self.give(Entry::Remark(quote(line.trim_ascii())));
        }
        let is_as_long_as_a_row = count_characters(line) == self.width;
        let is_doubtful = is_as_long_as_a_row && is_drawn(line) && self.width > 2;
        let is_miswritten = is_as_long_as_a_row && !is_prose(line) && !is_doubtful;
        if cells.is_some() || is_miswritten && self.drawing.is_none() {
            return self.read_digits(input);
        }
        let quoted = quote(line.trim_ascii());
        let has_letters = line.iter().any(u8::is_ascii_alphabetic);
        let cause = match self.drawing {
            _ if is_doubtful && has_letters => {
                format!("which cells of {quoted} are alive? Draw the dead ones as '.'")
            }
            _ if is_prose(line) => return self.read_prose(line),
            None => format!("expected a row of 0 and 1, not {quoted}"),
            Some(_) => format!("expected a row like the others, not {quoted}"),
        };
        self.give(Entry::Fault(Fault::Unreadable, cause))
    }

    /// Above the rows, a line that names a generation or a size is a title or a report of progress.
    fn read_prose(&mut self, line: &[u8]) -> Result<()> {
        use Statistic::{Births, Deaths, Population};

        let figures = statistics::read(line, self.grid).filter(|figures| {
            let is_count =
                |(name, _): &(Statistic, i128)| matches!(name, Population | Births | Deaths);
            self.count > 0 || figures.iter().all(is_count)
        });
        match figures {
            Some(figures) => figures
                .into_iter()
                .try_for_each(|(name, value)| self.give(Entry::Statistic(name, value))),
            None => self.give(Entry::Remark(quote(line.trim_ascii()))),
        }
    }

    /// Whether a line that is not a whole row has numbers that programs print around their rows.
    fn is_header_or_timing(&self, line: &[u8]) -> bool {
        if is_fraction(line) {
            return true;
        }
        if self.count > 0 {
            return self.count == self.height && is_lone_number(line);
        }
        let numbers = fields(line).take(4).map(|field| side(field, "side").ok());
        let starts_with_side = match numbers.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[first] | &[first, _] | &[first, _, _]) => {
                !line.starts_with(b"0") && (first == self.width || first == self.height)
            }
            _ => false,
        };
        let could_be_row = count_cells(line).is_some() || count_characters(line) == self.width;
        let is_spare = self.has_all_rows && count_characters(line) < LONGEST_TIMING;
        starts_with_side || is_lone_number(line) && (is_spare || !could_be_row)
    }

    fn paint(&mut self, cells: impl Iterator<Item = bool>) -> Result<()> {
        let y = self.count as i64;
        let (mut x, mut bits) = (0, 0);
        for (column, is_alive) in (0..).zip(cells) {
            if column == x + 64 {
                self.give(Entry::Cells { x, y, bits })?;
                x = column;
                bits = 0;
            }
            bits |= u64::from(is_alive) << (column - x);
        }
        self.give(Entry::Cells { x, y, bits })
    }

    fn read_digits(&mut self, input: &mut Input<'_>) -> Result<()> {
        let mut sink_failed = false;
        let length = self.digits.read(input, |x, packed| {
            let cells = Entry::Cells {
                x: x as i64,
                y: self.count as i64,
                bits: packed.bits,
            };
            (self.sink)(self.line, cells).inspect_err(|_| sink_failed = true)
        });
        match length {
            Ok(length) => self.end_row(length),
            Err(error) if is_complaint(&error) && !sink_failed => {
                self.give(Entry::Fault(Fault::Unreadable, error.cause().into()))?;
                self.end_row(self.width)
            }
            Err(error) => Err(error),
        }
    }

    fn end_row(&mut self, length: u64) -> Result<()> {
        self.count += 1;
        self.last_length = length;
        self.line_of_last = self.line;
        if length == self.width {
            return Ok(());
        }
        let cause = wrong_length(length, self.width);
        self.give(Entry::Fault(Fault::RowLength, cause))
    }

    fn finish(mut self) -> Result<()> {
        self.line = self.line_of_last;
        let (count, height) = (self.count, self.height);
        if count != height {
            let cause = format!("the rows end here after {count}, expected {height}");
            self.give(Entry::Fault(Fault::RowCount, cause))?;
        }
        self.give(Entry::Size {
            width: self.last_length,
            height: count,
        })
    }

    fn give(&mut self, entry: Entry) -> Result<()> {
        (self.sink)(self.line, entry)
    }
}

/// The cells on a line, if it is a row with a character for each.
fn count_characters(line: &[u8]) -> u64 {
    fields(line).map(|field| field.len() as u64).sum()
}
