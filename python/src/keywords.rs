//! The keywords that several functions share.

use std::sync::{Arc, OnceLock};

use parlife_core::cluster::Cluster;
use parlife_core::engine::Device;
use parlife_core::{EngineChoice, MachineOptions, Settings, parse};
use parlife_cuda::Gpu;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::spelt;
use crate::errors::exception;

/// A function's `**keywords`, if it was given any.
pub(crate) type Keywords<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

/// The settings that the keywords about the machine ask for. Any other keyword is an error.
pub(crate) fn settings(keywords: Keywords<'_, '_>, count_births: bool) -> PyResult<Settings> {
    let mut options = MachineOptions::default();
    let mut engine = EngineChoice::Auto;
    let mut wants_gpu = false;
    for (name, value) in keywords.into_iter().flatten() {
        let name: String = name.extract()?;
        match name.as_str() {
            "threads" | "max_memory" | "isa" | "engine" | "device" if value.is_none() => (),
            "threads" => options.threads = Some(spelt(&name, &value, parse::threads)?),
            "max_memory" => options.max_memory = Some(spelt(&name, &value, parse::memory)?),
            "isa" => options.isa = Some(spelt(&name, &value, parse::isa)?),
            "engine" => engine = spelt(&name, &value, parse::engine)?,
            "device" => wants_gpu = is_gpu(value.extract()?)?,
            _ => {
                return Err(PyTypeError::new_err(format!(
                    "unexpected keyword argument '{name}'"
                )));
            }
        }
    }
    if wants_gpu && engine == EngineChoice::HashLife {
        return Err(PyValueError::new_err(
            "hashlife runs on the processor, and not on a GPU",
        ));
    }
    Ok(Settings {
        count_births,
        engine,
        device: wants_gpu.then(gpu).transpose()?,
        ..options.settings(&Cluster::solo()).map_err(exception)?
    })
}

fn is_gpu(device: &str) -> PyResult<bool> {
    match device {
        "cpu" => Ok(false),
        "gpu" => Ok(true),
        _ => Err(PyValueError::new_err(format!(
            "device={device:?}: expected cpu or gpu"
        ))),
    }
}

/// All simulations share one, because it compiles and tests its kernels when it first uses them.
fn gpu() -> PyResult<Arc<dyn Device>> {
    static GPU: OnceLock<Arc<Gpu>> = OnceLock::new();

    if let Some(gpu) = GPU.get() {
        return Ok(gpu.clone());
    }
    let opened = Gpu::open(0).map_err(exception)?;
    Ok(GPU.get_or_init(|| opened.into()).clone())
}

/// Removes a keyword, and gives its value unless that is `None`.
pub(crate) fn take<'py>(
    keywords: Keywords<'_, 'py>,
    name: &str,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let Some(keywords) = keywords else {
        return Ok(None);
    };
    let value = keywords.call_method1("pop", (name, keywords.py().None()))?;
    Ok((!value.is_none()).then_some(value))
}
