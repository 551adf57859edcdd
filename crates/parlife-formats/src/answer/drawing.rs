//! Rows that are drawn with symbols, such as `.X..`, among lines that are not.

use parlife_model::Result;

use crate::decode::row_reader::count_cells;
use crate::stream::input::{Input, LONGEST_LINE};
use crate::stream::preview::Preview;
use crate::syntax::fields::is_separator;
use crate::syntax::symbols::{DEAD, Symbols, is_drawn, is_surely_live, may_be_live};

/// The way in which an answer draws its rows.
#[derive(Clone, Copy)]
pub(super) struct Drawing {
    dead: char,
    width: u64,
}

impl Drawing {
    /// The drawing that most lines belong to, unless as many are rows of digits.
    pub(super) fn find(preview: Preview<'_>, width: u64) -> Option<Self> {
        let lines = preview.trimmed_lines();
        if !lines.clone().any(is_drawn) {
            return None;
        }
        let rows_of = |drawing: Self| {
            lines
                .clone()
                .filter(|line| drawing.is_shown_by(line))
                .count()
        };
        let drawings = DEAD.into_iter().chain(['0']);
        let drawings = drawings.map(|dead| Self { dead, width });
        let (rows, drawing) = drawings
            .map(|drawing| (rows_of(drawing), drawing))
            .max_by_key(|&(rows, _)| rows)?;
        let rows_of_digits = lines.clone().filter_map(count_cells).count();
        // Rules such as `-----` may lie between rows of digits, and be as long.
        let has_live_cells = lines
            .clone()
            .any(|line| drawing.is_shown_by(line) && drawing.cells(line).any(|cell| cell));
        (rows > rows_of_digits && (has_live_cells || rows_of_digits == 0)).then_some(drawing)
    }

    /// Whether a line is a row, and unlike decoration: it has the grid's width, or a usual live symbol.
    pub(super) fn is_shown_by(self, line: &[u8]) -> bool {
        let has_live_symbol = || String::from_utf8_lossy(line).contains(is_surely_live);
        self.row_length(line)
            .is_some_and(|length| length == self.width || has_live_symbol())
    }

    /// The number of cells on a line, if it is a row.
    pub(super) fn row_length(self, line: &[u8]) -> Option<u64> {
        let symbols = Symbols::default().with_line(line)?;
        let live = match (symbols.first?, symbols.second) {
            (only, None) if only == self.dead => None,
            (only, None) => Some(only),
            (first, Some(second)) if first == self.dead => Some(second),
            (first, Some(second)) if second == self.dead => Some(first),
            _ => return None,
        };
        let length = self.cells(line).count() as u64;
        let is_row = match live {
            None => true,
            // Decoration, such as `*****`, is told from a row by its length.
            Some(live) if !symbols.contains(self.dead) => {
                is_surely_live(live) && length == self.width
            }
            Some(live) if self.dead == '0' => is_surely_live(live),
            Some(live) => may_be_live(live),
        };
        is_row.then_some(length)
    }

    /// Whether each cell of a row is alive.
    pub(super) fn cells(self, row: &[u8]) -> impl Iterator<Item = bool> {
        let symbols = row.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        symbols
            .filter(|&symbol| !symbol.is_ascii() || !is_separator(symbol as u8))
            .map(move |symbol| symbol != self.dead)
    }
}

/// How many lines are rows of `width` cells, in this drawing or else in digits.
pub(super) fn count_whole_rows(preview: Preview<'_>, drawing: Option<Drawing>, width: u64) -> u64 {
    let lengths = preview.trimmed_lines().filter_map(|line| match drawing {
        Some(drawing) => drawing.row_length(line),
        None => count_cells(line),
    });
    lengths.filter(|&length| length == width).count() as u64
}

/// The first lines of a text, or the start of the first if that is very long.
pub(super) fn first_lines<'a>(input: &'a mut Input<'_>) -> Result<Preview<'a>> {
    let bytes = input.peek(LONGEST_LINE)?;
    let start = &bytes[..bytes.len().min(LONGEST_LINE)];
    let end = memchr::memrchr(b'\n', start).map_or(start.len(), |last| last + 1);
    Ok(Preview {
        text: &start[..end],
        is_whole: end == bytes.len(),
        can_grow: false,
    })
}
