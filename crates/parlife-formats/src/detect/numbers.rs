//! Telling apart the formats that begin with numbers: `coords`, `matrix`, `rows` and `pairs`.

use parlife_model::{Error, ErrorKind, Result};

use crate::decode::row_reader::count_cells;
use crate::metadata::format::Format;
use crate::stream::preview::Preview;
use crate::syntax::fields::{fields, two_fields, without_comment};
use crate::syntax::numbers::whole_number;
use crate::syntax::symbols::{data_lines, is_drawn};

/// The lines that show a format: the longest header, and one more.
const TELLING_LINES: usize = 4;

/// The most lines that are looked at.
const MOST_LINES: usize = 1 << 12;

/// The format of a preview that starts on the line `number`, or `None` if it is too short to tell.
pub(super) fn format_of(preview: Preview<'_>, number: u64) -> Result<Option<Format>> {
    let lines: Vec<_> = data_lines(preview).take(MOST_LINES).collect();
    if lines.is_empty() || lines.len() < TELLING_LINES && preview.can_grow {
        return Ok(None);
    }
    let first_lines = FirstLines {
        is_whole: preview.is_whole && lines.len() < MOST_LINES,
        lines,
        number,
    };
    first_lines.format().map(Some)
}

/// The first lines of data.
struct FirstLines<'a> {
    lines: Vec<&'a [u8]>,
    /// Whether there are no others.
    is_whole: bool,
    /// The number of the first.
    number: u64,
}

