//! Reading a row of a rectangle of cells.

use parlife_model::{Result, quote, refuse};

use crate::decode::packing::{LOOKAHEAD, Packed, Spellings};
use crate::stream::input::Input;
use crate::syntax::fields::{fields, is_separator, without_comment};
use crate::syntax::numbers::number;
use crate::syntax::symbols::{Symbols, first_symbol};

/// Reads rows of digits or of two symbols. A set bit is a 1, or the second symbol to appear.
pub(crate) struct RowReader {
    /// `None` for digits.
    symbols: Option<Symbols>,
    /// `None` where the gaps between cells may be anything.
    table: Option<Table>,
    spellings: Spellings,
}

impl RowReader {
    /// For digits, where a header says how many to expect.
    pub(crate) fn for_known_width() -> Self {
        Self {
            symbols: None,
            table: None,
            spellings: Spellings::default(),
        }
    }

    /// For a table, whose rows are as wide as they look. An empty field would shift the cells
    /// after it unnoticed, so all rows must be laid out alike.
    pub(crate) fn for_table(is_drawn: bool) -> Self {
        Self {
            symbols: is_drawn.then(Symbols::default),
            table: Some(Table::default()),
            spellings: Spellings::default(),
        }
    }

    /// The symbols so far.
    pub(crate) fn symbols(&self) -> Symbols {
        self.symbols.unwrap_or(Symbols {
            first: Some('0'),
            second: Some('1'),
        })
    }

    /// Reads up to the end of the line or a comment, and counts the cells. `paint` gets them up to
    /// 64 at a time, with their first column.
    pub(crate) fn read(
        &mut self,
        input: &mut Input<'_>,
        mut paint: impl FnMut(u64, Packed) -> Result<()>,
    ) -> Result<u64> {
        let mut x = 0;
        let mut gap = Gap::default();
        loop {
            let bytes = input.peek(LOOKAHEAD)?;
            match bytes.first() {
                Some(&byte) if is_separator(byte) => {
                    gap.add(byte);
                    input.consume(1);
                    continue;
                }
                Some(&byte) if !self.ends_row(byte) => {}
                _ => return Ok(x),
            }
            if let Some(table) = &mut self.table {
                table.check(gap, x)?;
            }
            let mut packed = self.spellings.pack(bytes, 64);
            gap = Gap::default();
            if packed.cells == 0 {
                let Some(cell) = self.read_cell(bytes)? else {
                    return Err(input.unexpected(&self.expectation()));
                };
                packed = cell;
            } else if let Some(table) = &self.table {
                // A spelling includes the gap after its cell.
                gap = table.between_cells.unwrap_or_default();
            }
            paint(x, packed)?;
            input.consume(packed.bytes);
            x += packed.cells as u64;
        }
    }

    fn ends_row(&self, byte: u8) -> bool {
        byte == b'\n' || byte == b'#' && self.symbols().with('#').is_none()
    }

    /// Reads one cell with care, and learns its spelling if another cell follows.
    fn read_cell(&mut self, bytes: &[u8]) -> Result<Option<Packed>> {
        let bytes = &bytes[..bytes.len().min(LOOKAHEAD)];
        let cell = match &mut self.symbols {
            Some(symbols) => read_symbol(bytes, symbols),
            None => read_number(bytes)?,
        };
        if let Some(cell) = cell {
            let gap = bytes[cell.bytes..]
                .iter()
                .position(|&byte| !is_separator(byte));
            if let Some(gap) = gap
                && !self.ends_row(bytes[cell.bytes + gap])
            {
                self.spellings
                    .learn(cell.bits == 1, &bytes[..cell.bytes + gap]);
            }
        }
        Ok(cell)
    }

    fn expectation(&self) -> String {
        let name = |symbol: char| quote(symbol.to_string());
        match self
            .symbols
            .map(|symbols| symbols.first.zip(symbols.second))
        {
            None => "a row of 0 and 1".into(),
            Some(Some((first, second))) => format!("a row of {} and {}", name(first), name(second)),
            Some(None) => "a row of two symbols".into(),
        }
    }
}

