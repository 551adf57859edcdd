//! The library's errors as Python's own.

use parlife_core::{Error, ErrorKind};
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub(crate) fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Memory | ErrorKind::DeviceMemory => PyMemoryError::new_err(message),
        ErrorKind::OutsideGrid => PyIndexError::new_err(message),
        ErrorKind::Io => os_error(&error),
        ErrorKind::Device => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Python picks the subclass, such as `FileNotFoundError`, by the system's code.
fn os_error(error: &Error) -> PyErr {
    let Some(io_error) = error.io_error() else {
        return PyOSError::new_err(error.to_string());
    };
    let Some(code) = io_error.raw_os_error() else {
        return std::io::Error::new(io_error.kind(), error.to_string()).into();
    };
    let cause = error.cause().replace(&format!(" (os error {code})"), "");
    let file = error.file().map(str::to_owned);
    // Only Windows reads the fourth argument, which there takes the place of the first.
    PyOSError::new_err((code, cause, file, code))
}
