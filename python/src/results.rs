//! The library's plain values as Python's.

use parlife_core::U256;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyInt;

/// One of the named tuples in `parlife/_results.py`.
pub(crate) fn named_tuple<'py>(
    py: Python<'py>,
    name: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    static RESULTS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module =
        RESULTS.get_or_try_init(py, || py.import("parlife._results").map(Bound::unbind))?;
    module.bind(py).call_method1(name, fields)
}

pub(crate) fn integer(py: Python<'_>, count: U256) -> PyResult<Bound<'_, PyAny>> {
    match u64::try_from(count) {
        Ok(narrow) => Ok(PyInt::new(py, narrow).into_any()),
        Err(_) => py.get_type::<PyInt>().call1((count.to_string(),)),
    }
}
