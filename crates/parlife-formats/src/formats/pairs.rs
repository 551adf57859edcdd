//! `pairs`: a cell a line, with no header. Other formats list their cells in the same way.
//!
//! ```text
//! 3, 2
//! 3, 3
//! ```

use parlife_model::{Result, quote, refuse};

use crate::decode::decoder::Opened;
use crate::decode::pairs::PairDecoder;
use crate::encode::pairs::PairEncoder;
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::comments::{is_bang_comment, is_preamble, pass_over};
use crate::syntax::fields::{fields, two_fields, without_comment};
use crate::syntax::numbers::{number, side};

/// Headings that put the row before the column.
const SWAPPED_HEADINGS: [[&str; 2]; 6] = [
    ["y", "x"],
    ["row", "col"],
    ["row", "column"],
    ["rows", "cols"],
    ["rows", "columns"],
    ["r", "c"],
];

pub(crate) fn open(input: &mut Input<'_>, header: Header, options: &ReadOptions) -> Result<Opened> {
    loop {
        let number = input.line_number();
        let Some(line) = input.line()?.filter(|line| is_preamble(line)) else {
            break;
        };
        check_title(line, number, options)?;
        pass_over(input, &header)?;
    }
    let Some(line) = input.line()? else {
        refuse!(Malformed, "the input has no cells")
    };
    let mut decoder = PairDecoder::new(Origin::Corner);
    if let [count] = fields(line).take(2).collect::<Vec<_>>()[..] {
        let cells = side(count, "count")?;
        decoder.expect_count(input.line_number(), cells);
        input.skip_line()?;
    }
    Ok((header, Box::new(decoder)))
}

/// Refuses a title that says something about the cells.
fn check_title(line: &[u8], line_number: u64, options: &ReadOptions) -> Result<()> {
    let text = without_comment(line).trim_ascii().to_ascii_lowercase();
    let heading = two_fields(&text).unwrap_or_default();
    let is_swapped = SWAPPED_HEADINGS
        .iter()
        .any(|names| names.map(str::as_bytes) == heading);
    if is_swapped && !options.transpose {
        refuse!(
            Ambiguous,
            "the heading {} puts the row first: give --transpose",
            quote(line)
        );
    }
    let mut words = text.split(|byte| b"=:".contains(byte)).flat_map(fields);
    if !is_bang_comment(line) && words.any(|word| number(word).is_some()) {
        refuse!(
            Ambiguous,
            "{} could be a title, a header or a cell with a slip in it: \
             give --skip {line_number} to pass over it",
            quote(line)
        );
    }
    Ok(())
}

pub(crate) fn begin(description: &Description) -> PairEncoder {
    PairEncoder::with_commas(description.grid)
}
