//! `cells`: the LifeWiki's plaintext, a picture with no position, rule or grid.
//!
//! ```text
//! !Name: Glider
//! .O.
//! ..O
//! OOO
//! ```

use super::canvas::Canvas;
use super::input::Input;
use super::output::Output;
use super::raster::{Pixels, RasterEncoder};
use super::reader::{Decoder, Opened};
use super::rule_text::read_rule_line;
use super::text::{is_blank, is_title};
use super::{Description, Format, Header};
use crate::Result;
use crate::error::refuse;

pub(super) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let (mut announced, mut empty_rows) = (false, 0);
    while let Some(line) = input.line()?.map(<[u8]>::trim_ascii) {
        announced |= line.starts_with(b"!");
        // An empty line is a row, unless a title or a comment is still to come.
        if line.is_empty() {
            empty_rows += 1;
        } else if is_drawn_with_hashes(line) {
            break;
        } else if read_rule_line(line, &mut header)?
            || is_comment(line)
            || !announced && is_title(line)
        {
            empty_rows = 0;
        } else {
            break;
        }
        input.skip_line()?;
    }
    if !announced && input.line()?.is_none() {
        refuse!("the input has no rows of cells");
    }
    Ok((header, Box::new(Picture { empty_rows })))
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'!' | b'#', ..]) && !is_drawn_with_hashes(line)
}

/// Whether a line is a row such as `##..#`, which must be refused and not lost as a comment.
fn is_drawn_with_hashes(line: &[u8]) -> bool {
    line.trim_ascii().iter().all(|byte| b"#.".contains(byte)) && line.contains(&b'.')
}

struct Picture {
    empty_rows: i64,
}

impl Decoder for Picture {
    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let mut y = self.empty_rows;
        while input.skip_lines(is_comment)?.is_some() {
            read_row(0, y, input, canvas)?;
            y += 1;
        }
        Ok(())
    }
}

/// Whether a byte of a picture is a live cell, if it is a cell at all.
pub(super) static PICTURE: [Option<bool>; 256] = {
    let (mut table, mut byte) = ([None; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'.' => Some(false),
            b'O' | b'o' | b'*' | b'X' | b'x' => Some(true),
            _ => None,
        };
        byte += 1;
    }
    table
};

/// Reads one line of a picture. Leading spaces are dead cells. Later ones could as well be there
/// to spread the cells out, so they are refused.
pub(super) fn read_row(
    mut x: i64,
    y: i64,
    input: &mut Input<'_>,
    canvas: &mut Canvas<'_, '_>,
) -> Result<()> {
    x = x.saturating_add_unsigned(input.skip_while(|byte| byte == b' ')?);
    loop {
        let (mut bits, mut count) = (0, 0);
        for &byte in input.peek(64)?.iter().take(64) {
            let Some(live) = PICTURE[usize::from(byte)] else {
                break;
            };
            bits |= u64::from(live) << count;
            count += 1;
        }
        if count == 0 {
            break;
        }
        canvas.paint(x, y, bits)?;
        input.consume(count);
        x = x.saturating_add(count as i64);
    }
    // Right after a cell, `#` is more likely meant as a live cell than as a comment.
    if input
        .line()?
        .is_some_and(|rest| rest.starts_with(b"#") || !is_blank(rest) && !is_comment(rest))
    {
        return Err(input.unexpected("'.' for a dead cell, or 'O' or '*' for a live one"));
    }
    input.skip_line()
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    let bounds = description.bounds_or_origin();
    Format::Cells.check_raster(bounds.width, bounds.height)?;
    // Some readers know the format by this mark alone, and without it no cells would be no file.
    output.put(format!("!Generation {}\n", description.generation))?;
    Ok(RasterEncoder::new(
        bounds,
        Pixels::Bytes {
            dead: b'.',
            live: b'O',
        },
        "\n",
    ))
}
