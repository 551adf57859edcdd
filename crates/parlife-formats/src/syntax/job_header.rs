//! The numbers at the top of a `coords` or a `matrix` job.

use parlife_model::{Axis, Edges, Result, quote, refuse};

use crate::metadata::header::Header;
use crate::stream::input::Input;
use crate::syntax::comments::{is_preamble, pass_over_all};
use crate::syntax::fields::{fields, is_blank, uncut, without_comment};
use crate::syntax::numbers::{generations, side};

/// What to do about numbers that are not the header of a job.
const OTHER_HEADER: &str = "if the header is of another kind, give --skip, --size and -g";

/// Reads the named sides of a grid and a cycle count, on one line or several.
pub(crate) fn read_job_header<const N: usize>(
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
        let text = without_comment(uncut(line)?).trim_ascii();
        let count = fields(text).count();
        if found == N && count == 2 {
            refuse!(
                Malformed,
                "the {name} is missing: expected one integer, not {}: {OTHER_HEADER}",
                quote(text)
            );
        }
        // A comma that does not part a whole header marks a cell, or thousands.
        let has_stray_comma = (2..=N).contains(&count) && text.contains(&b',');
        if has_stray_comma || found + count > N + 1 {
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
