//! Run-length encoding: a count, and then the letter that it repeats.

use parlife_model::{Axis, Result, refuse};

use crate::stream::input::Input;

/// The longest run of live cells. Readers with 32-bit counts go wrong beyond it.
pub(crate) const LONGEST_LIVE_RUN: u64 = i32::MAX as u64;

/// A count with one more digit at its end.
pub(crate) fn append_digit(count: u64, digit: u8) -> Result<u64> {
    let count = count
        .saturating_mul(10)
        .saturating_add(u64::from(digit - b'0'));
    if count > 4 * Axis::LIMIT {
        refuse!(Limit, "a run is too long: coordinates are limited to 2^60");
    }
    Ok(count)
}

/// The length of a run that may have no count.
pub(crate) fn run_length(count: Option<u64>) -> Result<u64> {
    match count {
        Some(0) => refuse!(Malformed, "a run count is zero"),
        count => Ok(count.unwrap_or(1)),
    }
}

pub(crate) fn check_live_run(length: u64) -> Result<()> {
    if length > LONGEST_LIVE_RUN {
        refuse!(
            Limit,
            "a run of {length} live cells is too long: the limit is 2^31 - 1"
        );
    }
    Ok(())
}

/// The length and the letter of the line's next run, or `None` at its end. The letter is left
/// unconsumed, so that an error can point at it.
pub(crate) fn next_run(input: &mut Input<'_>) -> Result<Option<(u64, u8)>> {
    let mut count = None;
    loop {
        match *input.peek(1)? {
            [digit @ b'0'..=b'9', ..] => count = Some(append_digit(count.unwrap_or(0), digit)?),
            [b' ' | b'\t', ..] => {}
            [] | [b'\n', ..] if count.is_some() => {
                refuse!(Malformed, "the line ends after a count")
            }
            [] | [b'\n', ..] => return Ok(None),
            [letter, ..] => return Ok(Some((run_length(count)?, letter))),
        }
        input.consume(1);
    }
}
