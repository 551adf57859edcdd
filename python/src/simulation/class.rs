//! The class, the ways to make one, and its attributes.

use parlife_core::{Edges, Grid, Input, Rect, Simulation, Totals, U256, parse};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments;
use crate::arrays::Cells;
use crate::coordinates::position;
use crate::errors::exception;
use crate::keywords::{self, Keywords};
use crate::results::{integer, named_tuple};

/// Cells on a grid, advancing under a rule.
///
/// `cells` is an array of 0 and 1, indexed `[y, x]`. `edges` is "wrap" for a torus, "dead", or
/// "none" to put the array on the unbounded plane. Without `count_births` it runs about a fifth
/// faster, but has no births, deaths or series. `help(parlife)` has the other keywords.
///
/// >>> life = parlife.Simulation([[0, 1, 1], [1, 1, 0], [0, 1, 0]], edges="none")
/// >>> life.advance(1103)
/// >>> life.generation, life.population
/// (1103, 116)
///
/// Cells are read and set as in an array. On an unbounded axis, indices count from the origin and
/// may be negative, and a slice's open end is that of the live cells.
///
/// >>> life[:, :] = 0
/// >>> life[-5, 10:13] = [1, 0, 1]
/// >>> life[-5, 11] = not life[-5, 11]
/// >>> life[:, :]
/// array([[1, 1, 1]], dtype=uint8)
#[pyclass(name = "Simulation", module = "parlife", mapping, weakref)]
pub(crate) struct PySimulation {
    pub(super) life: Simulation,
    /// The keywords about the machine that it was made with, for a pickle to keep.
    pub(super) machine: Option<Py<PyDict>>,
}

impl PySimulation {
    pub(crate) fn holding(life: Simulation, machine: Keywords<'_, '_>) -> Self {
        let machine = machine.map(|keywords| keywords.clone().unbind());
        Self { life, machine }
    }

    fn total<'py>(
        &self,
        py: Python<'py>,
        which: fn(Totals) -> U256,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.life
            .totals()
            .map(|totals| integer(py, which(totals)))
            .transpose()
    }
}

#[pymethods]
impl PySimulation {
    #[new]
    #[pyo3(signature = (cells, rule="B3/S23", edges="wrap", *, count_births=true, **machine))]
    fn new(
        cells: &Bound<'_, PyAny>,
        rule: &str,
        edges: &str,
        count_births: bool,
        machine: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let py = cells.py();
        let rule = arguments::rule(rule)?;
        let settings = keywords::settings(machine, count_births)?;
        let cells = Cells::new(cells)?;
        let [height, width] = cells.shape()[..] else {
            let message = format!("cells must have two axes, not {}", cells.shape().len());
            return Err(PyValueError::new_err(message));
        };
        let grid = Grid::new(width, height, arguments::edges(edges)?).map_err(exception)?;
        let area = Rect {
            x: grid.x.zero(),
            y: grid.y.zero(),
            width,
            height,
        };
        let mut life = Simulation::new(grid, rule, &settings).map_err(exception)?;
        cells.with_bytes(|bytes| {
            py.detach(|| life.write_bytes(area, bytes))
                .map_err(exception)
        })?;
        Ok(Self::holding(life, machine))
    }

