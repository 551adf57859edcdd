//! `parlife.ensemble`.

use numpy::PyArray1;
use parlife_core::ensemble::Ensemble;
use parlife_core::{Rule, parse};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::arguments::{self, is_many, one_or_many};
use crate::arrays::numpy;
use crate::columns::Column;
use crate::errors::exception;
use crate::keywords;
use crate::long_call::Progress;

/// Runs many soups on all cores, each until it settles, and gives a dict of arrays.
///
/// There is a run for every combination of a rule, a shape, a density and a seed, each of which may
/// be one value or several. A run has settled if its transient and its period add up to no more
/// than `generations`. The columns are those of `parlife ensemble`: rule, width, height, density,
/// seed, settled, transient, period and population. A run that has not settled has NaN for its
/// transient and its period.
///
/// >>> runs = parlife.ensemble(shape=(64, 64), density=[0.3, 0.5], seeds=range(10), generations=10**6)
/// >>> len(runs["seed"]), bool(runs["settled"].all())
/// (20, True)
#[pyfunction]
#[pyo3(
    signature = (shape, density, seeds, generations, *, rule=None, edges="wrap", progress=None, **machine),
    text_signature = "(shape, density, seeds, generations, *, rule='B3/S23', edges='wrap', progress=None, **machine)"
)]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn ensemble<'py>(
    shape: &Bound<'py, PyAny>,
    density: &Bound<'py, PyAny>,
    seeds: &Bound<'py, PyAny>,
    #[pyo3(from_py_with = arguments::generations)] generations: u64,
    rule: Option<&Bound<'py, PyAny>>,
    edges: &str,
    progress: Option<Bound<'py, PyAny>>,
    machine: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyDict>> {
    let py = shape.py();
    let settings = keywords::settings(machine, false)?;
    let seeds = each(seeds, arguments::seed)?;
    let ensemble = Ensemble {
        rules: match rule {
            Some(rules) => each(rules, |rule| arguments::rule(rule.extract()?))?,
            None => vec![Rule::LIFE],
        },
        sizes: sizes(shape)?,
        edges: arguments::edges(edges)?,
        densities: each(density, |density| {
            arguments::spelt("density", density, parse::density)
        })?,
        seeds: 1..=seeds.len() as u64,
        cap: generations,
    };
    let runs = ensemble.runs().map_err(exception)?;

    let [
        mut width,
        mut height,
        mut seed,
        mut transient,
        mut period,
        mut population,
    ] = Column::table(runs)?;
    let mut density = Vec::new();
    let mut settled = Vec::new();
    Progress::new(progress)?.run(py, (runs, "runs"), |watch| {
        ensemble.run_seeds(&seeds, &settings, |outcomes| {
            for outcome in outcomes {
                let cycle = outcome.fate.cycle;
                width.push(outcome.conditions.size.0);
                height.push(outcome.conditions.size.1);
                density.push(outcome.conditions.density);
                seed.push(outcome.seed);
                settled.push(cycle.is_some());
                transient.push_if_known(cycle.map(|cycle| cycle.transient));
                period.push_if_known(cycle.map(|cycle| cycle.period));
                population.push(outcome.fate.population);
            }
            watch.reached(settled.len() as u64)
        })
    })?;

    // The rules change slowest.
    let rules: Vec<_> = ensemble.rules.iter().map(Rule::to_string).collect();
    let runs_a_rule = settled.len() / rules.len().max(1);
    let table = PyDict::new(py);
    table.set_item(
        "rule",
        numpy(py)?.call_method1("repeat", (rules, runs_a_rule))?,
    )?;
    table.set_item("width", width.into_array(py)?)?;
    table.set_item("height", height.into_array(py)?)?;
    table.set_item("density", PyArray1::from_vec(py, density))?;
    table.set_item("seed", seed.into_array(py)?)?;
    table.set_item("settled", PyArray1::from_vec(py, settled))?;
    table.set_item("transient", transient.into_array(py)?)?;
    table.set_item("period", period.into_array(py)?)?;
    table.set_item("population", population.into_array(py)?)?;
    Ok(table)
}

/// Reads one value or several.
fn each<T>(
    values: &Bound<'_, PyAny>,
    read: impl Fn(&Bound<'_, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    one_or_many(values)?.iter().map(read).collect()
}

/// A shape is itself a pair, so several are told by what they are made of.
fn sizes(shapes: &Bound<'_, PyAny>) -> PyResult<Vec<(u64, u64)>> {
    let items = one_or_many(shapes)?;
    if items.iter().all(is_many) {
        items.iter().map(arguments::size).collect()
    } else if shapes.is_instance_of::<PyList>() {
        Err(PyValueError::new_err(format!(
            "shape={shapes} is ambiguous: give one shape as a tuple (height, width), or several as a list of tuples"
        )))
    } else {
        Ok(vec![arguments::size(shapes)?])
    }
}
