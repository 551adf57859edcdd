//! Advancing.

use parlife_core::MAX_GENERATIONS;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::class::PySimulation;
use crate::arguments;
use crate::columns::Column;
use crate::long_call::Progress;
use crate::results::named_tuple;

#[pymethods]
impl PySimulation {
    /// Advances by a number of generations. Once the cells repeat, whole periods are skipped.
    ///
    /// After Ctrl-C it is at some generation on the way, and can go on.
    ///
    /// >>> life = parlife.Simulation.soup(0.5, (64, 64))
    /// >>> life.advance(10**18)
    /// >>> life.generation
    /// 1000000000000000000
    #[pyo3(signature = (generations=1, *, progress=None))]
    fn advance(
        &mut self,
        py: Python<'_>,
        #[pyo3(from_py_with = arguments::generations)] generations: u64,
        progress: Option<Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let start = self.life.generation();
        Progress::new(progress)?.run(py, (generations, "generations"), |watch| {
            self.life.advance_observed(generations, |life, _| {
                watch.reached(life.generation() - start)
            })
        })
    }

    /// Advances, and gives a time series as a dict of arrays, which `pandas.DataFrame` takes.
    ///
    /// There is a row for the present generation, for each multiple of `every`, and for the last.
    /// `births` and `deaths` count since the row before. `activity` is the number of cells that differ
    /// from two generations earlier, and NaN where that was before the call.
    ///
    /// >>> acorn = parlife.load("examples/acorn.cells")
    /// >>> for name, column in acorn.series(250, every=100).items():
    /// ...     print(name, column)
    /// generation [  0 100 200 250]
    /// population [  7  76 169 149]
    /// births [   0 2625 5985 3372]
    /// deaths [   0 2556 5892 3392]
    /// activity [  0  79 129 115]
    #[pyo3(signature = (generations, every=1, *, progress=None))]
    fn series<'py>(
        &mut self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::generations)] generations: u64,
        #[pyo3(from_py_with = arguments::every)] every: u64,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let rows = (generations / every).saturating_add(3);
        let [
            mut generation,
            mut population,
            mut births,
            mut deaths,
            mut activity,
        ] = Column::table(rows)?;
        let life = &mut self.life;
        let start = life.generation();
        Progress::new(progress)?.run(py, (generations, "generations"), |watch| {
            // A checkpoint may have brought a series of its own.
            life.set_series(None)?;
            life.set_series(every.try_into().ok())?;
            let outcome = life.advance_observed(generations, |life, rows| {
                for row in rows {
                    generation.push(row.generation);
                    population.push(row.population);
                    births.push(row.births);
                    deaths.push(row.deaths);
                    activity.push_if_known(row.activity);
                }
                watch.reached(life.generation() - start)
            });
            life.set_series(None)?;
            outcome
        })?;

        let table = PyDict::new(py);
        table.set_item("generation", generation.into_array(py)?)?;
        table.set_item("population", population.into_array(py)?)?;
        table.set_item("births", births.into_array(py)?)?;
        table.set_item("deaths", deaths.into_array(py)?)?;
        table.set_item("activity", activity.into_array(py)?)?;
        Ok(table)
    }

    /// Advances to the first generation whose state recurs, and gives `Cycle(transient, period)`.
    ///
    /// The transient is that generation, and so equals `generation` afterwards. If the state has not
    /// come again within `generations` from now, it advances by that many and gives None.
    ///
    /// >>> diehard = parlife.loads("x = 8, y = 3\n6bo$2o$bo3b3o!")
    /// >>> diehard.settle(1000)
    /// Cycle(transient=130, period=1)
    #[pyo3(signature = (generations, *, progress=None))]
    fn settle<'py>(
        &mut self,
        py: Python<'py>,
        #[pyo3(from_py_with = arguments::generations)] generations: u64,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let start = self.life.generation();
        let cap = start.saturating_add(generations).min(MAX_GENERATIONS);
        let cycle = Progress::new(progress)?.run(py, (generations, "generations"), |watch| {
            self.life.find_cycle(cap, false, |life| {
                watch.reached(life.generation().saturating_sub(start))
            })
        })?;
        cycle
            .map(|cycle| named_tuple(py, "Cycle", (cycle.transient, cycle.period)))
            .transpose()
    }
}
