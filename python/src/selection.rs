//! The cells that `life[y, x]` stands for.

use std::ops::Range;

use parlife_core::{Rect, Simulation};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyInt, PySlice, PyTuple};

use crate::coordinates::NamedAxis;

/// What an index picks along each axis.
pub(crate) struct Selection {
    rows: Pick,
    columns: Pick,
}

struct Pick {
    /// From the lowest grid coordinate that is picked to the highest.
    range: Range<u64>,
    /// `None` for a single index, whose axis the result does not have.
    step: Option<isize>,
}

impl Selection {
    pub(crate) fn new(life: &Simulation, key: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = key.py();
        let all = || PySlice::full(py).into_any();
        let (y, x) = match key.cast::<PyTuple>() {
            Ok(pair) if pair.len() == 2 => (pair.get_item(0)?, pair.get_item(1)?),
            Ok(_) => return Err(PyIndexError::new_err("a simulation has two axes: [y, x]")),
            Err(_) => (key.clone(), all()),
        };
        let grid = life.grid();
        let live = || live_area(life);
        Ok(Self {
            rows: Pick::new(NamedAxis("y", grid.y), &y, || {
                let area = live();
                area.y..area.bottom()
            })?,
            columns: Pick::new(NamedAxis("x", grid.x), &x, || {
                let area = live();
                area.x..area.right()
            })?,
        })
    }

    /// The smallest rectangle around the cells.
    pub(crate) fn area(&self) -> Rect {
        let (columns, rows) = (&self.columns.range, &self.rows.range);
        Rect {
            x: columns.start,
            y: rows.start,
            width: columns.end - columns.start,
            height: rows.end - rows.start,
        }
    }

    pub(crate) fn is_one_cell(&self) -> bool {
        self.rows.step.is_none() && self.columns.step.is_none()
    }

    /// Whether it has all cells of its area.
    pub(crate) fn is_solid(&self) -> bool {
        let is_solid = |pick: &Pick| pick.step.is_none_or(|step| step.abs() == 1);
        is_solid(&self.rows) && is_solid(&self.columns)
    }

    /// The index that picks the same cells from an array of its area.
    pub(crate) fn within_area<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let index = |pick: &Pick| match pick.step {
            None => Ok(PyInt::new(py, 0).into_any()),
            Some(step) => py.get_type::<PySlice>().call1((py.None(), py.None(), step)),
        };
        PyTuple::new(py, [index(&self.rows)?, index(&self.columns)?])
    }
}

/// The rectangle around the live cells, or an empty one at position 0.
pub(crate) fn live_area(life: &Simulation) -> Rect {
    let grid = life.grid();
    life.bounds().unwrap_or(Rect {
        x: grid.x.zero(),
        y: grid.y.zero(),
        ..Rect::default()
    })
}

impl Pick {
    /// On an unbounded axis, a slice's open ends are those of `live`.
    fn new(
        axis: NamedAxis,
        index: &Bound<'_, PyAny>,
        live: impl Fn() -> Range<u64>,
    ) -> PyResult<Self> {
        if index.is_instance_of::<PyEllipsis>() {
            return Self::new(axis, &PySlice::full(index.py()), live);
        }
        let Ok(slice) = index.cast::<PySlice>() else {
            let coordinate = axis.index(index)?;
            return Ok(Self {
                range: coordinate..coordinate + 1,
                step: None,
            });
        };
        match axis.1.size() {
            Some(size) => Self::of_bounded(size, slice),
            None => Self::of_unbounded(axis, slice, live),
        }
    }

    fn of_bounded(size: u64, slice: &Bound<'_, PySlice>) -> PyResult<Self> {
        let indices = slice.indices(size as isize)?;
        let range = if indices.slicelength == 0 {
            0..0
        } else {
            let first = indices.start;
            let last = first + indices.step * (indices.slicelength as isize - 1);
            first.min(last) as u64..first.max(last) as u64 + 1
        };
        Ok(Self {
            range,
            step: Some(indices.step),
        })
    }

    fn of_unbounded(
        axis: NamedAxis,
        slice: &Bound<'_, PySlice>,
        live: impl Fn() -> Range<u64>,
    ) -> PyResult<Self> {
        let end = |name| -> PyResult<Option<u64>> {
            let index = slice.getattr(name)?;
            (!index.is_none()).then(|| axis.index(&index)).transpose()
        };
        let start = end("start")?.unwrap_or_else(|| live().start);
        let stop = end("stop")?.unwrap_or_else(|| live().end);
        let step = slice
            .getattr("step")?
            .extract::<Option<isize>>()?
            .unwrap_or(1);
        if step < 1 {
            return Err(PyValueError::new_err(
                "a slice of an unbounded axis must have a positive step",
            ));
        }
        Ok(Self {
            range: start..stop.max(start),
            step: Some(step),
        })
    }
}
