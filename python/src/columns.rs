//! The columns of a table, as arrays.

use numpy::PyArray1;
use parlife_core::objects::Census;
use parlife_core::{Error, Settings, U256};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::numpy;
use crate::errors::exception;
use crate::results::integer;

/// The largest count up to which a float holds all exactly.
const EXACT_AS_FLOAT: i64 = 1 << f64::MANTISSA_DIGITS;

/// Counts, of which some may be missing or vast.
///
/// Their array is the one that pandas makes of the command's CSV: `int64` where that will do,
/// `float64` with NaN for what is missing, and otherwise Python's integers and `None`.
pub(crate) struct Column {
    /// Has 0 in the place of each exception.
    values: Vec<i64>,
    exceptions: Vec<(usize, Option<U256>)>,
}

impl Column {
    /// The columns of a table with room for so many rows. One that could not fit is refused now,
    /// and not after the run.
    pub(crate) fn table<const COLUMNS: usize>(rows: u64) -> PyResult<[Self; COLUMNS]> {
        let needed = u128::from(rows) * (COLUMNS * size_of::<i64>()) as u128;
        let available = Settings::default().max_memory;
        if needed > u128::from(available) {
            let error = Error::memory(needed, available);
            return Err(exception(error.context(format!("a table of {rows} rows"))));
        }
        Ok(std::array::from_fn(|_| Self {
            values: Vec::with_capacity(rows as usize),
            exceptions: Vec::new(),
        }))
    }

    pub(crate) fn push(&mut self, count: impl Into<U256>) {
        self.push_if_known(Some(count));
    }

    pub(crate) fn push_if_known(&mut self, count: Option<impl Into<U256>>) {
        let count: Option<U256> = count.map(Into::into);
        let value = count.and_then(|count| i64::try_from(count).ok());
        if value.is_none() {
            self.exceptions.push((self.values.len(), count));
        }
        self.values.push(value.unwrap_or(0));
    }

    pub(crate) fn into_array(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        // Importing it here gives a failure as an exception.
        numpy(py)?;
        if self.exceptions.is_empty() {
            return Ok(PyArray1::from_vec(py, self.values).into_any());
        }
        let fits_floats = self.exceptions.iter().all(|(_, count)| count.is_none())
            && self.values.iter().all(|&value| value <= EXACT_AS_FLOAT);
        let dtype = if fits_floats { "float64" } else { "object" };
        let array = PyArray1::from_vec(py, self.values).call_method1("astype", (dtype,))?;
        for (row, count) in self.exceptions {
            // An array of floats takes `None` as NaN.
            array.set_item(row, count.map(|count| integer(py, count)).transpose()?)?;
        }
        Ok(array)
    }
}

/// A census as a dict of arrays, with the columns of its CSV.
pub(crate) fn census_table<'py>(py: Python<'py>, census: &Census) -> PyResult<Bound<'py, PyDict>> {
    let rows = census.rows();
    let [mut count, mut first_seed] = Column::table(rows.len() as u64)?;
    for row in &rows {
        count.push(row.count);
        first_seed.push_if_known(row.first_seed);
    }
    let texts = |texts: Vec<&str>| numpy(py)?.call_method1("array", (texts, "str"));
    let table = PyDict::new(py);
    table.set_item(
        "apgcode",
        texts(rows.iter().map(|row| row.apgcode).collect())?,
    )?;
    table.set_item(
        "name",
        texts(rows.iter().map(|row| row.name.unwrap_or("")).collect())?,
    )?;
    table.set_item("count", count.into_array(py)?)?;
    if census.soups().is_some() {
        table.set_item("first_seed", first_seed.into_array(py)?)?;
    }
    Ok(table)
}
