//! The native module of the Python package, which converts values and calls `parlife-core`.
//!
//! The doc comments of what Python sees are its docstrings. `parlife/_native.pyi` has the types.
//!
//! | Module, from the lowest up | Job |
//! |---|---|
//! | `errors`, `arguments`, `keywords` | The library's errors as Python's, and Python's values as the library's |
//! | `arrays`, `columns`, `results` | Cells from and to NumPy, tables as its arrays, and named tuples |
//! | `coordinates`, `selection` | Where a cell is, and what `life[y, x]` stands for |
//! | `long_call` | Releasing the GIL, Ctrl-C and progress |
//! | `simulation`, `load`, `step`, `ensemble`, `haul` | What the package offers |

#![cfg(feature = "module")]

mod arguments;
mod arrays;
mod columns;
mod coordinates;
mod ensemble;
mod errors;
mod haul;
mod keywords;
mod load;
mod long_call;
mod results;
mod selection;
mod simulation;
mod step;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::{self, Write};

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        ensemble::ensemble,
        haul::haul,
        load::{load, loads},
        simulation::PySimulation,
        step::step,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the `parlife` command, which takes the process over, and gives its exit status.
    #[pyfunction]
    fn run_command(arguments: Vec<OsString>) -> u8 {
        let status = parlife::main(arguments);
        // A Rust program does this on its way out. Python knows nothing of the buffer.
        let _ = io::stdout().flush();
        status
    }
}
