//! Cells from and to NumPy's arrays.

use numpy::prelude::*;
use numpy::{PyArrayDescr, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

/// An array in C order, with a byte for each cell.
pub(crate) type Bytes<'py> = Bound<'py, PyArrayDyn<u8>>;

pub(crate) fn numpy(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static NUMPY: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = NUMPY.get_or_try_init(py, || py.import("numpy").map(Bound::unbind))?;
    Ok(module.bind(py))
}

/// An array that is still to be filled.
pub(crate) fn empty<'py, T: numpy::Element>(
    py: Python<'py>,
    shape: &[u64],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let bytes = shape.iter().fold(size_of::<T>() as u64, |bytes, &side| {
        bytes.saturating_mul(side.max(1))
    });
    let shape = PyTuple::new(py, shape)?;
    // NumPy has a `MemoryError` only for sizes that it can count.
    if isize::try_from(bytes).is_err() {
        return Err(PyMemoryError::new_err(format!(
            "an array of shape {shape} is too large"
        )));
    }
    let array = numpy(py)?.call_method1(intern!(py, "empty"), (shape, T::get_dtype(py)))?;
    Ok(array.cast_into()?)
}

/// Whatever a caller has given as cells, as an array of numbers in C order.
pub(crate) struct Cells<'py>(Bound<'py, PyUntypedArray>);

impl<'py> Cells<'py> {
    pub(crate) fn new(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        let py = value.py();
        let array = numpy(py)?
            .call_method1(intern!(py, "asarray"), (value, py.None(), intern!(py, "C")))?;
        let array: Bound<'py, PyUntypedArray> = array.cast_into()?;
        let dtype = array.dtype();
        if !b"biuf".contains(&dtype.kind()) {
            let message = format!("cells must be booleans, integers or floats, not {dtype}");
            return Err(PyTypeError::new_err(message));
        }
        Ok(Self(array))
    }

    pub(crate) fn shape(&self) -> Vec<u64> {
        self.0.shape().iter().map(|&side| side as u64).collect()
    }

    /// Gives the cells to a function of the library, which refuses a byte other than 0 or 1.
    pub(crate) fn with_bytes<T>(&self, mut work: impl FnMut(&[u8]) -> PyResult<T>) -> PyResult<T> {
        if self.0.dtype().itemsize() == 1 {
            // These need no copy, and no pass to check them.
            let array = as_bytes(&self.0)?.try_readonly()?;
            let bytes = array.as_slice()?;
            match work(bytes) {
                Err(_) if bytes.iter().any(|&byte| byte > 1) => (),
                outcome => return outcome,
            }
        }
        work(self.checked()?.try_readonly()?.as_slice()?)
    }

    /// The cells as 0 and 1, or an error that names the first element that is neither.
    pub(crate) fn checked(&self) -> PyResult<Bytes<'py>> {
        let numpy = numpy(self.0.py())?;
        let compare = |how, number| {
            numpy.call_method1("asarray", (numpy.call_method1(how, (&self.0, number))?,))
        };
        let is_set = compare("not_equal", 0)?;
        let is_wrong = numpy.call_method1("logical_and", (&is_set, compare("not_equal", 1)?))?;
        if !is_wrong.call_method0("any")?.is_truthy()? {
            return as_bytes(&is_set);
        }
        let first = is_wrong.call_method0("argmax")?;
        let value = self.0.call_method1("item", (&first,))?;
        let index: Vec<usize> = numpy
            .call_method1("unravel_index", (first, self.0.shape()))?
            .extract()?;
        Err(PyValueError::new_err(if index.is_empty() {
            format!("a cell must be 0 or 1, not {value}")
        } else {
            format!("element {index:?} is {value}, not 0 or 1")
        }))
    }

    /// Other cells, with the type that these have.
    pub(crate) fn like(&self, other: Bytes<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (py, dtype) = (other.py(), self.0.dtype());
        if dtype.is(PyArrayDescr::of::<u8>(py)) {
            Ok(other.into_any())
        } else if dtype.itemsize() == 1 {
            other.call_method1(intern!(py, "view"), (dtype,))
        } else {
            other.call_method1(intern!(py, "astype"), (dtype,))
        }
    }
}

/// The memory of an array whose elements have one byte.
fn as_bytes<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bytes<'py>> {
    if let Ok(bytes) = array.cast() {
        return Ok(bytes.clone());
    }
    let py = array.py();
    let view = array.call_method1(intern!(py, "view"), (PyArrayDescr::of::<u8>(py),))?;
    Ok(view.cast_into()?)
}
