//! Calls that may take long: they release the GIL, stop on Ctrl-C, and can show their progress.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use parlife_core::{Error, Result};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::errors::exception;

/// The time from one look at Python to the next. Each has to wait for the GIL.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// The argument `progress`.
pub(crate) enum Progress {
    Hidden,
    /// A line on `sys.stderr`, which notebooks show too.
    Printed,
    Function(Py<PyAny>),
}

impl Progress {
    pub(crate) fn new(argument: Option<Bound<'_, PyAny>>) -> PyResult<Self> {
        match argument {
            None => Ok(Self::Hidden),
            Some(function) if function.is_callable() => Ok(Self::Function(function.unbind())),
            Some(flag) => match flag.cast::<PyBool>() {
                Ok(flag) if flag.is_true() => Ok(Self::Printed),
                Ok(_) => Ok(Self::Hidden),
                Err(_) => Err(PyTypeError::new_err(
                    "progress must be True, False or a function",
                )),
            },
        }
    }

    /// Does `work` without the GIL. It counts up to `total` of some `unit`, and must tell its watch
    /// several times a second.
    pub(crate) fn run<T: Send>(
        self,
        py: Python<'_>,
        (total, unit): (u64, &'static str),
        work: impl FnOnce(&mut Watch) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut watch = Watch {
            progress: self,
            total,
            unit,
            done: 0,
            next_look: Instant::now() + LOOK_EVERY,
            raised: None,
        };
        let outcome = py.detach(|| work(&mut watch));
        let outcome = match watch.raised.take() {
            Some(raised) => Err(raised),
            None => outcome.map_err(exception),
        };
        if outcome.is_ok() {
            watch.done = total;
            watch.show(py, "\n")?;
        } else if matches!(watch.progress, Self::Printed) {
            watch.show(py, "\n")?;
        }
        outcome
    }
}

/// Does `work` without the GIL, and with no progress to show.
pub(crate) fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut Watch) -> Result<T> + Send,
) -> PyResult<T> {
    Progress::Hidden.run(py, (0, ""), work)
}

/// What a long call keeps in touch with Python through.
pub(crate) struct Watch {
    progress: Progress,
    total: u64,
    unit: &'static str,
    done: u64,
    next_look: Instant,
    /// What a signal's handler or the caller's function has raised.
    raised: Option<PyErr>,
}

impl Watch {
    /// Takes note of how much is done. Fails if the work is to stop.
    pub(crate) fn reached(&mut self, done: u64) -> Result<()> {
        self.done = done.min(self.total);
        if self.raised.is_none() && Instant::now() >= self.next_look {
            let look = |py: Python<'_>| py.check_signals().and_then(|()| self.show(py, ""));
            // There is no attaching while the interpreter shuts down.
            self.raised = Python::try_attach(look).ok_or_else(Error::stopped)?.err();
            self.next_look = Instant::now() + LOOK_EVERY;
        }
        match self.raised {
            Some(_) => Err(Error::stopped()),
            None => Ok(()),
        }
    }

    /// A stream that fails if the work is to stop.
    pub(crate) fn over<S>(&mut self, stream: S) -> Watched<'_, S> {
        Watched {
            watch: self,
            stream,
        }
    }

    fn show(&self, py: Python<'_>, line_end: &str) -> PyResult<()> {
        let Self {
            done, total, unit, ..
        } = *self;
        match &self.progress {
            Progress::Hidden => (),
            Progress::Printed => {
                let percent = (100 * u128::from(done))
                    .checked_div(total.into())
                    .unwrap_or(100);
                let width = total.to_string().len();
                let line = format!("\r{percent:3}%  {done:width$} of {total} {unit}{line_end}");
                let stderr = py.import("sys")?.getattr("stderr")?;
                stderr.call_method1("write", (line,))?;
                stderr.call_method0("flush")?;
            }
            Progress::Function(function) => {
                function.call1(py, (done, total))?;
            }
        }
        Ok(())
    }
}

/// See [`Watch::over`].
pub(crate) struct Watched<'a, S> {
    watch: &'a mut Watch,
    stream: S,
}

impl<S: Read> Read for Watched<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.watch.reached(0).map_err(io::Error::other)?;
        self.stream.read(buffer)
    }
}

impl<S: Write> Write for Watched<'_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch.reached(0).map_err(io::Error::other)?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
