//! `dblife`: David Bell's format. It is `cells` with counts, and Golly reads the two as one.
//!
//! ```text
//! ! A glider
//! .O
//! 2.O
//! 3O
//! ```

use parlife_model::Result;

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::syntax::comments::{is_bang_comment, pass_over_all};
use crate::syntax::rule::RuleLines;
use crate::syntax::runs::{check_live_run, next_run};

/// The editor's commands that move its cursor, as in `5k10h@`. Golly passes over them.
const COMMANDS: &[u8] = b"hjkl@";

/// Whether a line is a row of this format that no `cells` file could have.
pub(crate) fn has_counts(line: &[u8]) -> bool {
    let is_run = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'O') || COMMANDS.contains(byte);
    let has_count = line.iter().any(|byte| matches!(byte, b'2'..=b'9'))
        || line.windows(2).any(|pair| matches!(pair, b"10" | b"11")) && line.contains(&b'O');
    has_count && line.iter().all(is_run) && !line.last().is_some_and(u8::is_ascii_digit)
}

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let mut rule_lines = RuleLines::default();
    let mut is_announced = false;
    let mut empty_rows = 0;
    while let Some(line) = input.line()? {
        if is_bang_comment(line) {
            is_announced = true;
            rule_lines.read(input, &mut header)?;
        } else if !line.trim_ascii().is_empty() {
            break;
        } else if is_announced {
            empty_rows += 1;
        }
        input.skip_line()?;
    }
    rule_lines.finish(&mut header)?;
    Ok((header, Box::new(CountedRowDecoder { empty_rows })))
}

struct CountedRowDecoder {
    empty_rows: i64,
}

impl Decoder for CountedRowDecoder {
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let mut y = self.empty_rows;
        while pass_over_all(input, header, is_bang_comment)?.is_some() {
            read_row(y, input, canvas)?;
            input.skip_line()?;
            y += 1;
        }
        Ok(())
    }
}

fn read_row(y: i64, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
    let mut x: i64 = 0;
    while let Some((length, letter)) = next_run(input)? {
        match letter {
            b'.' => x = x.saturating_add_unsigned(length),
            b'O' => {
                check_live_run(length)?;
                canvas.paint_run(x, y, length)?;
                x = x.saturating_add_unsigned(length);
            }
            b'!' => break,
            _ if COMMANDS.contains(&letter) => {}
            _ => return Err(input.unexpected("'.', 'O' or a count")),
        }
        input.consume(1);
    }
    Ok(())
}
