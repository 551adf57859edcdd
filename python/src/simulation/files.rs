//! Saving, pickling and showing a simulation.

use std::io::Write;
use std::path::{Path, PathBuf};

use parlife_core::picture::Scale;
use parlife_core::{Destination, Format, Notice, Output, Region, Result, Simulation, checkpoint};
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict};

use super::class::PySimulation;
use crate::arguments;
use crate::errors::exception;
use crate::long_call::interruptibly;

/// The longest side, in a notebook's pixels, of a picture that is shown as it is.
const LARGEST_SHOWN: u32 = 600;

#[pymethods]
impl PySimulation {
    /// Writes the cells to a file, which appears whole or not at all.
    ///
    /// The format is the one that the extension names, or else RLE, and `.gz` compresses it. `.ckpt`,
    /// or the format "checkpoint", also keeps the generation and the totals. A PNG takes a `crop` as
    /// `to_numpy` does, and a `scale` in pixels a cell, such as 8 or "1/16".
    ///
    /// >>> life = parlife.Simulation.soup(0.5, (64, 64))
    /// >>> life.save("soup.png", scale=4)
    /// >>> life.save("soup.rle.gz")
    /// >>> parlife.load("soup.rle.gz").difference(life)
    /// 0
    #[pyo3(signature = (path, format=None, *, crop=None, scale=None))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        crop: Option<&Bound<'_, PyAny>>,
        scale: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let contents = match format {
            Some(name) => Contents::named(name)?,
            None => Contents::for_path(&path).map_err(exception)?,
        };
        let contents = contents.framed(crop, scale)?;
        let mut notices = Vec::new();
        interruptibly(py, |watch| {
            Destination::file(&path).write(|out| {
                notices = contents.write(&self.life, watch.over(out))?;
                Ok(())
            })
        })?;
        warn(py, notices)
    }

    /// The cells as text in some format, which `loads` reads.
    ///
    /// >>> print(parlife.loads("OOO").dumps("pairs"), end="")
    /// 0, 0
    /// 1, 0
    /// 2, 0
    #[pyo3(signature = (format="rle"))]
    fn dumps(&self, py: Python<'_>, format: &str) -> PyResult<String> {
        let contents = Contents::named(format)?;
        if contents.is_binary() {
            return Err(PyValueError::new_err(format!(
                "{format} is not text: use save()"
            )));
        }
        let bytes = self.to_bytes(py, contents)?;
        bytes.call_method0("decode")?.extract()
    }

    /// A pickle holds a checkpoint, which every later release reads.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        let loads = py.import("parlife")?.getattr("loads")?;
        let machine = self.machine.as_ref().map(|machine| machine.bind(py));
        let restore = py
            .import("functools")?
            .call_method("partial", (loads,), machine)?;
        Ok((restore, (self.to_bytes(py, Contents::Checkpoint)?,)))
    }

    /// The picture that a notebook shows, and the size to show it at.
    fn _repr_png_<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyDict>)> {
        let png = self.to_bytes(py, Contents::cells(Format::Png))?;
        // A PNG's header has its width and its height at these places.
        let side =
            |at: usize| u32::from_be_bytes(*png.as_bytes()[at..].first_chunk().expect("a header"));
        let (width, height) = (side(16), side(20));
        let shrink = width.max(height).div_ceil(LARGEST_SHOWN);
        let size = [
            ("width", width.div_ceil(shrink)),
            ("height", height.div_ceil(shrink)),
        ];
        Ok((png, size.into_py_dict(py)?))
    }
}

impl PySimulation {
    fn to_bytes<'py>(&self, py: Python<'py>, contents: Contents) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = GrowingBytes(Vec::new());
        let notices = interruptibly(py, |watch| {
            contents.write(&self.life, watch.over(&mut bytes))
        })?;
        warn(py, notices)?;
        PyBytes::new_with(py, bytes.0.len(), |copy| {
            copy.copy_from_slice(&bytes.0);
            Ok(())
        })
    }
}

/// What is written.
#[derive(Clone, Copy)]
enum Contents {
    Checkpoint,
    Cells {
        format: Format,
        crop: Option<Region>,
        scale: Option<Scale>,
    },
}

impl Contents {
    fn cells(format: Format) -> Self {
        Self::Cells {
            format,
            crop: None,
            scale: None,
        }
    }

    fn named(format: &str) -> PyResult<Self> {
        match format {
            "checkpoint" => Ok(Self::Checkpoint),
            _ => Ok(Self::cells(arguments::named("format", format)?)),
        }
    }

    fn for_path(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        if name.trim_end_matches(".gz").ends_with(".ckpt") {
            return Ok(Self::Checkpoint);
        }
        Format::check_path(path)?;
        Ok(Self::cells(Format::from_path(path).unwrap_or(Format::Rle)))
    }

    fn framed(
        self,
        crop: Option<&Bound<'_, PyAny>>,
        scale: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        match self {
            _ if crop.is_none() && scale.is_none() => Ok(self),
            Self::Checkpoint => Err(PyValueError::new_err("crop and scale are for pictures")),
            Self::Cells { format, .. } => Ok(Self::Cells {
                format,
                crop: crop.map(arguments::crop).transpose()?,
                scale: scale
                    .map(|scale| arguments::spelt("scale", scale, str::parse))
                    .transpose()?,
            }),
        }
    }

    fn is_binary(self) -> bool {
        match self {
            Self::Checkpoint => true,
            Self::Cells { format, .. } => format.is_binary(),
        }
    }

    fn write(self, life: &Simulation, out: impl Write) -> Result<Vec<Notice>> {
        match self {
            Self::Checkpoint => {
                life.save(checkpoint::Job::ending_at(life), out)?;
                Ok(Vec::new())
            }
            Self::Cells {
                format,
                crop,
                scale,
            } => Output::writer(out)
                .format(format)
                .crop(crop)
                .scale(scale)
                .write(life),
        }
    }
}

/// Bytes in memory. Unlike a plain `Vec`, it gives an error where there is no room for more.
struct GrowingBytes(Vec<u8>);

impl Write for GrowingBytes {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn warn(py: Python<'_>, notices: Vec<Notice>) -> PyResult<()> {
    for notice in notices {
        let warning = (notice.to_string(), py.get_type::<PyUserWarning>());
        py.import("warnings")?.call_method1("warn", warning)?;
    }
    Ok(())
}
