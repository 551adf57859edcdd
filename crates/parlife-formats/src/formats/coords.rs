//! `coords`: a torus's width and height, a cycle count, and then its live cells.
//!
//! ```text
//! 16    # width
//! 12    # height
//! 100   # cycles
//! 3, 2
//! 3, 3
//! ```

use parlife_model::{Axis, Edges, Grid, Result, quote, refuse};

use crate::decode::canvas::Origin;
use crate::decode::decoder::Opened;
use crate::formats::pairs::{self, PairDecoder, PairEncoder};
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::comments::{is_preamble, pass_over_all};
use crate::syntax::text::{
    fields, generations, is_blank, names_columns, point, side, two_fields, whole, without_comment,
};

/// What to do about numbers that are not the header of a job.
const OTHER_HEADER: &str = "if the header is of another kind, give --skip, --size and -g";

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let ([width, height], cycles) = read_header(input, &header, ["width", "height"])?;
    header.grid = Some(Grid::new(width, height, Edges::Wrap)?);
    header.cycles = Some(cycles);

    // Many courses have a header that starts alike, and then goes on in another way.
    pass_over_all(input, &header, |line| is_blank(line) || names_columns(line))?;
    let number = input.line_number();
    if let Some(line) = input.line()?
        && two_fields(line).is_none()
        && let Err(error) = point(line)
    {
        let is_count = matches!(fields(line).collect::<Vec<_>>()[..], [[b'1'..=b'9', ..]]);
        if is_count {
            refuse!(
                Ambiguous,
                "{error}: if this line is part of the header, \
                 give --skip {number} --size {width}x{height} -g {cycles}"
            );
        }
        refuse!(
            Ambiguous,
            "{error}: if rows start here, give --skip {} -g {cycles}",
            number - 1
        );
    }
    Ok((header, Box::new(PairDecoder::new(Origin::Corner))))
}

/// Reads the named sides of a grid and a cycle count, on one line or several.
pub(crate) fn read_header<const N: usize>(
    input: &mut Input<'_>,
    header: &Header,
    names: [&str; N],
) -> Result<([u64; N], u64)> {
    const CYCLES: &str = "cycle count";
    let mut sides = [0; N];
    let mut cycles = 0;
    let mut found = 0;
    pass_over_all(input, header, is_preamble)?;
    while found <= N {
        let name = names.get(found).unwrap_or(&CYCLES);
        let Some(line) = pass_over_all(input, header, is_blank)? else {
            refuse!(Malformed, "the {name} is missing")
        };
        let text = without_comment(whole(line)?).trim_ascii();
        let count = fields(text).count();
        if found == N && count == 2 {
            refuse!(
                Malformed,
                "the {name} is missing: expected one integer, not {}: {OTHER_HEADER}",
                quote(text)
            );
        }
        // A comma that does not part a whole header marks a cell, or thousands.
        if found + count > N + 1 || (2..=N).contains(&count) && text.contains(&b',') {
            refuse!(
                Malformed,
                "expected one integer, the {name}, not {}: {OTHER_HEADER}",
                quote(text)
            );
        }
        for field in fields(text) {
            match names.get(found) {
                Some(name) => {
                    sides[found] = side(field, name)?;
                    Axis::bounded(name, sides[found], Edges::Wrap)?;
                }
                None => cycles = generations(field, CYCLES)?,
            }
            found += 1;
        }
        input.skip_line()?;
    }
    Ok((sides, cycles))
}

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    let (area, cycles) = (description.grid.area(), description.cycles.to_string());
    // With no cell after it, such a count would be taken for the first row of a matrix.
    let like_a_row = cycles.len() as u64 == area.width && cycles.bytes().all(|digit| digit <= b'1');
    output.put(format!(
        "{}\n{}\n{}{cycles}\n",
        area.width,
        area.height,
        if like_a_row { "0" } else { "" }
    ))?;
    Ok(pairs::begin(description))
}
