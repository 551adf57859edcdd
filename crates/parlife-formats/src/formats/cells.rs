//! `cells`: the LifeWiki's plaintext, a drawing with no position or grid.
//!
//! ```text
//! !Name: Glider
//! .O.
//! ..O
//! OOO
//! ```

use parlife_model::{Error, ErrorKind, Result, Rule, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::drawing::{Drawing, is_drawn_with_hashes};
use crate::decode::rectangle::Rectangle;
use crate::encode::raster::{Pixels, RasterEncoder};
use crate::metadata::description::Description;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::stream::preview::Preview;
use crate::syntax::comments::{is_bang_comment, is_title, pass_over};
use crate::syntax::fields::is_separator;
use crate::syntax::rule::RuleLines;
use crate::syntax::symbols::{is_drawn, picture_start};

pub(crate) fn open(
    input: &mut Input<'_>,
    mut header: Header,
    options: &ReadOptions,
) -> Result<Opened> {
    let mut decoder = DrawingDecoder {
        drawing: Drawing::new(options.live_symbol()?),
        is_format_given: options.format == Some(Format::Cells),
        empty_rows: 0,
        doubtful_line: None,
    };
    decoder.read_preamble(input, &mut header, options)?;
    if is_spread_out(Preview::first(input)?) {
        let rectangle = Rectangle::read(input, &header, options)?;
        return Ok((header, Box::new(rectangle)));
    }
    Ok((header, Box::new(decoder)))
}

/// Whether the cells have separators between them, as in `. O .`.
fn is_spread_out(preview: Preview<'_>) -> bool {
    let mut lines = preview.trimmed_lines();
    let Some(row) = lines.find(|line| line.contains(&b'.') && is_drawn(line)) else {
        return false;
    };
    let cells = row.split(|&byte| is_separator(byte));
    let mut cells = cells.filter(|cell| !cell.is_empty());
    cells.clone().count() > 1
        && cells.all(|cell| String::from_utf8_lossy(cell).chars().count() == 1)
}

struct DrawingDecoder {
    drawing: Drawing,
    is_format_given: bool,
    /// The empty lines above the first row that has cells.
    empty_rows: i64,
    /// A line of `#` between the comments and the rows, which could belong to either.
    doubtful_line: Option<u64>,
}

impl DrawingDecoder {
    fn read_preamble(
        &mut self,
        input: &mut Input<'_>,
        header: &mut Header,
        options: &ReadOptions,
    ) -> Result<()> {
        let offset = input.offset();
        let first_row = picture_start(Preview::first(input)?).map(|start| offset + start as u64);
        let mut rule_lines = RuleLines::default();
        let mut is_announced = false;
        let mut follows_hash = false;
        let mut follows_title = false;
        loop {
            let is_first_row = Some(input.offset()) == first_row;
            let Some(line) = input.line()?.map(<[u8]>::trim_ascii) else {
                break;
            };
            // An empty line is a row, unless it sets off a title or a comment is still to come.
            if line.is_empty() {
                self.empty_rows += i64::from(!follows_title);
                input.skip_line()?;
                continue;
            }
            let has_hashes = is_drawn_with_hashes(line);
            let is_only_hashes = has_hashes && !line.contains(&b'.');
            if is_first_row || has_hashes && !is_only_hashes {
                if is_only_hashes && follows_hash && options.alive.is_none() {
                    self.doubtful_line = Some(input.line_number());
                }
                break;
            }
            is_announced |= is_bang_comment(line);
            follows_hash = line.starts_with(b"#");
            let is_comment = follows_hash || is_bang_comment(line);
            follows_title = !is_comment && !is_announced && is_title(line);
            if !rule_lines.read(input, header)? && !is_comment && !follows_title {
                break;
            }
            self.empty_rows = 0;
            self.doubtful_line = is_only_hashes.then(|| input.line_number());
            input.skip_line()?;
        }
        if !is_announced && input.line()?.is_none() {
            refuse!(Malformed, "the input has no rows of cells");
        }
        rule_lines.finish(header)
    }
}

impl Decoder for DrawingDecoder {
    fn decode(
        &mut self,
        input: &mut Input<'_>,
        header: &Header,
        canvas: &mut Canvas<'_, '_>,
    ) -> Result<()> {
        let mut y = self.empty_rows;
        while let Some(line) = input.line()? {
            if self.drawing.is_comment(line) {
                pass_over(input, header)?;
            } else {
                self.drawing.read_row(0, y, input, canvas)?;
                y += 1;
            }
        }
        if let Some(line) = self.doubtful_line
            && self.drawing.live_symbol() == Some('#')
        {
            let cause = format!(
                "the line could be a comment or a row: give --skip {line} if it is a comment, \
                 or else --alive '#' and leave out the comments below it"
            );
            return Err(Error::new(ErrorKind::Ambiguous, cause).at_line(line));
        }
        if self.is_format_given {
            Ok(())
        } else {
            self.drawing.check_unambiguous()
        }
    }
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<RasterEncoder> {
    let bounds = description.bounds_or_origin();
    Format::Cells.check_raster(bounds.width, bounds.height)?;
    // Some readers know the format by this mark alone, and without it no cells would be no file.
    output.put(format!("!Generation {}\n", description.generation))?;
    if description.rule != Rule::LIFE {
        output.put(format!("!Rule: {}\n", description.rule))?;
    }
    let symbols = Pixels::Bytes {
        dead: b'.',
        live: b'O',
    };
    Ok(RasterEncoder::new(bounds, symbols, "\n"))
}
