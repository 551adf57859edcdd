//! Pictures that are drawn with two symbols: where one starts, and which symbol is alive.

use parlife_model::{Result, quote, refuse};

use crate::stream::preview::Preview;
use crate::syntax::fields::{is_blank, is_separator, names_columns};
use crate::syntax::numbers::is_numeric;

/// The live symbols of the Life community's formats, where they may be mixed.
pub(crate) const STANDARD_LIVE: [char; 5] = ['O', 'o', '*', 'X', 'x'];

/// Other symbols that are alive even in a picture that has nothing else.
const OTHER_LIVE: [char; 6] = ['#', '@', '+', '█', '■', '●'];

/// The symbols that nobody draws a live cell with.
pub(crate) const DEAD: [char; 4] = ['.', '-', '_', '·'];

/// The symbol that `bytes` start with. Separators, counts and the marks of other formats are none.
pub(crate) fn first_symbol(bytes: &[u8]) -> Option<char> {
    let first = *bytes.first()?;
    if first.is_ascii() {
        let is_reserved = is_separator(first) || matches!(first, b'2'..=b'9' | b'!' | b'$');
        return (first.is_ascii_graphic() && !is_reserved).then_some(first.into());
    }
    let start = bytes[..bytes.len().min(4)].utf8_chunks().next()?;
    let symbol = start.valid().chars().next()?;
    let is_reserved = symbol.is_whitespace() || symbol.is_control() || symbol.is_numeric();
    (!is_reserved).then_some(symbol)
}

/// Whether a symbol is alive beside `.`. A zero may be either a dead cell or a slip for `O`.
pub(crate) fn may_be_live(symbol: char) -> bool {
    !DEAD.contains(&symbol) && symbol != '0'
}

pub(crate) fn is_surely_live(symbol: char) -> bool {
    STANDARD_LIVE.contains(&symbol) || OTHER_LIVE.contains(&symbol)
}

/// The symbols of a picture, in order of appearance. There are at most two.
#[derive(Clone, Copy, Default)]
pub(crate) struct Symbols {
    pub(crate) first: Option<char>,
    pub(crate) second: Option<char>,
}

impl Symbols {
    pub(crate) fn contains(self, symbol: char) -> bool {
        self.first == Some(symbol) || self.second == Some(symbol)
    }

    /// Takes note of a symbol, unless it is a third.
    pub(crate) fn with(mut self, symbol: char) -> Option<Self> {
        if self.first.is_none() {
            self.first = Some(symbol);
        } else if self.second.is_none() && self.first != Some(symbol) {
            self.second = Some(symbol);
        }
        self.contains(symbol).then_some(self)
    }

    /// Takes note of the symbols in a line, if it has only them and separators.
    pub(crate) fn with_line(mut self, line: &[u8]) -> Option<Self> {
        let mut rest = line.trim_ascii();
        while let Some(&byte) = rest.first() {
            if is_separator(byte) {
                rest = &rest[1..];
            } else {
                let symbol = first_symbol(rest)?;
                self = self.with(symbol)?;
                rest = &rest[symbol.len_utf8()..];
            }
        }
        Some(self)
    }

    /// Whether the first symbol is the live one. `given` is the caller's word on it.
    pub(crate) fn is_first_alive(self, given: Option<char>) -> Result<bool> {
        let name = |symbol: char| quote(symbol.to_string());
        let Some(first) = self.first else {
            return Ok(false);
        };
        match (self.second, given) {
            (Some(second), Some(given)) if !self.contains(given) => refuse!(
                Invalid,
                "the cells are {} and {}, so --alive cannot be {}",
                name(first),
                name(second),
                name(given)
            ),
            (_, Some(given)) => Ok(given == first),
            (None, None) if DEAD.contains(&first) => Ok(false),
            (None, None) if is_surely_live(first) => Ok(true),
            (None, None) => refuse!(
                Ambiguous,
                "{} could be alive or dead: give --alive",
                name(first)
            ),
            (Some(second), None) if is_dead_beside(first, second) => Ok(false),
            (Some(second), None) if is_dead_beside(second, first) => Ok(true),
            (Some(second), None) => refuse!(
                Ambiguous,
                "which of {0} and {1} is alive? Give --alive {0} or --alive {1}",
                name(first),
                name(second)
            ),
        }
    }
}

fn is_dead_beside(symbol: char, other: char) -> bool {
    let is_zero_beside_mark = symbol == '0' && is_surely_live(other) && !"Oo".contains(other);
    DEAD.contains(&symbol) && may_be_live(other) || is_zero_beside_mark
}

/// Whether a line could be a row of a picture, and is not numbers.
pub(crate) fn is_drawn(line: &[u8]) -> bool {
    let symbols = Symbols::default().with_line(line);
    symbols.is_some_and(|symbols| symbols.first.is_some())
        && !is_numeric(line.trim_ascii())
        && !names_columns(line.trim_ascii())
}

/// The offset of the first row, if the preview ends in a picture.
///
/// Taken alone, a row such as `-----` or `#####` looks like decoration or a comment. It is a row
/// if all that follows it is drawn with the same two symbols, so the search runs upwards.
pub(crate) fn picture_start(preview: Preview<'_>) -> Option<usize> {
    let mut symbols = Symbols::default();
    let mut offset = preview.text.len();
    let mut start = None;
    for line in preview.lines().rev() {
        offset -= line.len();
        let is_cut_off = !line.ends_with(b"\n");
        if is_cut_off || line.trim_ascii().iter().all(|&byte| is_separator(byte)) {
            continue;
        }
        match symbols.with_line(line) {
            Some(more) if is_drawn(line) => symbols = more,
            _ => break,
        }
        start = Some(offset);
    }
    start
}

/// The lines that are not comments. A row may be drawn with `#`.
pub(crate) fn data_lines<'a>(preview: Preview<'a>) -> impl Iterator<Item = &'a [u8]> {
    let start = picture_start(preview).unwrap_or(preview.text.len());
    let above = Preview {
        text: &preview.text[..start],
        ..preview
    };
    let above = above.trimmed_lines().filter(|line| !is_blank(line));
    let picture = preview.tail(start).trimmed_lines();
    above.chain(picture.filter(|line| is_drawn(line)))
}