    /// A random grid of shape `(height, width)`, where each cell is alive with probability `density`.
    ///
    /// A seed gives the same cells as the command's `--seed`, in every release.
    ///
    /// >>> parlife.Simulation.soup(0.5, (200, 300), seed=4).shape
    /// (200, 300)
    #[staticmethod]
    #[pyo3(signature = (density, shape, seed=0, *, rule="B3/S23", edges="wrap", count_births=true, **machine))]
    fn soup(
        density: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = arguments::size)] shape: (u64, u64),
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
        rule: &str,
        edges: &str,
        count_births: bool,
        machine: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let py = density.py();
        let density = arguments::spelt("density", density, parse::density)?;
        let rule = arguments::rule(rule)?;
        let edges = arguments::edges(edges)?;
        let settings = keywords::settings(machine, count_births)?;
        let life = py.detach(|| {
            Input::soup(density, shape, seed)
                .rule(rule)
                .edges(edges)
                .load(&settings)
        });
        Ok(Self::holding(life.map_err(exception)?, machine))
    }

    /// A grid of shape `(height, width)` with no live cell, or with no shape the unbounded plane.
    ///
    /// Memory follows the live cells, so a vast grid is an ordinary one.
    ///
    /// >>> life = parlife.Simulation.empty((10**12, 10**12))
    /// >>> life[-1, :3] = 1
    /// >>> life.bounds
    /// Rect(x=0, y=999999999999, width=3, height=1)
    #[staticmethod]
    #[pyo3(signature = (shape=None, *, rule="B3/S23", edges="wrap", count_births=true, **machine))]
    fn empty(
        shape: Option<&Bound<'_, PyAny>>,
        rule: &str,
        edges: &str,
        count_births: bool,
        machine: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let grid = match shape.map(arguments::size).transpose()? {
            Some((width, height)) => {
                Grid::new(width, height, arguments::edges(edges)?).map_err(exception)?
            }
            None => Grid::PLANE,
        };
        let settings = keywords::settings(machine, count_births)?;
        let life = Simulation::new(grid, arguments::rule(rule)?, &settings);
        Ok(Self::holding(life.map_err(exception)?, machine))
    }

    /// One of the soups of `parlife.haul`: 16 x 16 cells on the plane.
    ///
    /// >>> parlife.Simulation.haul_soup("n_GcpqZ62YqD3", 310086454).population
    /// 138
    #[staticmethod]
    #[pyo3(signature = (root, seed, *, rule="B3/S23", count_births=true, **machine))]
    fn haul_soup(
        root: &str,
        #[pyo3(from_py_with = arguments::seed)] seed: u64,
        rule: &str,
        count_births: bool,
        machine: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        let input = Input::haul_soup(root, seed).rule(arguments::rule(rule)?);
        let life = input.load(&keywords::settings(machine, count_births)?);
        Ok(Self::holding(life.map_err(exception)?, machine))
    }

    /// Another simulation with the same cells, generation, totals and settings.
    ///
    /// >>> life = parlife.Simulation.soup(0.5, (100, 100))
    /// >>> twin = life.copy()
    /// >>> twin[50, 50] = not twin[50, 50]
    /// >>> life.difference(twin)
    /// 1
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self {
            life: py.detach(|| self.life.try_clone()).map_err(exception)?,
            machine: self.machine.as_ref().map(|machine| machine.clone_ref(py)),
        })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(py)
    }

    /// The generations advanced so far.
    #[getter]
    fn generation(&self) -> u64 {
        self.life.generation()
    }

    /// The number of live cells.
    #[getter]
    fn population(&self) -> u128 {
        self.life.population()
    }

    /// The cells that have come to life so far, or None if they are not counted. Edits do not count.
    #[getter]
    fn births<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.total(py, |totals| totals.births)
    }

    /// The cells that have died so far, or None if births are not counted.
    #[getter]
    fn deaths<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.total(py, |totals| totals.deaths)
    }

    /// The rule, in its canonical spelling.
    #[getter]
    fn rule(&self) -> String {
        self.life.rule().to_string()
    }

    /// `(height, width)`, or None on the plane. A tube has None for its unbounded axis.
    #[getter]
    fn shape(&self) -> Option<(Option<u64>, Option<u64>)> {
        let grid = self.life.grid();
        (grid != Grid::PLANE).then(|| (grid.y.size(), grid.x.size()))
    }

    /// "wrap", "dead", or on the plane "none".
    #[getter]
    fn edges(&self) -> &'static str {
        match self.life.grid().edges() {
            Some(Edges::Wrap) => "wrap",
            Some(Edges::Dead) => "dead",
            Some(Edges::Unbounded) | None => "none",
        }
    }

    /// The smallest `Rect(x, y, width, height)` around the live cells, or None if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let grid = self.life.grid();
        let rect = |area: Rect| {
            let (x, y) = (position(grid.x, area.x), position(grid.y, area.y));
            named_tuple(py, "Rect", (x, y, area.width, area.height))
        };
        self.life.bounds().map(rect).transpose()
    }

    /// The names of the engines that have advanced it.
    #[getter]
    fn engines(&self) -> Vec<&'static str> {
        self.life.engines()
    }

    fn __repr__(&self) -> String {
        let life = &self.life;
        format!(
            "<parlife.Simulation: {} on {}, generation {}, population {}>",
            life.rule(),
            life.grid(),
            life.generation(),
            life.population()
        )
    }
}
