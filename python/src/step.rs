//! `parlife.step`.

use numpy::prelude::*;
use parlife_core::{Batch, Grid};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{self, Cells};
use crate::errors::exception;
use crate::long_call::Progress;
use crate::{arguments, keywords};

/// Gives the cells some generations later, as a new array of the same shape and type.
///
/// The last two axes are y and x, and any before them are a batch of separate grids. Each element
/// must be 0 or 1. `edges` is "wrap" for a torus, or "dead".
///
/// >>> blinker = numpy.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
/// >>> parlife.step(blinker, edges="dead")
/// array([[0, 1, 0],
///        [0, 1, 0],
///        [0, 1, 0]])
/// >>> parlife.step(numpy.ones((1000, 32, 32), bool), 100, rule="B36/S23").shape
/// (1000, 32, 32)
#[pyfunction]
#[pyo3(signature = (cells, generations=1, rule="B3/S23", edges="wrap", *, progress=None, **machine))]
pub(crate) fn step<'py>(
    cells: &Bound<'py, PyAny>,
    #[pyo3(from_py_with = arguments::generations)] generations: u64,
    rule: &str,
    edges: &str,
    progress: Option<Bound<'py, PyAny>>,
    machine: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = cells.py();
    let rule = arguments::rule(rule)?;
    let settings = keywords::settings(machine, false)?;
    let cells = Cells::new(cells)?;
    let shape = cells.shape();
    let [.., height, width] = shape[..] else {
        let message = format!("cells must have at least two axes, not {}", shape.len());
        return Err(PyValueError::new_err(message));
    };
    let grid = Grid::new(width, height, arguments::edges(edges)?).map_err(exception)?;

    let after = arrays::empty(py, &shape)?;
    cells.with_bytes(|cells| {
        let batch = Batch { cells, grid, rule };
        let mut after = after.try_readwrite()?;
        let after = after.as_slice_mut()?;
        Progress::new(progress.clone())?.run(py, (generations, "generations"), |watch| {
            batch.step(generations, after, &settings, |done| watch.reached(done))
        })
    })?;
    cells.like(after)
}