impl FirstLines<'_> {
    fn format(&self) -> Result<Format> {
        if self.is_bare_rows()? {
            return Ok(Format::Rows);
        }
        match count_fields(self.lines[0]) {
            1 => Ok(self.below_one_number()),
            2 => self.below_two_numbers(),
            _ => Ok(Format::Coords),
        }
    }

    fn refuse_ambiguous<T>(&self, cause: String) -> Result<T> {
        let line = self.number;
        Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line))
    }

    /// Whether the first line is a row, although numbers such as 100 can be a header too.
    fn is_bare_rows(&self) -> Result<bool> {
        let lines = &self.lines[..self.lines.len().min(TELLING_LINES)];
        let has_pair = lines.iter().any(|line| two_fields(line).is_some());
        let Some(width) = count_cells(lines[0]).filter(|_| !has_pair) else {
            return Ok(false);
        };
        let columns = count_fields(lines[0]);
        let are_alike = lines.iter().all(|line| count_cells(line) == Some(width));
        // No header has more than three numbers, and nobody starts one with a zero.
        let numbers: Vec<_> = lines.iter().flat_map(|line| fields(line).take(4)).collect();
        if columns > 3 || columns == 3 && lines.get(1).is_some_and(|line| count_fields(line) == 3) {
            return Ok(true);
        }
        let is_padded = |number: &&[u8]| number.len() > 1 && number[0] == b'0';
        let starts_with_zero =
            is_padded(&numbers[0]) || numbers[0] == b"0" && (are_alike || columns > 1);
        if starts_with_zero || are_alike && (numbers.len() > 3 || numbers.iter().any(is_padded)) {
            return Ok(true);
        }
        if columns > 1 || lines.iter().any(|line| count_cells(line).is_none()) {
            return Ok(false);
        }
        let is_round = |number: &&[u8]| number[1..].iter().all(|&digit| digit == b'0');
        let are_round = numbers.iter().all(is_round);
        let is_ragged = !numbers.iter().take(2).all(is_round) && numbers.iter().any(is_padded);
        match numbers.len() {
            1 | 2 => Ok(are_alike && !are_round),
            3 if are_alike && !are_round || is_ragged => self.refuse_ambiguous(
                "three lines of 0 and 1 could be a job with no live cells, or rows: \
                 give --from coords or --from rows"
                    .into(),
            ),
            _ => Ok(false),
        }
    }

    /// The format if the first line has one number.
    fn below_one_number(&self) -> Format {
        match self.lines[..] {
            [_, second, ..] if is_drawn(second) => Format::Rows,
            // The number is the count of the cells.
            [_, second, ..] if two_fields(second).is_some() => Format::Pairs,
            [first, second, ref body @ ..] if count_fields(second) == 1 => {
                let sides = [first, second].map(|line| fields(line).next().and_then(size));
                // A cycle count such as 100 looks like a row, but no row follows it.
                let is_job = match *body {
                    [] => true,
                    [third] => count_cells(third) != sides[0] && !is_drawn(third),
                    [third, fourth, ..] => two_fields(third).or(two_fields(fourth)).is_some(),
                };
                let rectangle = self.rectangle_below(sides, body).filter(|_| !is_job);
                rectangle.unwrap_or(Format::Coords)
            }
            _ => Format::Coords,
        }
    }

    /// The format if the first line has two numbers.
    fn below_two_numbers(&self) -> Result<Format> {
        let (first, body) = (self.lines[0], &self.lines[1..]);
        let sides = two_fields(first).unwrap_or_default().map(size);
        let has_comma = without_comment(first).contains(&b',');
        // As in `1,000`, which is refused as a width.
        let has_thousands = has_comma && fields(first).last().is_some_and(|last| last.len() == 3);
        match body {
            [] if has_comma => self.pairs(),
            [_, third, ..] if has_thousands && count_fields(third) == 1 => Ok(Format::Coords),
            [second, third, ..]
                if count_fields(second) == 1
                    && count_cells(second) != sides[0]
                    && two_fields(third).is_some() =>
            {
                self.refuse_ambiguous(
                    "the number below the size could be the cycles, or a count of the cells: \
                     give --from coords, or --skip and --size"
                        .into(),
                )
            }
            [second, ..] if two_fields(second).is_some() && !is_drawn(second) => {
                let is_square = sides[0] == Some(body.len() as u64)
                    && body.iter().all(|line| count_cells(line) == sides[0]);
                if is_square {
                    Ok(Format::Matrix)
                } else {
                    self.pairs()
                }
            }
            _ => Ok(match self.rectangle_below(sides, body) {
                Some(format) => format,
                None if has_thousands => Format::Coords,
                None => Format::Matrix,
            }),
        }
    }

    /// `matrix` or `rows`, if `body` starts with a row that two numbers above it describe.
    fn rectangle_below(&self, sides: [Option<u64>; 2], body: &[&[u8]]) -> Option<Format> {
        let row = *body.first()?;
        if is_drawn(row) {
            return Some(Format::Rows);
        }
        let width = Some(count_cells(row)?);
        let height = self.is_whole.then_some(body.len() as u64);
        match sides {
            [first, second]
                if first == width && second != width && height.is_some() && second == height =>
            {
                Some(Format::Rows)
            }
            [first, _] if first == width => Some(Format::Matrix),
            [_, second] if second == width => Some(Format::Rows),
            _ => None,
        }
    }

    /// `pairs`, unless lines of two numbers could be something else.
    fn pairs(&self) -> Result<Format> {
        if self.lines.len() > 1 && self.lines.iter().all(|line| count_cells(line) == Some(2)) {
            return self.refuse_ambiguous(
                "lines of two digits could be cells as x, y, or rows two cells wide: \
                 give --from pairs or --from rows"
                    .into(),
            );
        }
        let pair = |line: &&[u8]| {
            let [x, y] = two_fields(line)?;
            size(x).zip(size(y))
        };
        let pairs: Option<Vec<_>> = self.lines.iter().map(pair).collect();
        if let Some([(a, b), cells @ ..]) = pairs.as_deref()
            && !cells.is_empty()
        {
            let size = if cells.iter().all(|(x, y)| x <= a && y <= b) {
                format!("{a}x{b}")
            } else if cells.iter().all(|(x, y)| x < b && y < a) {
                format!("{b}x{a}")
            } else {
                return Ok(Format::Pairs);
            };
            return self.refuse_ambiguous(format!(
                "the first pair could be a cell, or the size of the grid: \
                 give --from pairs, or --skip {} --size {size}",
                self.number
            ));
        }
        Ok(Format::Pairs)
    }
}

/// The fields on a line, counted up to one more than a header has.
fn count_fields(line: &[u8]) -> usize {
    fields(line).take(4).count()
}

/// The number in a field, if it could be a side.
fn size(field: &[u8]) -> Option<u64> {
    whole_number(field)?.try_into().ok()
}
