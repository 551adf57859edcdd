//! Reading and editing cells.

use numpy::prelude::*;
use numpy::{PyArrayDyn, PyUntypedArray};
use parlife_core::{Rect, Region};
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

use super::class::PySimulation;
use crate::arguments;
use crate::arrays::{self, Bytes, Cells, numpy};
use crate::coordinates::{NamedAxis, position};
use crate::errors::exception;
use crate::selection::{Selection, live_area};

#[pymethods]
impl PySimulation {
    /// The cells as an array of 0 and 1, indexed `[y, x]`. `numpy.asarray(life)` gives the same.
    ///
    /// That is all of a bounded axis, and of an unbounded one the part with live cells. For less,
    /// `crop` is `(x, y, width, height)` or "live".
    ///
    /// >>> life = parlife.Simulation.empty((10**9, 10**9))
    /// >>> life[500, 700:702] = 1
    /// >>> life.to_numpy(crop="live")
    /// array([[1, 1]], dtype=uint8)
    /// >>> life.to_numpy(crop=(699, 500, 4, 1))
    /// array([[0, 1, 1, 0]], dtype=uint8)
    #[pyo3(signature = (crop=None))]
    fn to_numpy<'py>(
        &self,
        py: Python<'py>,
        crop: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bytes<'py>> {
        let grid = self.life.grid();
        let area = match crop.map(arguments::crop).transpose()? {
            None => Selection::new(&self.life, py.Ellipsis().bind(py))?.area(),
            Some(Region::Live) => live_area(&self.life),
            Some(Region::Rectangle { corner, size }) => Rect {
                x: NamedAxis("x", grid.x).locate(corner.0)?,
                y: NamedAxis("y", grid.y).locate(corner.1)?,
                width: size.0,
                height: size.1,
            },
        };
        self.read(py, area).map_err(|error| {
            if !error.is_instance_of::<PyMemoryError>(py) {
                return error;
            }
            PyMemoryError::new_err(format!("{}: give a crop, or use cells()", error.value(py)))
        })
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(PyValueError::new_err(
                "the cells are packed, so an array of them is a copy",
            ));
        }
        numpy(py)?.call_method1("asarray", (self.to_numpy(py, None)?, dtype))
    }

    /// The live cells as an `(n, 2)` array of x and y, sorted by y and then x.
    ///
    /// >>> parlife.Simulation([[0, 1, 0], [0, 0, 1]]).cells()
    /// array([[1, 0],
    ///        [2, 1]])
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
        let grid = self.life.grid();
        let population = u64::try_from(self.life.population()).unwrap_or(u64::MAX);
        let array = arrays::empty(py, &[population, 2])?;
        let mut values = array.try_readwrite()?;
        let mut pairs = values.as_slice_mut()?.as_chunks_mut().0.iter_mut();
        let list = || {
            self.life.for_each_span(grid.area(), &mut |span| {
                for (x, pair) in span.columns().zip(&mut pairs) {
                    *pair = [position(grid.x, x), position(grid.y, span.y)];
                }
                Ok(())
            })
        };
        py.detach(list).map_err(exception)?;
        Ok(array)
    }

    /// Brings to life the cells in an `(n, 2)` array of x and y, such as `cells()` gives.
    ///
    /// >>> life = parlife.Simulation.empty()
    /// >>> life.set_cells([(-1, 0), (0, 0), (1, 0)])
    /// >>> life.bounds
    /// Rect(x=-1, y=0, width=3, height=1)
    fn set_cells(&mut self, cells: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = cells.py();
        let array = numpy(py)?.call_method1("asarray", (cells,))?;
        let array: Bound<'_, PyUntypedArray> = array.cast_into()?;
        if array.is_empty() {
            return Ok(());
        }
        if !b"iu".contains(&array.dtype().kind()) {
            return Err(PyTypeError::new_err(format!(
                "x and y must be integers, not {}",
                array.dtype()
            )));
        }
        if !matches!(array.shape(), [_, 2]) {
            return Err(PyValueError::new_err(
                "cells must have the shape (n, 2), for x and y",
            ));
        }
        let largest = array.call_method0("max")?;
        if largest.gt(i64::MAX)? {
            return Err(PyIndexError::new_err(format!(
                "{largest} is outside the grid"
            )));
        }
        let array = numpy(py)?.call_method1("require", (array, "int64", "CA"))?;
        let array = array.cast_into::<PyArrayDyn<i64>>()?.try_readonly()?;

        // All are located first, so that an error changes nothing.
        let grid = self.life.grid();
        let locate = |&[x, y]: &[i64; 2]| {
            Ok((
                NamedAxis("x", grid.x).locate(x)?,
                NamedAxis("y", grid.y).locate(y)?,
            ))
        };
        let cells: Vec<_> = array
            .as_slice()?
            .as_chunks()
            .0
            .iter()
            .map(locate)
            .collect::<PyResult<_>>()?;
        py.detach(|| self.life.set_cells(cells)).map_err(exception)
    }

    /// The number of cells that are alive in one simulation and dead in the other.
    fn difference(&self, py: Python<'_>, other: &Self) -> PyResult<u128> {
        py.detach(|| self.life.difference(&other.life))
            .map_err(exception)
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = key.py();
        let selection = Selection::new(&self.life, key)?;
        let area = selection.area();
        if selection.is_one_cell() {
            let is_alive = self.life.is_alive(area.x, area.y).map_err(exception)?;
            return Ok(PyBool::new(py, is_alive).to_owned().into_any());
        }
        self.read(py, area)?.get_item(selection.within_area(py)?)
    }

    fn __setitem__(
        this: &Bound<'_, Self>,
        key: &Bound<'_, PyAny>,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        // The value may be this very simulation, so it is read before that is borrowed.
        let value = Value::new(value)?;
        let mut this = this.try_borrow_mut()?;
        let selection = Selection::new(&this.life, key)?;
        let area = selection.area();
        match value {
            Value::All(is_alive) if selection.is_one_cell() => this
                .life
                .set_cell(area.x, area.y, is_alive)
                .map_err(exception),
            Value::All(false) if selection.is_solid() => this.life.clear(area).map_err(exception),
            Value::All(is_alive) => this.paste(&selection, &PyBool::new(key.py(), is_alive)),
            Value::Each(cells) => this.paste(&selection, &cells),
        }
    }
}

