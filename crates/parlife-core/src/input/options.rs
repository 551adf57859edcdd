//! What to read, and how.

use std::io::Cursor;
use std::path::Path;

use parlife_formats::{Alive, Format, ReadOptions};
use parlife_model::{Edges, Rule};

use crate::files::Source;

/// The cells to start from, and what to change about them.
///
/// A file's content tells its format, and whether it is gzipped or a checkpoint. The file gives the
/// grid and the rule if it states them, and otherwise they are the plane and Life. The methods
/// that override these take a value or an `Option`, where `None` changes nothing.
///
/// ```
/// use parlife_core::{Edges, Input, Settings};
///
/// let glider = "x = 3, y = 3\nbo$2bo$3o!";
/// let life = Input::text(glider).size((8, 6)).edges(Edges::Dead).load(&Settings::default())?;
/// assert_eq!((life.grid().size(), life.population()), (Some((8, 6)), 5));
/// # Ok::<(), parlife_core::Error>(())
/// ```
///
/// An error has a kind, and names the file and the line:
///
/// ```
/// use parlife_core::{ErrorKind, Input, Settings};
///
/// let error = Input::text("8 8 1\n3, 9\n").load(&Settings::default()).err().unwrap();
/// assert_eq!((error.kind(), error.line()), (ErrorKind::OutsideGrid, Some(2)));
/// ```
#[must_use]
pub struct Input<'a> {
    pub(super) content: Content<'a>,
    pub(super) overrides: Overrides,
}

pub(super) enum Content<'a> {
    Source(Source<'a>),
    Soup { density: f64, seed: u64 },
}

/// What the caller says in place of the input.
#[derive(Clone, Copy, Default)]
pub(super) struct Overrides {
    pub(super) reading: ReadOptions,
    pub(super) size: Option<(u64, u64)>,
    pub(super) edges: Option<Edges>,
}

impl<'a> Input<'a> {
    /// A pattern or a checkpoint, from a file or a stream.
    pub fn new(source: Source<'a>) -> Self {
        Self {
            content: Content::Source(source),
            overrides: Overrides::default(),
        }
    }

    /// A pattern or a checkpoint in a file.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::new(Source::file(path))
    }

    /// A pattern in a string.
    pub fn text(text: &'a str) -> Self {
        Self::new(Source::reader(text.as_bytes()))
    }

    /// A random torus of a width and a height, on which each cell is alive with probability
    /// `density`. A seed gives the same cells in every release.
    pub fn soup(density: f64, size: (u64, u64), seed: u64) -> Self {
        let soup = Self {
            content: Content::Soup { density, seed },
            overrides: Overrides::default(),
        };
        soup.size(size)
    }

    /// One of the soups of a [`Haul`](crate::objects::Haul): a pattern of 16 × 16 cells.
    pub fn haul_soup(root: &str, seed: u64) -> Self {
        let mut rle = String::from("x = 16, y = 16\n");
        for row in parlife_objects::haul_soup(root, seed) {
            rle.extend((0..16).map(|x| if row >> x & 1 == 1 { 'o' } else { 'b' }));
            rle.push('$');
        }
        rle.push('!');
        Self::new(Source::reader(Cursor::new(rle)))
    }

    /// The grid's width and height.
    pub fn size(mut self, size: impl Into<Option<(u64, u64)>>) -> Self {
        self.overrides.size = size.into().or(self.overrides.size);
        self
    }

    /// The edges of a bounded grid. They wrap unless the file or this says otherwise. With
    /// [`Edges::Unbounded`] the cells are on the plane, and a soup starts at its origin.
    pub fn edges(mut self, edges: impl Into<Option<Edges>>) -> Self {
        self.overrides.edges = edges.into().or(self.overrides.edges);
        self
    }

    /// The rule. It replaces even one that parlife lacks.
    pub fn rule(mut self, rule: impl Into<Option<Rule>>) -> Self {
        let reading = &mut self.overrides.reading;
        reading.rule = rule.into().or(reading.rule);
        self
    }

    /// The format, in place of the one that the content suggests.
    pub fn format(mut self, format: impl Into<Option<Format>>) -> Self {
        let reading = &mut self.overrides.reading;
        reading.format = format.into().or(reading.format);
        self
    }

    /// The lines to pass over at the start, for a header that parlife does not know.
    pub fn skip(mut self, lines: impl Into<Option<u64>>) -> Self {
        let reading = &mut self.overrides.reading;
        reading.skip = lines.into().unwrap_or(reading.skip);
        self
    }

    /// What a live cell looks like, in a picture or an image.
    pub fn alive(mut self, alive: impl Into<Option<Alive>>) -> Self {
        let reading = &mut self.overrides.reading;
        reading.alive = alive.into().or(reading.alive);
        self
    }

    /// Whether to swap x and y, for a file that gives the row before the column.
    pub fn transpose(mut self, transpose: bool) -> Self {
        self.overrides.reading.transpose = transpose;
        self
    }
}
