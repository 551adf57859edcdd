//! Python's values as the library's. Text goes through the same parsers as the command's options.

use parlife_core::{Edges, Error, Region, Result, Rule, parse};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::errors::exception;

/// Reads the argument `name` as the command reads its option.
pub(crate) fn parsed<T>(
    name: &str,
    text: &str,
    parse: impl FnOnce(&str) -> Result<T>,
) -> PyResult<T> {
    parse(text).map_err(|error| exception(error.context(format!("{name}={text:?}"))))
}

/// The same for a type that has only one way to be read.
pub(crate) fn named<T: std::str::FromStr<Err = Error>>(name: &str, text: &str) -> PyResult<T> {
    parsed(name, text, str::parse)
}

/// The same for an argument that may be a number or text.
pub(crate) fn spelt<T>(
    name: &str,
    value: &Bound<'_, PyAny>,
    parse: impl FnOnce(&str) -> Result<T>,
) -> PyResult<T> {
    if !value.is_instance_of::<PyString>() && !value.hasattr("__float__")? {
        let kind = value.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "{name} must be a number, not {kind}"
        )));
    }
    let text = value.str()?;
    let text = text.to_cow()?;
    parse(&text).map_err(|error| exception(error.context(format!("{name}={text}"))))
}

/// A whole number that is not negative. A float such as `1e6` will do.
pub(crate) fn count(name: &str, value: &Bound<'_, PyAny>) -> PyResult<u64> {
    value
        .extract()
        .or_else(|_| spelt(name, value, parse::count))
}

/// The argument `generations`.
pub(crate) fn generations(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    count("generations", value)
}

/// The argument `every`.
pub(crate) fn every(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    spelt("every", value, parse::interval)
}

/// The argument `seed`.
pub(crate) fn seed(value: &Bound<'_, PyAny>) -> PyResult<u64> {
    count("seed", value)
}

/// The argument `rule`.
pub(crate) fn rule(text: &str) -> PyResult<Rule> {
    match text {
        // Reading the default would be a tenth of a small `step`.
        "B3/S23" => Ok(Rule::LIFE),
        _ => named("rule", text),
    }
}

/// The argument `edges`.
pub(crate) fn edges(text: &str) -> PyResult<Edges> {
    parsed("edges", text, parse::edges)
}

/// The width and the height of a shape, which is `(height, width)` or the side of a square.
pub(crate) fn size(shape: &Bound<'_, PyAny>) -> PyResult<(u64, u64)> {
    match &one_or_many(shape)?[..] {
        [side] if side.is(shape) => {
            let side = count("shape", side)?;
            Ok((side, side))
        }
        [height, width] => Ok((count("width", width)?, count("height", height)?)),
        _ => Err(PyValueError::new_err(format!(
            "shape={shape}: expected (height, width)"
        ))),
    }
}

/// The argument `crop`: `(x, y, width, height)`, or text as for the command.
pub(crate) fn crop(value: &Bound<'_, PyAny>) -> PyResult<Region> {
    match &one_or_many(value)?[..] {
        [text] if text.is_instance_of::<PyString>() => parsed("crop", text.extract()?, parse::crop),
        [x, y, width, height] => Ok(Region::Rectangle {
            corner: (x.extract()?, y.extract()?),
            size: (count("width", width)?, count("height", height)?),
        }),
        _ => Err(PyValueError::new_err(format!(
            "crop={value}: expected (x, y, width, height) or 'live'"
        ))),
    }
}

/// The items of an iterable, or else the value alone. A string is one value.
pub(crate) fn one_or_many<'py>(value: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    if !is_many(value) {
        return Ok(vec![value.clone()]);
    }
    // Python's own list refuses a vast range with a `MemoryError`.
    let list = value.py().get_type::<PyList>().call1((value,))?;
    list.extract()
}

pub(crate) fn is_many(value: &Bound<'_, PyAny>) -> bool {
    !value.is_instance_of::<PyString>() && value.try_iter().is_ok()
}
