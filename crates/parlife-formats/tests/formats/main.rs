//! The file formats, through the public interface and without an engine.

mod apgcodes;
mod cases;
mod handouts;
mod mutation;
mod reading;
mod round_trip;
mod rules;
mod writing;

use std::collections::BTreeSet;
use std::io::Read;

use parlife_formats::{Description, Format, ReadOptions, Reader, Writer};
use parlife_model::{Error, ErrorKind, Grid, Rect, Result, Rule, Span};
use proptest::test_runner::{Config, RngSeed};

/// Everything that a file says.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Pattern {
    grid: Grid,
    rule: Rule,
    generation: u64,
    cycles: Option<u64>,
    /// `(y, x)` in grid coordinates, which sorts as writers need.
    cells: BTreeSet<(u64, u64)>,
}

impl Pattern {
    /// A pattern under Life, with its cells counted as a listing counts them.
    fn new(grid: Grid, cells: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let place = |(x, y)| {
            (
                grid.y.zero().wrapping_add_signed(y),
                grid.x.zero().wrapping_add_signed(x),
            )
        };
        let cells = cells.into_iter().map(place).collect();
        Self {
            grid,
            rule: Rule::LIFE,
            generation: 0,
            cycles: None,
            cells,
        }
    }

    fn read(source: impl Read) -> Result<Self> {
        Self::read_as(source, None, None)
    }

    fn read_as(
        source: impl Read,
        format: Option<Format>,
        size: Option<(u64, u64)>,
    ) -> Result<Self> {
        let options = ReadOptions {
            format,
            ..ReadOptions::default()
        };
        Self::read_with(source, &options, size)
    }

    /// Reads with a memory limit that a test can afford.
    fn read_with(
        source: impl Read,
        options: &ReadOptions,
        size: Option<(u64, u64)>,
    ) -> Result<Self> {
        const MOST_CELLS: usize = 1 << 19;
        let reader = Reader::open_with(source, options)?.with_max_memory(1 << 20);
        let header = reader.header();
        let (grid, mut cells) = (header.resolve_grid(size, None)?, BTreeSet::new());
        reader.read_cells(grid, &mut |span| {
            assert!(
                span.columns().all(|x| grid.area().contains(x, span.y)),
                "{span:?} leaves {grid}"
            );
            cells.extend(span.columns().map(|x| (span.y, x)));
            if cells.len() > MOST_CELLS {
                Err(Error::new(ErrorKind::Invalid, "too many cells for a test"))
            } else {
                Ok(())
            }
        })?;
        let rule = header.rule.unwrap_or(Rule::LIFE);
        Ok(Self {
            grid,
            rule,
            generation: header.generation,
            cycles: header.cycles,
            cells,
        })
    }

    fn description(&self) -> Description {
        Description {
            rule: self.rule,
            generation: self.generation,
            cycles: self.cycles.unwrap_or(0),
            population: self.cells.len() as u128,
            bounds: self
                .cells
                .iter()
                .map(|&(y, x)| Rect {
                    x,
                    y,
                    width: 1,
                    height: 1,
                })
                .reduce(Rect::union),
            ..Description::new(self.grid)
        }
    }

    /// Writes each cell as a span of its own.
    fn write(&self, format: Format) -> Result<Vec<u8>> {
        self.write_described(format, &self.description())
    }

    fn write_described(&self, format: Format, description: &Description) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut writer = Writer::new(format, &mut bytes, description)?;
        self.cells
            .iter()
            .try_for_each(|&(y, x)| writer.put(Span::cell(x, y)))?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// Gives its bytes a few at a time, as a slow pipe does.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(self.1 as u64).read(buffer)
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let Err(error) = result else {
        panic!("accepted, but expected {cause:?}")
    };
    assert!(
        error.to_string().contains(cause),
        "expected {cause:?}, got {:?}",
        error.to_string()
    );
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1970),
        failure_persistence: None,
        ..Config::default()
    }
}
