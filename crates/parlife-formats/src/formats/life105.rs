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

use parlife_model::{Grid, Result, Rule, Span, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::drawing::{Drawing, is_drawn_with_hashes};
use crate::encode::encoder::Encoder;
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::comments::{is_title, pass_over};
use crate::syntax::fields::{directive, fields, is_blank, strip_key};
use crate::syntax::numbers::{is_numeric, point};
use crate::syntax::rule::RuleLines;

/// The format's limit on the length of a line.
const LINE_LENGTH: u64 = 80;

pub(crate) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    Ok((read_header(input, header)?, Box::new(BlockDecoder)))
}

/// Reads the comments and the rule at the top of either Life 1.0x format.
pub(super) fn read_header(input: &mut Input<'_>, mut header: Header) -> Result<Header> {
    let mut rule_lines = RuleLines::default();
    let mut has_signature = false;
    while let Some(line) = input.line()?.filter(|line| directive(line, "#P").is_none()) {
        check_no_include(line)?;
        has_signature |= strip_key(line.trim_ascii_start(), "#Life").is_some();
        let is_comment = is_comment(line) || !has_signature && is_title(line);
        if !rule_lines.read(input, &mut header)? && !is_comment {
            break;
        }
        input.skip_line()?;
    }
    if !has_signature && input.line()?.is_none() {
        refuse!(Malformed, "the input has no #Life line and no cells");
    }
    rule_lines.finish(&mut header)?;
    Ok(header)
}

fn is_comment(line: &[u8]) -> bool {
    let is_row = is_drawn_with_hashes(line) && line.contains(&b'.');
    is_blank(line) && !is_row
}

/// Refuses Xlife's `#I name x y`, which puts another pattern into this one.
fn check_no_include(line: &[u8]) -> Result<()> {
    if let Some(text) = directive(line, "#I")
        && fields(text).next().is_some()
        && fields(text).skip(1).all(is_numeric)
    {
        refuse!(
            Unsupported,
            "includes are not supported: put the cells of {} into this file",
            quote(text.trim_ascii())
        );
    }
    Ok(())
}

struct BlockDecoder;

impl Decoder for BlockDecoder {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let mut drawing = Drawing::standard();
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
                        Malformed,
                        "#P needs two integers up to 2^60, not {}",
                        quote(text.trim_ascii())
                    )
                };
                (x, y) = corner;
                input.skip_line()?;
            } else if directive(line, "#R").is_some() {
                refuse!(Malformed, "the rule must come before the cells");
            } else if is_comment(line) {
                check_no_include(line)?;
                pass_over(input, header)?;
            } else {
                drawing.read_row(x, y, input, canvas)?;
                y = y.saturating_add(1);
            }
        }
        Ok(())
    }
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<BlockEncoder> {
    output.put(format!("#Life 1.05\n{}", rule_line(description.rule)))?;
    Ok(BlockEncoder {
        grid: description.grid,
        left: description.bounds_or_origin().x,
        last: None,
    })
}

pub(super) fn rule_line(rule: Rule) -> String {
    if rule == Rule::LIFE {
        "#N".into()
    } else if rule.masks().is_some() {
        format!("#R {}/{}", rule.counts(true), rule.counts(false))
    } else {
        format!("#R {rule}")
    }
}

/// Cuts the pattern into strips a line wide. The cells come a row at a time, so a block lasts only
/// while they stay in one strip: a narrow pattern is one block, and a wide one is many.
pub(crate) struct BlockEncoder {
    grid: Grid,
    /// Where the first strip starts.
    left: u64,
    last: Option<Written>,
}

/// A cell that has been written, and the first column of its strip.
#[derive(Clone, Copy)]
struct Written {
    strip: u64,
    x: u64,
    y: u64,
}

impl Encoder for BlockEncoder {
    fn put(&mut self, span: Span<'_>, output: &mut Output<'_>) -> Result<()> {
        /// Up to this many empty rows are shorter than a new block.
        const LONGEST_GAP: u64 = 4;
        let y = span.y;
        for x in span.columns() {
            let strip = x - (x - self.left) % LINE_LENGTH;
            let last = self.last.replace(Written { strip, x, y });
            let dead = match last.filter(|last| last.strip == strip) {
                Some(last) if last.y == y => x - last.x - 1,
                Some(last) if y - last.y <= LONGEST_GAP + 1 => {
                    let empty_rows = (y - last.y - 1) as usize;
                    output.put("\n.".repeat(empty_rows) + "\n")?;
                    x - strip
                }
                _ => {
                    let left = self.grid.x.centred(strip);
                    let top = self.grid.y.centred(y);
                    output.put(format!("\n#P {left} {top}\n"))?;
                    x - strip
                }
            };
            output.put_start([b'.'; LINE_LENGTH as usize], dead as usize)?;
            output.put("*")?;
        }
        Ok(())
    }

    fn finish(&mut self, output: &mut Output<'_>) -> Result<()> {
        output.put("\n")
    }
}
