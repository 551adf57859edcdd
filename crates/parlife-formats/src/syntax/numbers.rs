//! Numbers in text. The `name` that a function takes is what its errors call the number.

use std::num::IntErrorKind;

use parlife_model::{MAX_GENERATIONS, Result, quote, refuse};

use crate::syntax::fields::{fields, uncut};

/// A decimal integer. One too large for any use saturates, and fails the caller's range check.
pub(crate) fn integer(field: &[u8], name: &str) -> Result<i128> {
    let text = String::from_utf8_lossy(field);
    match text.trim().parse::<i128>().map_err(|error| *error.kind()) {
        Ok(value) => Ok(value),
        Err(IntErrorKind::PosOverflow) => Ok(i128::MAX),
        Err(IntErrorKind::NegOverflow) => Ok(-i128::MAX),
        Err(_) => refuse!(Malformed, "the {name} {} is not an integer", quote(field)),
    }
}

/// A number in any notation, such as `3`, `3.0` or `3.000e+00`.
pub(crate) fn number(field: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(field).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

/// The same, if it is whole, and small enough to have been read exactly.
pub(crate) fn whole_number(field: &[u8]) -> Option<i64> {
    const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let value = number(field)?;
    (value.fract() == 0.0 && value.abs() < EXACT_BELOW).then_some(value as i64)
}

/// Whether a line has only numbers, and at least one.
pub(crate) fn is_numeric(line: &[u8]) -> bool {
    let is_number = |field: &[u8]| field.iter().all(u8::is_ascii_digit) || number(field).is_some();
    fields(line).next().is_some() && fields(line).all(is_number)
}

/// A width or height, left for [`Grid`](parlife_model::Grid) to hold to its limits.
pub(crate) fn side(field: &[u8], name: &str) -> Result<u64> {
    match integer(field, name)? {
        ..0 => refuse!(Malformed, "the {name} is negative"),
        value => Ok(value.try_into().unwrap_or(u64::MAX)),
    }
}

/// A number of generations.
pub(crate) fn generations(field: &[u8], name: &str) -> Result<u64> {
    match side(field, name)? {
        value @ ..=MAX_GENERATIONS => Ok(value),
        _ => refuse!(Limit, "the {name} is above the limit of 2^63 - 1"),
    }
}

/// Exactly two coordinates.
pub(crate) fn point(text: &[u8]) -> Result<(i64, i64)> {
    let coordinate = |field| match i64::try_from(integer(field, "coordinate")?) {
        Ok(value) => Ok(value),
        Err(_) => refuse!(
            Limit,
            "the coordinate {} is out of range: the limit is 2^60",
            quote(field)
        ),
    };
    let mut values = fields(uncut(text)?).map(coordinate);
    let x = values.next().transpose()?;
    let y = values.next().transpose()?;
    match (x, y, values.next()) {
        (Some(x), Some(y), None) => Ok((x, y)),
        (Some(_), None, _) => refuse!(
            Malformed,
            "expected two integers, x and y, but y is missing"
        ),
        _ => refuse!(
            Malformed,
            "expected two integers, x and y, not {}",
            quote(text.trim_ascii())
        ),
    }
}
