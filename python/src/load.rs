//! `parlife.load` and `parlife.loads`.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use parlife_core::{Error, Input, Source};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyDict;

use crate::arguments::{self, named};
use crate::errors::exception;
use crate::keywords::{self, Keywords, take};
use crate::long_call::interruptibly;
use crate::simulation::PySimulation;

/// Reads a pattern, a job or a checkpoint, which may be gzipped. Its content tells its format.
///
/// The file gives the grid and the rule if it states them, and otherwise they are the plane and
/// Life. The keywords `rule`, `shape`, `edges`, `format`, `skip`, `alive` and `transpose` override
/// the file, as the command's options do. The others are those of `Simulation`.
///
/// >>> parlife.load("examples/gosper-gun.rle", shape=(100, 200), edges="dead")
/// <parlife.Simulation: B3/S23 on a 200 x 100 grid, generation 0, population 36>
#[pyfunction]
#[pyo3(signature = (path, **options))]
pub(crate) fn load(
    py: Python<'_>,
    path: PathBuf,
    options: Option<&Bound<'_, PyDict>>,
) -> PyResult<PySimulation> {
    let blame = |error: Error| error.in_file(path.display());
    let file = py
        .detach(|| File::open(&path))
        .map_err(|error| exception(blame(error.into())))?;
    read(py, file, options, blame)
}

/// Like `load`, but takes what a file would hold, as text or bytes.
///
/// >>> parlife.loads("x = 3, y = 3\nbo$2bo$3o!").to_numpy()
/// array([[0, 1, 0],
///        [0, 0, 1],
///        [1, 1, 1]], dtype=uint8)
#[pyfunction]
#[pyo3(signature = (text, **options))]
pub(crate) fn loads(
    text: &Bound<'_, PyAny>,
    options: Option<&Bound<'_, PyDict>>,
) -> PyResult<PySimulation> {
    let py = text.py();
    match text.extract::<PyBackedBytes>() {
        Ok(bytes) => read(py, &*bytes, options, |error| error),
        Err(_) => read(
            py,
            text.extract::<PyBackedStr>()?.as_bytes(),
            options,
            |error| error,
        ),
    }
}

fn read(
    py: Python<'_>,
    stream: impl Read + Send,
    options: Keywords<'_, '_>,
    blame: impl FnOnce(Error) -> Error + Send,
) -> PyResult<PySimulation> {
    let text = |name| {
        take(options, name)?
            .map(|value| value.extract::<String>())
            .transpose()
    };
    let flag = |name| {
        take(options, name)?
            .map(|value| value.extract::<bool>())
            .transpose()
    };
    let rule = text("rule")?
        .map(|text| arguments::rule(&text))
        .transpose()?;
    let edges = text("edges")?
        .map(|text| arguments::edges(&text))
        .transpose()?;
    let format = text("format")?
        .map(|text| named("format", &text))
        .transpose()?;
    let alive = text("alive")?
        .map(|text| named("alive", &text))
        .transpose()?;
    let size = take(options, "shape")?
        .map(|shape| arguments::size(&shape))
        .transpose()?;
    let skip = take(options, "skip")?
        .map(|lines| arguments::count("skip", &lines))
        .transpose()?;
    let transpose = flag("transpose")?.unwrap_or(false);
    let count_births = flag("count_births")?.unwrap_or(true);
    let settings = keywords::settings(options, count_births)?;

    let life = interruptibly(py, |watch| {
        let input = Input::new(Source::reader(watch.over(stream)))
            .rule(rule)
            .size(size)
            .edges(edges)
            .format(format)
            .skip(skip)
            .alive(alive)
            .transpose(transpose);
        input.load(&settings).map_err(blame)
    });
    match life {
        Ok(life) => Ok(PySimulation::holding(life, options)),
        // A cell that a file puts outside its grid is a fault of that file's, and no bad index.
        Err(error) if error.is_instance_of::<PyIndexError>(py) => {
            Err(PyValueError::new_err(error.value(py).to_string()))
        }
        Err(error) => Err(error),
    }
}
