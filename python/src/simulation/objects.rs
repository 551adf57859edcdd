//! Saying what the cells are.

use parlife_core::objects::default_cap;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::class::PySimulation;
use crate::arguments;
use crate::columns::census_table;
use crate::long_call::Progress;
use crate::results::named_tuple;

#[pymethods]
impl PySimulation {
    /// What the cells are, as an `Identity`, as far as so many more generations show.
    ///
    /// The simulation stays as it is.
    ///
    /// >>> parlife.loads("bo$2bo$3o!").identify().speed
    /// 'c/4 diagonal'
    /// >>> parlife.load("examples/acorn.cells").identify().lifespan
    /// 5206
    #[pyo3(signature = (generations=None, *, progress=None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        generations: Option<&Bound<'py, PyAny>>,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let cap = self.cap(generations)?;
        let identity = Progress::new(progress)?.run(py, (cap, "generations"), |watch| {
            self.life
                .identify_observed(Some(cap), |done| watch.reached(done))
        })?;
        let fields = (
            identity.kind.name(),
            identity.period,
            identity.displacement,
            identity.speed,
            identity.apgcode,
            identity.name,
            identity.population,
            identity.lifespan,
            identity.final_population,
        );
        named_tuple(py, "Identity", fields)
    }

    /// Runs a copy until it is stable, and counts the objects, with the commonest first.
    ///
    /// It gives a dict of arrays: apgcode, name and count. What has not stabilised within
    /// `generations` counts as "zz_UNSTABILISED".
    ///
    /// >>> census = parlife.loads("b2o$2o$bo!").census()
    /// >>> census["apgcode"][:2].tolist(), census["count"][:2].tolist()
    /// (['xs4_33', 'xq4_153'], [8, 6])
    #[pyo3(signature = (generations=None, *, progress=None))]
    fn census<'py>(
        &self,
        py: Python<'py>,
        generations: Option<&Bound<'py, PyAny>>,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let cap = self.cap(generations)?;
        let census = Progress::new(progress)?.run(py, (cap, "generations"), |watch| {
            self.life
                .census_observed(Some(cap), |done| watch.reached(done))
        })?;
        census_table(py, &census)
    }
}

impl PySimulation {
    fn cap(&self, generations: Option<&Bound<'_, PyAny>>) -> PyResult<u64> {
        match generations {
            Some(generations) => arguments::generations(generations),
            None => Ok(default_cap(self.life.grid())),
        }
    }
}
