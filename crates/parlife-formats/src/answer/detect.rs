//! Telling an answer's format. Programs print much besides their result, so the lines vote.

use std::cmp::Ordering;

use parlife_model::{Grid, Result};

use super::drawing::{Drawing, count_whole_rows, first_lines};
use super::statistics;
use super::words::{cell_in_words, is_fraction, pair};
use crate::decode::row_reader::count_cells;
use crate::detect;
use crate::metadata::format::Format;
use crate::metadata::options::ReadOptions;
use crate::stream::input::{Input, is_complaint};
use crate::stream::preview::Preview;
use crate::syntax::comments::is_bang_comment;
use crate::syntax::fields::{directive, fields};
use crate::syntax::numbers::{is_numeric, side};
use crate::syntax::symbols::is_drawn;

pub(super) fn format_of(input: &mut Input<'_>, grid: Grid) -> Result<Option<Format>> {
    let as_pattern = match detect::prepare(input, &ReadOptions::default()) {
        Ok(format @ (Format::Npy | Format::Pbm | Format::Pgm)) => return Ok(Some(format)),
        Ok(format) => Some(format),
        Err(error) if is_complaint(&error) => None,
        Err(error) => return Err(error),
    };
    input.treat_as_text();
    let preview = first_lines(input)?;
    let votes = Votes::count(preview, grid);
    let is_pattern = match as_pattern {
        None | Some(Format::Pairs | Format::Rows | Format::Matrix) => false,
        Some(Format::Coords) => starts_with_size(preview, grid),
        // The header `x = 3, y = 3` is also a cell in words.
        Some(Format::Rle) => {
            votes.listing <= 1 && preview.text.iter().any(|byte| b"$!".contains(byte))
        }
        Some(Format::Cells | Format::Dblife) => {
            let is_rectangle = votes.rows > 0 && !is_announced(preview) && !is_ragged(preview);
            votes.listing == 0 && !is_rectangle
        }
        // The others have a signature.
        Some(_) => true,
    };
    if is_pattern {
        return Ok(as_pattern);
    }
    Ok(match votes.listing.cmp(&votes.rows) {
        Ordering::Greater => Some(Format::Listing),
        Ordering::Less => Some(Format::Rows),
        Ordering::Equal if grid.size().is_none() => Some(Format::Listing),
        Ordering::Equal => None,
    })
}

/// How many of the first lines look like each format.
struct Votes {
    listing: usize,
    rows: usize,
}

impl Votes {
    fn count(preview: Preview<'_>, grid: Grid) -> Self {
        let width = grid.size().map(|(width, _)| width);
        let drawing = width.and_then(|width| Drawing::find(preview, width));
        // The statistics under a small grid would outvote its rows. Two columns could be pairs.
        let is_whole_grid = grid.size().is_some_and(|(width, height)| {
            width > 2 && height > 1 && count_whole_rows(preview, drawing, width) == height
        });
        let mut votes = Self {
            listing: 0,
            rows: 0,
        };
        for line in preview
            .trimmed_lines()
            .filter(|line| !is_bang_comment(line))
        {
            let is_row = match drawing {
                Some(drawing) => drawing.is_shown_by(line),
                None => width.is_some() && count_cells(line).is_some() && !is_fraction(line),
            };
            let is_pair = pair(line).is_ok();
            if is_row && (!is_pair || width == Some(2)) {
                votes.rows += 1;
            }
            if is_pair || !is_row && !is_whole_grid && is_worded(line, grid) {
                votes.listing += 1;
            }
        }
        votes
    }
}

fn is_worded(line: &[u8], grid: Grid) -> bool {
    statistics::read(line, grid).is_some() || cell_in_words(line).is_some()
}

/// Whether the first two numbers are the grid's sides, which no cell's coordinates can be.
fn starts_with_size(preview: Preview<'_>, grid: Grid) -> bool {
    let lines = preview.trimmed_lines().filter(|line| is_numeric(line));
    let words = lines.flat_map(fields);
    let mut numbers = words.filter_map(|word| side(word, "side").ok());
    grid.size().is_some() && numbers.next().zip(numbers.next()) == grid.size()
}

/// Whether a drawing's rows differ in length, as when their last dead cells are left out.
fn is_ragged(preview: Preview<'_>) -> bool {
    let rows = preview.trimmed_lines().filter(|line| is_drawn(line));
    let mut lengths = rows.map(|row| String::from_utf8_lossy(row).chars().count());
    let first = lengths.next();
    lengths.any(|length| Some(length) != first)
}

/// Whether the text starts with a `!` comment, as a Life program's drawing does.
pub(super) fn is_announced(preview: Preview<'_>) -> bool {
    is_bang_comment(preview.text)
}

/// Whether an RLE file says where its cells are.
pub(super) fn states_position(preview: Preview<'_>) -> bool {
    let has_position = |line| {
        directive(line, "#CXRLE")
            .or(directive(line, "#P"))
            .is_some()
    };
    preview.trimmed_lines().any(has_position)
}
