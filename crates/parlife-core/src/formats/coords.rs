//! `coords`: a torus's width and height, a cycle count, and then its live cells.
//!
//! ```text
//! 16    # width
//! 12    # height
//! 100   # cycles
//! 3, 2
//! 3, 3
//! ```

use super::canvas::Origin;
use super::input::Input;
use super::output::Output;
use super::pairs::{PairDecoder, PairEncoder};
use super::reader::Opened;
use super::text::{fields, generations, is_blank, is_preamble, side, whole, without_comment};
use super::{Description, Header};
use crate::error::{quote, refuse};
use crate::{Axis, Edges, Grid, Result};

pub(super) fn open(input: &mut Input<'_>, header: Header) -> Result<Opened> {
    let ([width, height], cycles) = read_header(input, ["width", "height"])?;
    let grid = Some(Grid::new(width, height, Edges::Wrap)?);
    let header = Header {
        grid,
        cycles: Some(cycles),
        ..header
    };
    Ok((header, Box::new(PairDecoder(Origin::Corner))))
}

/// Reads the named sides of a grid and a cycle count, on one line or several.
pub(super) fn read_header<const N: usize>(
    input: &mut Input<'_>,
    names: [&str; N],
) -> Result<([u64; N], u64)> {
    const CYCLES: &str = "cycle count";
    let (mut sides, mut cycles, mut found) = ([0; N], 0, 0);
    input.skip_lines(is_preamble)?;
    while found <= N {
        let name = names.get(found).unwrap_or(&CYCLES);
        let Some(line) = input.skip_lines(is_blank)? else {
            refuse!("the {name} is missing")
        };
        let text = without_comment(whole(line)?).trim_ascii();
        let count = fields(text).count();
        if found == N && count == 2 {
            refuse!(
                "the {name} is missing: expected one integer, not {}",
                quote(text)
            );
        }
        // A comma that does not part a whole header marks a cell, or thousands.
        if found + count > N + 1 || (2..=N).contains(&count) && text.contains(&b',') {
            refuse!("expected one integer, the {name}, not {}", quote(text));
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

pub(super) fn begin(description: &Description, output: &mut Output<'_>) -> Result<PairEncoder> {
    let (area, cycles) = (description.grid.area(), description.cycles.to_string());
    // With no cell after it, such a count would be taken for the first row of a matrix.
    let like_a_row = cycles.len() as u64 == area.width && cycles.bytes().all(|digit| digit <= b'1');
    output.put(format!(
        "{}\n{}\n{}{cycles}\n",
        area.width,
        area.height,
        if like_a_row { "0" } else { "" }
    ))?;
    Ok(PairEncoder::new(description.grid, Origin::Corner, ", "))
}