fn read_symbol(bytes: &[u8], symbols: &mut Symbols) -> Option<Packed> {
    let symbol = first_symbol(bytes)?;
    *symbols = symbols.with(symbol)?;
    Some(Packed::one(
        symbols.second == Some(symbol),
        symbol.len_utf8(),
    ))
}

fn read_number(bytes: &[u8]) -> Result<Option<Packed>> {
    let ends_field = |&byte: &u8| is_separator(byte) || byte == b'\n' || byte == b'#';
    let field = bytes.split(ends_field).next().unwrap_or_default();
    if !field.iter().all(u8::is_ascii_digit) {
        if let Some(is_live) = spelled_out(field) {
            return Ok(Some(Packed::one(is_live, field.len())));
        }
        if number(field).is_some() {
            refuse!(Malformed, "the cell {} is neither 0 nor 1", quote(field));
        }
    }
    Ok(match field {
        [b'0', ..] => Some(Packed::one(false, 1)),
        [b'1', ..] => Some(Packed::one(true, 1)),
        _ => None,
    })
}

/// Whether a cell such as `1.000e+00` or `FALSE` is alive.
fn spelled_out(field: &[u8]) -> Option<bool> {
    match number(field) {
        Some(0.0) => Some(false),
        Some(1.0) => Some(true),
        _ if field.eq_ignore_ascii_case(b"false") => Some(false),
        _ if field.eq_ignore_ascii_case(b"true") => Some(true),
        _ => None,
    }
}

/// The number of cells on a line, if it is a row of 0 and 1.
pub(crate) fn count_cells(line: &[u8]) -> Option<u64> {
    let cells_in = |field: &[u8]| {
        if is_binary(field) {
            Some(field.len() as u64)
        } else {
            spelled_out(field).map(|_| 1)
        }
    };
    let cells: Option<u64> = fields(line).map(cells_in).sum();
    cells.filter(|&cells| cells > 0)
}

/// Whether a line holds no digit but 0 and 1, and nothing else but separators and a comment.
fn is_binary(line: &[u8]) -> bool {
    let text = without_comment(line);
    let is_digit = |byte: u8| byte | 1 == b'1';
    // The first test has no branch for each byte, and is enough for rows as programs write them.
    text.iter().fold(true, |all, &byte| all & is_digit(byte))
        || text
            .iter()
            .all(|&byte| is_digit(byte) || is_separator(byte))
}

pub(crate) fn wrong_length(cells: u64, expected: u64) -> String {
    format!("the row has {cells} cells, expected {expected}")
}

/// What stands before a cell, other than spaces and quotation marks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Gap {
    /// The last comma, semicolon or tab, and how many there are.
    delimiter: Option<u8>,
    delimiters: u64,
    closes_bracket: bool,
}

impl Gap {
    fn add(&mut self, byte: u8) {
        match byte {
            b',' | b';' | b'\t' => {
                self.delimiter = Some(byte);
                self.delimiters += 1;
            }
            b']' | b')' => self.closes_bracket = true,
            _ => {}
        }
    }
}

/// The gaps that a table has shown so far.
#[derive(Default)]
struct Table {
    before_rows: Option<Gap>,
    between_cells: Option<Gap>,
}

impl Table {
    /// Refuses an unusual gap before the cell in column `x`.
    #[inline]
    fn check(&mut self, gap: Gap, x: u64) -> Result<()> {
        if x == 0 {
            if self.before_rows.get_or_insert(gap).delimiters != gap.delimiters {
                refuse!(
                    Malformed,
                    "the rows start in different columns: an empty field is not a cell"
                );
            }
        } else if gap.delimiters > 1 {
            refuse!(
                Malformed,
                "the field after cell {x} is empty: write a dead cell there"
            );
        } else if gap.closes_bracket {
            refuse!(
                Malformed,
                "a bracket closes after cell {x}: put each row on a line of its own"
            );
        } else if *self.between_cells.get_or_insert(gap) != gap {
            refuse!(
                Malformed,
                "the separator after cell {x} is not the one between the first cells"
            );
        }
        Ok(())
    }
}
