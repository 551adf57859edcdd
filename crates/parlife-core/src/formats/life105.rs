//! `life105`: small pictures, each placed by a `#P` line.
//!
//! ```text
//! #Life 1.05
//! #R 23/36
//! #P -1 -1
//! .*
//! ..*
//! ***
//! ```

use super::canvas::{Canvas, Origin};
use super::cells::read_row;
use super::input::Input;
use super::output::Output;
use super::reader::{Decoder, Opened};
use super::rule_text::read_rule_line;
use super::text::{directive, is_blank, is_title, point, strip_key};
use super::writer::Encoder;
use super::{Description, Header};
use crate::error::{quote, refuse};
use crate::{Grid, Result, Rule, Span};

/// The format's limit on the length of a line.
const LINE: u64 = 80;

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    Ok((read_header(input, header)?, Box::new(Blocks)))
}

/// Reads the comments and the rule at the top of either Life 1.0x format.
pub(super) fn read_header(input: &mut Input<'_>, mut header: Header) -> Result<Header> {
    let mut signed = false;
    while let Some(line) = input.line()?.filter(|line| directive(line, "#P").is_none()) {
        signed |= strip_key(line, "#Life").is_some();
        if !(read_rule_line(line, &mut header)? || is_blank(line) || !signed && is_title(line)) {
            break;
        }
        input.skip_line()?;
    }
    if !signed && input.line()?.is_none() {
        refuse!("the input has no #Life line and no cells");
    }
    Ok(header)
}

struct Blocks;

impl Decoder for Blocks {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let (mut x, mut y) = (0, 0);
        while let Some(line) = input.line()? {
            if let Some(text) = directive(line, "#P") {
                // A file with one block need not say where it goes.
                let text = if is_blank(text) && (x, y) == (0, 0) {
                    b"0 0"
                } else {
                    text
                };
                let Ok(corner) = point(text) else {
                    refuse!(
                        "#P needs two integers up to 2^60, not {}",
                        quote(text.trim_ascii())
                    )
                };
                (x, y) = corner;
            } else if directive(line, "#R").is_some() {
                refuse!("the rule must come before the cells");
            } else if !is_blank(line) {
                read_row(x, y, input, canvas)?;
                y = y.saturating_add(1);
                continue;
            }
            input.skip_line()?;
        }
        Ok(())
    }
}

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<BlockEncoder> {
    let Description { grid, rule, .. } = *description;
    let counts = |alive| rule.counts(alive);
    let rule = if rule == Rule::LIFE {
        "#N".into()
    } else {
        format!("#R {}/{}", counts(true), counts(false))
    };
    output.put(format!("#Life 1.05\n{rule}"))?;
    Ok(BlockEncoder {
        grid,
        left: description.bounds_or_origin().x,
        last: None,
    })
}

/// Cuts the pattern into strips a line wide. The cells come a row at a time, so a block lasts only
/// while they stay in one strip: a narrow pattern is one block, and a wide one is many.
pub(super) struct BlockEncoder {
    grid: Grid,
    /// Where the first strip starts.
    left: u64,
    /// The start of the last cell's strip, and that cell.
    last: Option<(u64, u64, u64)>,
}

impl Encoder for BlockEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        /// Up to this many empty rows are shorter than a new block.
        const GAP: u64 = 4;
        let y = span.y;
        for x in span.columns() {
            let strip = x - (x - self.left) % LINE;
            let dead = match self
                .last
                .replace((strip, x, y))
                .filter(|last| last.0 == strip)
            {
                Some((_, last_x, last_y)) if last_y == y => x - last_x - 1,
                Some((_, _, last_y)) if y - last_y <= GAP + 1 => {
                    output.put("\n.".repeat((y - last_y - 1) as usize) + "\n")?;
                    x - strip
                }
                _ => {
                    output.put(format!(
                        "\n#P {} {}\n",
                        self.grid.x.centred(strip),
                        self.grid.y.centred(y)
                    ))?;
                    x - strip
                }
            };
            output.put_start([b'.'; LINE as usize], dead as usize)?;
            output.put("*")?;
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        output.put("\n")
    }
}
