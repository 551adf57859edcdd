//! Reading a cell a line, and the statistics after them.

use parlife_model::{Grid, Result, quote};

use super::entry::{Entry, EntrySink, Fault};
use super::statistics;
use super::words::{cell_in_words, is_fraction, is_lone_number, is_prose, pair, wording};
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::fields::{is_blank, names_columns};

use crate::syntax::plain_pair::plain_pair;

/// More than a line that names a cell in words has.
const LONGEST_WORDING: usize = 256;

pub(super) fn read(mut input: Input<'_>, grid: Grid, sink: &mut EntrySink<'_>) -> Result<()> {
    input.treat_as_text();
    let mut listing = Listing {
        grid,
        sink,
        line: 0,
        has_pairs: false,
        cell_wording: Vec::new(),
        lone_integer: None,
    };
    loop {
        listing.line += 1;
        if let Some((x, y, length)) = plain_pair(input.peek(64)?) {
            input.consume(length);
            listing.give_pair(x, y)?;
            continue;
        }
        let Some(length) = input.line()?.map(<[u8]>::len) else {
            return listing.finish();
        };
        let (line, rest) = input.peek(length + LONGEST_WORDING)?.split_at(length);
        let rest = &rest[..rest.len().min(LONGEST_WORDING)];
        let next_line = rest.split(|&byte| byte == b'\n').nth(1);
        listing.read_line(line, next_line.unwrap_or_default())?;
        input.skip_line()?;
    }
}

/// What the lines so far have shown.
struct Listing<'a, 'b> {
    grid: Grid,
    sink: &'a mut EntrySink<'b>,
    /// The current line, counted from 1.
    line: u64,
    /// Whether a cell has been given as a plain pair.
    has_pairs: bool,
    /// The wording of the last cell that was given in words.
    cell_wording: Vec<u8>,
    lone_integer: Option<LoneInteger>,
}

/// A line with one integer. Above or below the cells it is a count or a timing, and among them it
/// is half a cell. So it waits for what follows.
struct LoneInteger {
    line: u64,
    quoted: String,
    complaint: String,
    follows_cells: bool,
}

impl Listing<'_, '_> {
    fn read_line(&mut self, line: &[u8], next_line: &[u8]) -> Result<()> {
        if is_blank(line) || names_columns(line) {
            return Ok(());
        }
        let error = match pair(line) {
            Ok((x, y)) => return self.give_pair(x, y),
            Err(error) => error,
        };
        let figures = statistics::read(line, self.grid);
        if let Some((x, y)) = cell_in_words(line)
            && (figures.is_none() || self.is_worded_like_cells(line, next_line))
        {
            self.cell_wording.clear();
            self.cell_wording.extend(wording(line));
            return self.give(Entry::CellInWords {
                x,
                y,
                may_be_count: figures.is_some(),
            });
        }
        if let Some(figures) = figures {
            let mut figures = figures.into_iter();
            return figures.try_for_each(|(name, value)| self.give(Entry::Statistic(name, value)));
        }
        if is_prose(line) || is_fraction(line) {
            return self.give(Entry::Remark(quote(line.trim_ascii())));
        }
        if !is_lone_number(line) {
            return self.give(Entry::Fault(Fault::Unreadable, error.to_string()));
        }
        let integer = LoneInteger {
            line: self.line,
            quoted: quote(line.trim_ascii()),
            complaint: error.to_string(),
            follows_cells: self.has_pairs,
        };
        match self.lone_integer.replace(integer) {
            Some(earlier) => self.reject(earlier),
            None => Ok(()),
        }
    }

    /// `Alive: 4,100` is a cell among lines like it, and otherwise a population.
    fn is_worded_like_cells(&self, line: &[u8], next_line: &[u8]) -> bool {
        let is_like_last = wording(line).eq(self.cell_wording.iter().copied());
        let is_like_next = wording(line).eq(wording(next_line));
        !self.has_pairs && (is_like_last || is_like_next)
    }

    #[inline]
    fn give_pair(&mut self, x: i64, y: i64) -> Result<()> {
        self.has_pairs = true;
        match self.lone_integer.take() {
            Some(integer) if integer.follows_cells => self.reject(integer)?,
            Some(integer) => self.pass_over(integer)?,
            None => {}
        }
        if let Err(error) = Origin::Corner.check(self.grid, x, y) {
            self.give(Entry::Fault(Fault::Outside, error.to_string()))?;
        }
        self.give(Entry::Cells { x, y, bits: 1 })
    }

    fn finish(mut self) -> Result<()> {
        match self.lone_integer.take() {
            Some(integer) => self.pass_over(integer),
            None => Ok(()),
        }
    }

    fn reject(&mut self, integer: LoneInteger) -> Result<()> {
        let fault = Entry::Fault(Fault::Unreadable, integer.complaint);
        (self.sink)(integer.line, fault)
    }

    fn pass_over(&mut self, integer: LoneInteger) -> Result<()> {
        (self.sink)(integer.line, Entry::Remark(integer.quoted))
    }

    fn give(&mut self, entry: Entry) -> Result<()> {
        (self.sink)(self.line, entry)
    }
}
