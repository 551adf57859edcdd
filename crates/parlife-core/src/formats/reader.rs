//! Reading any format.

use std::io::Read;

use super::canvas::{Canvas, Origin};
use super::input::Input;
use super::{Format, cells, coords, detect, life105, life106, macrocell, matrix, npy, pbm, rle};
use crate::error::refuse;
use crate::{Edges, Error, Grid, Result, Rule, SpanSink, machine};

/// What a file says before its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The format.
    pub format: Format,
    /// The grid, if the file states one.
    pub grid: Option<Grid>,
    /// The rule, if the file or [`Reader::open_with_rule`] states one.
    pub rule: Option<Rule>,
    /// Whether that rule is the caller's, so that the file's does not matter.
    pub(super) overrules: bool,
    /// The generation that the cells belong to.
    pub generation: u64,
    /// The generations to advance, if the file states them.
    pub cycles: Option<u64>,
    /// The fewest bytes that the cells can take, where a small file can hold a vast pattern.
    pub(super) memory: u128,
}

impl Header {
    fn new(format: Format, rule: Option<Rule>) -> Self {
        Self {
            format,
            grid: None,
            rule,
            overrules: rule.is_some(),
            generation: 0,
            cycles: None,
            memory: 0,
        }
    }

    /// The grid to put the cells on. `size` and `edges` each override what the file says, and a
    /// side of 0 is unbounded. A grid wraps unless told otherwise; with no size it is the plane.
    pub fn resolve_grid(&self, size: Option<(u64, u64)>, edges: Option<Edges>) -> Result<Grid> {
        let stated = self.grid.unwrap_or(Grid::PLANE);
        let (width, height) =
            size.unwrap_or((stated.x.size().unwrap_or(0), stated.y.size().unwrap_or(0)));
        if edges.is_some() && (width, height) == (0, 0) {
            refuse!("the unbounded plane has no edges: give the grid a size");
        }
        Grid::open_where_zero(
            width,
            height,
            edges.or(stated.edges()).unwrap_or(Edges::Wrap),
        )
    }

    /// Whether the file spells out every cell of `grid`, which calls for
    /// [`Simulation::reserve_dense`](crate::Simulation::reserve_dense).
    pub fn is_dense_on(&self, grid: Grid) -> bool {
        matches!(self.format, Format::Matrix | Format::Npy | Format::Pbm)
            && self.grid.and_then(Grid::size) == grid.size()
    }
}

/// The second half of a format's reader, made by the half that reads the header.
///
/// Both halves complain with [`Error::Invalid`], and leave the input on the line at fault.
pub(super) trait Decoder {
    fn origin(&self) -> Origin {
        Origin::Corner
    }

    fn decode(&self, input: &mut Input<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()>;
}

/// A header, and the decoder for what follows it.
pub(super) type Opened = (Header, Box<dyn Decoder>);

/// A file whose header has been read and whose cells have not.
pub struct Reader<'a> {
    input: Input<'a>,
    header: Header,
    decoder: Box<dyn Decoder>,
    max_memory: Option<u64>,
}

impl<'a> Reader<'a> {
    /// Reads the header. The source may be gzipped, and needs no buffering. With no `format`,
    /// the content decides.
    pub fn open(source: impl Read + 'a, format: Option<Format>) -> Result<Self> {
        Self::open_with_rule(source, format, None)
    }

    /// Like [`Reader::open`], but `rule` replaces the file's, even one that parlife lacks. A cell
    /// in a third state is still an error.
    pub fn open_with_rule(
        source: impl Read + 'a,
        format: Option<Format>,
        rule: Option<Rule>,
    ) -> Result<Self> {
        Self::from_input(Input::new(source)?, format, rule)
    }

    pub(crate) fn from_input(
        mut input: Input<'a>,
        format: Option<Format>,
        rule: Option<Rule>,
    ) -> Result<Self> {
        let format = detect::prepare(&mut input, format)?;
        let open = match format {
            Format::Coords => coords::open,
            Format::Matrix => matrix::open,
            Format::Rle => rle::open,
            Format::Cells => cells::open,
            Format::Life105 => life105::open,
            Format::Life106 => life106::open,
            Format::Macrocell => macrocell::open,
            Format::Npy => npy::open,
            Format::Pbm => pbm::open,
            _ => refuse!("{format} can be written but not read"),
        };
        let header = Header::new(format, rule);
        let (header, decoder) = open(&mut input, header).map_err(|error| input.locate(error))?;
        Ok(Self {
            input,
            header,
            decoder,
            max_memory: None,
        })
    }

    /// Sets the bytes that the cells may take, in place of [`machine::available_memory`].
    pub fn with_max_memory(self, bytes: u64) -> Self {
        Self {
            max_memory: Some(bytes),
            ..self
        }
    }

    /// What the file says about its cells.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Gives `sink` the live cells, in grid coordinates and in no set order. One outside `grid`
    /// is an error. So is a pattern that is known not to fit in memory, before any cell is given:
    /// forty lines of macrocell can describe 2^80 of them.
    pub fn read_cells(mut self, grid: Grid, sink: &mut SpanSink<'_>) -> Result<()> {
        if let needed @ 1.. = self.header.memory {
            let available = self.max_memory.unwrap_or_else(machine::available_memory);
            if needed > available.into() {
                return Err(Error::Memory { needed, available });
            }
        }
        let mut canvas = Canvas::new(
            grid,
            self.decoder.origin(),
            self.max_memory.unwrap_or(u64::MAX),
            sink,
        );
        match self
            .decoder
            .decode(&mut self.input, &mut canvas)
            .and_then(|()| canvas.finish())
        {
            Ok(()) => self.input.drain(),
            Err(error) if canvas.sink_failed() => Err(error),
            Err(error) => Err(self.input.locate(error)),
        }
    }
}
