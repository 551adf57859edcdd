//! `parlife.haul`.

use std::ops::RangeInclusive;

use parlife_core::cluster::Cluster;
use parlife_core::objects::Haul;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyRange};

use crate::columns::census_table;
use crate::errors::exception;
use crate::long_call::Progress;
use crate::{arguments, keywords};

/// Counts the objects that many 16 x 16 soups on the plane end in, and gives a dict of arrays.
///
/// The soups are those that apgsearch makes of `root`, which may be any text, and `seeds` is a range.
/// Each gets `generations` to stabilise. The columns are apgcode, name, count and first_seed.
///
/// >>> parlife.haul("my root", range(1000))["name"][:3].tolist()
/// ['block', 'blinker', 'beehive']
#[pyfunction]
#[pyo3(signature = (root, seeds, generations=None, *, rule="B3/S23", progress=None, **machine))]
pub(crate) fn haul<'py>(
    root: &str,
    seeds: &Bound<'py, PyAny>,
    generations: Option<&Bound<'py, PyAny>>,
    rule: &str,
    progress: Option<Bound<'py, PyAny>>,
    machine: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyDict>> {
    let py = seeds.py();
    let settings = keywords::settings(machine, false)?;
    let haul = Haul::new(root, seed_range(seeds)?)
        .rule(arguments::rule(rule)?)
        .cap(generations.map(arguments::generations).transpose()?);
    let soups = haul.soups().map_err(exception)?;
    let census = Progress::new(progress)?.run(py, (soups, "soups"), |watch| {
        haul.run(&Cluster::solo(), &settings, |done| watch.reached(done))
    })?;
    census_table(py, &census)
}

/// A range, or one seed.
fn seed_range(seeds: &Bound<'_, PyAny>) -> PyResult<RangeInclusive<u64>> {
    if !arguments::is_many(seeds) {
        let seed = arguments::seed(seeds)?;
        return Ok(seed..=seed);
    }
    if !seeds.is_instance_of::<PyRange>() || seeds.getattr("step")?.ne(1)? {
        return Err(PyValueError::new_err(
            "seeds must be a range with a step of 1",
        ));
    }
    if !seeds.is_truthy()? {
        return Err(PyValueError::new_err(format!("{seeds} has no seed")));
    }
    Ok(arguments::seed(&seeds.get_item(0)?)?..=arguments::seed(&seeds.get_item(-1)?)?)
}
