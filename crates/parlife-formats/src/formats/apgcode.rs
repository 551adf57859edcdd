//! `apgcode`: the name by which Catagolue knows an object, which spells out its cells.
//!
//! ```text
//! xq4_153
//! ```
//!
//! Only reading is here. To write one, the object has to be run through its phases, which
//! `parlife-objects` does.

use parlife_model::{Result, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::stream::preview::Preview;
use crate::syntax::comments::{is_preamble, pass_over_all};
use crate::syntax::fields::{is_blank, uncut, without_comment};
use crate::syntax::rule::read_rule_field;

const STRIP_HEIGHT: i64 = 5;

/// The cells are held until the rule after them is known. No code that parlife writes has more digits.
const MOST_DIGITS: usize = 20_000_000;

/// How Catagolue's codes begin for what is oversized, or grows.
const CODES_WITHOUT_CELLS: [&[u8]; 3] = [b"ov_", b"yl", b"zz_"];

/// Whether the text is nothing but apgcodes. One may also be the title of a file in another format.
pub(crate) fn is_all_codes(preview: Preview<'_>) -> bool {
    let mut lines = preview
        .trimmed_lines()
        .filter(|line| !is_blank(line))
        .peekable();
    lines.peek().is_some() && lines.all(is_code)
}

fn is_code(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let has_no_cells = CODES_WITHOUT_CELLS
        .iter()
        .any(|start| line.starts_with(start));
    prefix(line).is_some() || has_no_cells && line.contains(&b'_')
}

/// The start of a code, such as `xs4_`.
struct Prefix {
    length: usize,
    /// That of a still life.
    population: Option<u64>,
}

fn prefix(line: &[u8]) -> Option<Prefix> {
    let end = line.iter().position(|&byte| byte == b'_')?;
    let [b'x', kind @ (b's' | b'p' | b'q'), digits @ ..] = &line[..end].to_ascii_lowercase()[..]
    else {
        return None;
    };
    let number = str::from_utf8(digits).ok()?.parse().ok()?;
    Some(Prefix {
        length: end + 1,
        population: (*kind == b's').then_some(number),
    })
}

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    if pass_over_all(input, &header, |line| !is_code(line) && is_preamble(line))?.is_none() {
        refuse!(Malformed, "the input has no apgcode");
    }
    input.skip_while(|byte| byte.is_ascii_whitespace())?;
    let line = input.line()?.unwrap_or_default();
    let Some(prefix) = prefix(line) else {
        if is_code(line) {
            refuse!(
                Unsupported,
                "the apgcode {} does not spell out any cells",
                quote(line)
            );
        }
        refuse!(
            Malformed,
            "{} is not an apgcode, such as xs4_33, xp2_7 or xq4_153",
            quote(line)
        );
    };
    input.consume(prefix.length);

    let digits = read_digits(input)?;
    let mut population = 0;
    for_each_cell(&digits, |_, _| {
        population += 1;
        Ok(())
    })?;
    if let Some(stated) = prefix.population.filter(|&stated| stated != population) {
        refuse!(
            Malformed,
            "the apgcode says that it has {stated} cells, and spells out {population}"
        );
    }
    read_rest(input, &mut header)?;
    Ok((header, Box::new(StripDecoder { digits })))
}

/// The values of the digits of base 36 that come next.
fn read_digits(input: &mut Input<'_>) -> Result<Vec<u8>> {
    let mut digits = Vec::new();
    while let Some(digit) = input
        .peek(1)?
        .first()
        .and_then(|&byte| char::from(byte).to_digit(36))
    {
        if digits.len() == MOST_DIGITS {
            refuse!(
                Limit,
                "the apgcode is longer than the limit of {MOST_DIGITS} characters"
            );
        }
        digits.push(digit as u8);
        input.consume(1);
    }
    if digits.is_empty() {
        refuse!(Malformed, "the apgcode has no cells after its prefix");
    }
    Ok(digits)
}

/// Reads any rule after a slash, and refuses whatever else follows.
fn read_rest(input: &mut Input<'_>, header: &mut Header) -> Result<()> {
    let rest = uncut(input.line()?.unwrap_or_default())?;
    match rest {
        [b'/', rule @ ..] => read_rule_field(without_comment(rule), header)?,
        [b'_', ..] => refuse!(
            Unsupported,
            "the apgcode has several layers, for a rule with more than two states"
        ),
        _ if is_blank(rest) => {}
        _ => return Err(input.unexpected("a digit or a letter")),
    }
    input.skip_line()?;
    if let Some(line) = pass_over_all(input, header, is_blank)? {
        refuse!(
            Malformed,
            "{} follows the apgcode: an input has only one",
            quote(line)
        );
    }
    Ok(())
}

/// Each digit below 32 is a column of a strip. `w`, `x` and `y` skip columns, and `z` ends the strip.
fn for_each_cell(digits: &[u8], mut visit: impl FnMut(i64, i64) -> Result<()>) -> Result<()> {
    let (mut x, mut top) = (0, 0);
    let mut digits = digits.iter().map(|&digit| i64::from(digit));
    while let Some(digit) = digits.next() {
        match char::from_digit(digit as u32, 36) {
            Some('w') => x += 2,
            Some('x') => x += 3,
            Some('y') => match digits.next() {
                Some(more) => x += 4 + more,
                None => refuse!(Malformed, "the apgcode is cut short after a 'y'"),
            },
            Some('z') => (x, top) = (0, top + STRIP_HEIGHT),
            _ => {
                for row in (0..STRIP_HEIGHT).filter(|row| digit >> row & 1 == 1) {
                    visit(x, top + row)?;
                }
                x += 1;
            }
        }
    }
    Ok(())
}

struct StripDecoder {
    digits: Vec<u8>,
}

impl Decoder for StripDecoder {
    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        for_each_cell(&self.digits, |x, y| canvas.paint_cell(x, y))
    }
}
