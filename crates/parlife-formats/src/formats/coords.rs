//! `coords`: a torus's width and height, a cycle count, and then its live cells.
//!
//! ```text
//! 16    # width
//! 12    # height
//! 100   # cycles
//! 3, 2
//! 3, 3
//! ```

use parlife_model::{Edges, Grid, Rect, Result, refuse};

use crate::decode::decoder::Opened;
use crate::decode::pairs::PairDecoder;
use crate::encode::pairs::PairEncoder;
use crate::metadata::description::Description;
use crate::metadata::header::Header;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::stream::output::Output;
use crate::syntax::comments::pass_over_all;
use crate::syntax::fields::{fields, is_blank, names_columns, two_fields};
use crate::syntax::job_header::read_job_header;
use crate::syntax::numbers::point;

pub(crate) fn open(input: &mut Input<'_>, mut header: Header) -> Result<Opened> {
    let ([width, height], cycles) = read_job_header(input, &header, ["width", "height"])?;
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

pub(crate) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    let Rect { width, height, .. } = description.grid.area();
    let mut cycles = description.cycles.to_string();
    // With no cell after it, such a count would be taken for the first row of a matrix.
    if cycles.len() as u64 == width && cycles.bytes().all(|digit| digit <= b'1') {
        cycles.insert(0, '0');
    }
    output.put(format!("{width}\n{height}\n{cycles}\n"))?;
    Ok(PairEncoder::with_commas(description.grid))
}