impl PySimulation {
    fn read<'py>(&self, py: Python<'py>, area: Rect) -> PyResult<Bytes<'py>> {
        let array = arrays::empty(py, &[area.height, area.width])?;
        let mut bytes = array.try_readwrite()?;
        let bytes = bytes.as_slice_mut()?;
        py.detach(|| self.life.read_bytes(area, bytes))
            .map_err(exception)?;
        Ok(array)
    }

    /// Leaves broadcasting and steps to NumPy.
    fn paste(&mut self, selection: &Selection, cells: &Bound<'_, PyAny>) -> PyResult<()> {
        let (py, area) = (cells.py(), selection.area());
        let patch = if selection.is_solid() {
            arrays::empty(py, &[area.height, area.width])?
        } else {
            self.read(py, area)?
        };
        patch.set_item(selection.within_area(py)?, cells)?;
        let patch = patch.try_readonly()?;
        let bytes = patch.as_slice()?;
        py.detach(|| self.life.write_bytes(area, bytes))
            .map_err(exception)
    }
}

/// What is assigned to some cells.
enum Value<'py> {
    All(bool),
    Each(Bytes<'py>),
}

impl<'py> Value<'py> {
    fn new(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(flag) = value.cast::<PyBool>() {
            return Ok(Self::All(flag.is_true()));
        }
        // Single cells are set in tight loops, where making an array would be most of the time.
        if !value.is_instance_of::<PyUntypedArray>()
            && let Ok(number @ (0.0 | 1.0)) = value.extract::<f64>()
        {
            return Ok(Self::All(number == 1.0));
        }
        Ok(Self::Each(Cells::new(value)?.checked()?))
    }
}
