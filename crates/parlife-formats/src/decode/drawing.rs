//! Reading the rows of a drawing, in which dead cells at the end of a row may be left out.

use parlife_model::{Result, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::packing::{EVEN_BITS, LOOKAHEAD, Packed, Spellings};
use crate::stream::input::Input;
use crate::syntax::comments::is_bang_comment;
use crate::syntax::fields::is_blank;
use crate::syntax::symbols::{STANDARD_LIVE, first_symbol, may_be_live};

/// Reads rows, and keeps what they have shown of the way in which they are drawn.
///
/// A dead cell is `.`, or a space in a drawing that has no dots. Leading spaces are dead in both.
#[derive(Default)]
pub(crate) struct Drawing {
    /// The live symbol that was given, or else the first that was met.
    live: Option<char>,
    is_live_given: bool,
    /// Another standard live symbol that was met.
    other_live: Option<char>,
    has_dots: bool,
    has_inner_spaces: bool,
    /// Whether any live cell is in an even column, and whether any is in an odd one.
    has_even_column: bool,
    has_odd_column: bool,
    /// The tabs that each row starts with.
    indentation: Option<u64>,
    spellings: Spellings,
}

impl Drawing {
    pub(crate) fn new(live: Option<char>) -> Self {
        Self {
            live,
            is_live_given: live.is_some(),
            ..Self::default()
        }
    }

    /// One in which only the standard symbols are alive.
    pub(crate) fn standard() -> Self {
        Self {
            live: Some('*'),
            ..Self::default()
        }
    }

    pub(crate) fn live_symbol(&self) -> Option<char> {
        self.live
    }

    pub(crate) fn is_comment(&self, line: &[u8]) -> bool {
        let may_be_hashes = self.live.is_none_or(|live| live == '#');
        // With a dot, such a line is a row in any drawing, even if only to be refused.
        let is_row = is_drawn_with_hashes(line) && (may_be_hashes || line.contains(&b'.'));
        is_bang_comment(line) || line.trim_ascii_start().starts_with(b"#") && !is_row
    }

    /// Reads one line, whose first cell is `(x, y)`.
    pub(crate) fn read_row(
        &mut self,
        mut x: i64,
        y: i64,
        input: &mut Input<'_>,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        if input
            .line()?
            .is_some_and(|line| is_blank(line) && !line.contains(&b'#'))
        {
            return input.skip_line();
        }
        let tabs = input.skip_while(|byte| byte == b'\t')?;
        if *self.indentation.get_or_insert(tabs) != tabs {
            refuse!(
                Ambiguous,
                "the rows start with different numbers of tabs: draw dead cells as '.'"
            );
        }
        x = x.saturating_add_unsigned(input.skip_while(|byte| byte == b' ')?);
        loop {
            x = self.read_cells(x, y, input, canvas)?;
            let spaces = input.skip_while(|byte| byte == b' ')?;
            if self.is_at_row_end(input, spaces)? {
                return input.skip_line();
            }
            if spaces == 0 {
                return Err(input.unexpected(&self.expectation()));
            }
            if self.has_dots {
                refuse!(
                    Malformed,
                    "the row has a space in it, where dead cells are drawn as '.'"
                );
            }
            self.has_inner_spaces = true;
            x = x.saturating_add_unsigned(spaces);
        }
    }

    /// Whether no more than a comment is left of the line, after some `spaces`.
    fn is_at_row_end(&self, input: &mut Input<'_>, spaces: u64) -> Result<bool> {
        Ok(match input.peek(4)? {
            [b'\n', ..] => true,
            // Right after a cell, `#` is more likely meant as a live cell than as a comment.
            [b'#', ..] if spaces == 0 || self.live == Some('#') => false,
            [b'#', ..] => input.line()?.is_some_and(|rest| self.is_comment(rest)),
            next if first_symbol(next).is_some() => false,
            _ => input
                .line()?
                .is_none_or(|rest| is_blank(rest) || is_bang_comment(rest)),
        })
    }

    /// Reads cells as long as they come, and gives the column after the last.
    fn read_cells(
        &mut self,
        mut x: i64,
        y: i64,
        input: &mut Input<'_>,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<i64> {
        loop {
            let bytes = input.peek(LOOKAHEAD)?;
            let mut packed = self.spellings.pack(bytes, 64);
            if packed.cells == 0 {
                let Some(cell) = self.read_cell(bytes) else {
                    return Ok(x);
                };
                packed = cell;
            }
            canvas.paint(x, y, packed.bits)?;
            let in_columns = packed.bits.rotate_left((x & 1) as u32);
            self.has_even_column |= in_columns & EVEN_BITS != 0;
            self.has_odd_column |= in_columns & !EVEN_BITS != 0;
            input.consume(packed.bytes);
            x = x.saturating_add(packed.cells as i64);
        }
    }

    /// Reads one cell with care, and learns its spelling.
    fn read_cell(&mut self, bytes: &[u8]) -> Option<Packed> {
        let symbol = first_symbol(bytes)?;
        let is_standard = |symbol| STANDARD_LIVE.contains(&symbol);
        match self.live {
            _ if symbol == '.' && !self.has_inner_spaces => self.has_dots = true,
            None if may_be_live(symbol) => self.live = Some(symbol),
            Some(live) if live == symbol => {}
            Some(live) if is_standard(live) && is_standard(symbol) && !self.is_live_given => {
                self.other_live = Some(symbol);
            }
            _ => return None,
        }
        let is_live = symbol != '.';
        self.spellings.learn(is_live, &bytes[..symbol.len_utf8()]);
        Some(Packed::one(is_live, symbol.len_utf8()))
    }

    fn expectation(&self) -> String {
        let dead = if self.has_inner_spaces {
            "a space"
        } else {
            "'.'"
        };
        let live = quote(self.live.unwrap_or('O').to_string());
        format!("{dead} for a dead cell, or {live} for a live one")
    }

    /// Refuses a finished drawing that could as well have been meant in another way.
    pub(crate) fn check_unambiguous(&self) -> Result<()> {
        let Some(live) = self.live.filter(|_| !self.has_dots && !self.is_live_given) else {
            return Ok(());
        };
        let live = quote(live.to_string());
        if let Some(other) = self.other_live {
            let other = quote(other.to_string());
            refuse!(
                Ambiguous,
                "which of {live} and {other} is alive? Give --from rows with --alive {live} or \
                 --alive {other}, or --from cells if both are"
            );
        }
        if self.has_inner_spaces && self.has_even_column != self.has_odd_column {
            refuse!(
                Ambiguous,
                "every other column is empty, so the spaces may only spread the cells out: \
                 draw dead cells as '.', or give --alive {live} if each space is one"
            );
        }
        Ok(())
    }
}

/// Whether a line is a row such as `##..#`, which starts as a comment does.
pub(crate) fn is_drawn_with_hashes(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.contains(&b'#') && line.iter().all(|byte| b"#. ".contains(byte))
}
