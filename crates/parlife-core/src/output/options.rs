//! What to write, and where.

use std::io::Write;
use std::path::Path;

use parlife_formats::Format;
use parlife_formats::picture::{Crop, Scale};
use parlife_model::{Grid, Rect, Result, refuse};

use crate::files::Destination;

/// Where cells are to be written, and in which format.
///
/// The format is the one that is [chosen](Output::format), or else the one that the file's extension
/// names. Failing both, a [`Job`](crate::Job) follows its input and anything else is written as RLE.
/// The methods that set options take a value or an `Option`, where `None` changes nothing.
///
/// ```
/// use parlife_core::{Format, Input, Output, Settings};
///
/// let life = Input::text("x = 3, y = 3\nbo$2bo$3o!").load(&Settings::default())?;
///
/// let mut text = Vec::new();
/// Output::writer(&mut text).format(Format::Cells).write(&life)?;
/// assert!(text.ends_with(b".O.\n..O\nOOO\n"));
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("glider.png");
/// Output::file(&path).scale(Some("8".parse()?)).write(&life)?;
/// assert!(std::fs::read(path)?.starts_with(b"\x89PNG"));
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[must_use]
pub struct Output<'a> {
    pub(super) destination: Destination<'a>,
    pub(super) format: Option<Format>,
    pub(super) crop: Option<Region>,
    pub(super) scale: Option<Scale>,
    pub(super) generations: Option<u64>,
}

/// The part of the grid that a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The live cells and a margin.
    Live,
    /// A rectangle. Its corner counts as a listing does: from the top-left cell of a bounded axis,
    /// and from the origin of an unbounded one.
    Rectangle {
        /// The top-left cell's x and y.
        corner: (i64, i64),
        /// The width and the height.
        size: (u64, u64),
    },
}

impl<'a> Output<'a> {
    /// To a file or a stream.
    pub fn new(destination: Destination<'a>) -> Self {
        Self {
            destination,
            format: None,
            crop: None,
            scale: None,
            generations: None,
        }
    }

    /// To a file, which appears whole or not at all. A name that ends in `.gz` compresses it.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::new(Destination::file(path))
    }

    /// To anything that takes bytes.
    pub fn writer(writer: impl Write + 'a) -> Self {
        Self::new(Destination::writer(writer))
    }

    /// The format, whatever the file's extension is.
    pub fn format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.format = format.into().or(self.format);
        self
    }

    /// What a PNG or a GIF shows. By default it is the whole grid if that is small or well filled.
    pub fn crop(mut self, region: impl Into<Option<Region>>) -> Self {
        self.crop = region.into().or(self.crop);
        self
    }

    /// The pixels a cell of a PNG or a GIF. By default the picture fits a screen.
    pub fn scale(mut self, scale: impl Into<Option<Scale>>) -> Self {
        self.scale = scale.into().or(self.scale);
        self
    }

    /// The generations that a `coords` or `matrix` file is to ask for.
    pub fn generations(mut self, generations: impl Into<Option<u64>>) -> Self {
        self.generations = generations.into().or(self.generations);
        self
    }
}

impl Region {
    /// The same part, in grid coordinates.
    pub(super) fn on(self, grid: Grid) -> Result<Crop> {
        let Self::Rectangle { corner, size } = self else {
            return Ok(Crop::Live);
        };
        let x = grid.x.zero().checked_add_signed(corner.0);
        let y = grid.y.zero().checked_add_signed(corner.1);
        let (Some(x), Some(y)) = (x, y) else {
            refuse!(OutsideGrid, "the crop starts outside {grid}");
        };
        let (width, height) = size;
        Ok(Crop::Area(Rect {
            x,
            y,
            width,
            height,
        }))
    }
}
