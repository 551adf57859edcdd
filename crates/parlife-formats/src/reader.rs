//! Reading any format.

use std::io::Read;

use parlife_model::{Grid, Quadtree, Result, Rule, SpanSink, machine, refuse};

use crate::decode::canvas::{Canvas, transposed};
use crate::decode::decoder::Decoder;
use crate::metadata::format::Format;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::stream::input::Input;
use crate::stream::unpacked::Unpacked;
use crate::{detect, formats};

/// A file whose header has been read and whose cells have not.
pub struct Reader<'a> {
    input: Input<'a>,
    header: Header,
    decoder: Box<dyn Decoder>,
    transpose: bool,
    max_memory: Option<u64>,
}

impl<'a> Reader<'a> {
    /// Reads the header. The source may be gzipped, and needs no buffering. With no `format`,
    /// the content decides.
    pub fn open(source: impl Read + 'a, format: Option<Format>) -> Result<Self> {
        Self::open_with_rule(source, format, None)
    }

    /// Like [`Reader::open`], with a [`ReadOptions::rule`].
    pub fn open_with_rule(
        source: impl Read + 'a,
        format: Option<Format>,
        rule: Option<Rule>,
    ) -> Result<Self> {
        let options = ReadOptions {
            format,
            rule,
            ..ReadOptions::default()
        };
        Self::open_with(source, &options)
    }

    /// Like [`Reader::open`], with all options.
    pub fn open_with(source: impl Read + 'a, options: &ReadOptions) -> Result<Self> {
        Self::open_unpacked(Unpacked::new(source)?, options)
    }

    /// Like [`Reader::open_with`], for a file that has already been looked at.
    pub fn open_unpacked(file: Unpacked<'a>, options: &ReadOptions) -> Result<Self> {
        let Unpacked(mut input) = file;
        let format = detect::prepare(&mut input, options)?;
        let has_two_symbols = matches!(
            format,
            Format::Rows | Format::Cells | Format::Pbm | Format::Pgm
        );
        if options.alive.is_some() && !has_two_symbols {
            refuse!(
                Invalid,
                "--alive is for rows, cells, pbm and pgm, and the input is {format}"
            );
        }
        let opened = formats::open(&mut input, format, options);
        let (mut header, decoder) = opened.map_err(|error| input.locate(error))?;
        if options.transpose {
            header.grid = header.grid.map(transposed);
        }
        Ok(Self {
            input,
            header,
            decoder,
            transpose: options.transpose,
            max_memory: options.max_memory,
        })
    }

    /// Sets the bytes that the cells may take, in place of [`ReadOptions::max_memory`].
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

    /// The live cells in grid coordinates, if the file holds them as a tree. It is not expanded, so
    /// they may be any number. One outside `grid` is an error.
    pub fn tree(&self, grid: Grid) -> Result<Option<Quadtree>> {
        let Some(mut tree) = self.decoder.tree().cloned() else {
            return Ok(None);
        };
        let max_memory = self.max_memory.unwrap_or(u64::MAX);
        if self.transpose {
            tree = tree.transposed(max_memory)?;
        }
        self.decoder
            .origin()
            .place(&tree, grid, max_memory)
            .map(Some)
    }

    /// Gives `sink` the live cells, in grid coordinates and in no set order. One outside `grid`
    /// is an error. So is a pattern that is known not to fit in memory, before any cell is given:
    /// forty lines of macrocell can describe 2^80 of them.
    pub fn read_cells(mut self, grid: Grid, sink: &mut SpanSink<'_>) -> Result<()> {
        if let Some(tree) = self.decoder.tree() {
            tree.check_expansion(self.max_memory.unwrap_or_else(machine::available_memory))?;
        }
        let max_memory = self.max_memory.unwrap_or(u64::MAX);
        let mut canvas = Canvas::new(grid, self.decoder.origin(), max_memory, sink);
        if self.transpose {
            canvas.transpose();
        }
        let was_read_whole = self.input.peek(1)?.is_empty();
        let decoded = self
            .decoder
            .decode(&mut self.input, &self.header, &mut canvas);
        match decoded.and_then(|()| canvas.finish()) {
            Ok(()) => self.input.drain(),
            // No line is known to be at fault.
            Err(error) if canvas.sink_failed() || was_read_whole => Err(error),
            Err(error) => Err(self.input.locate(error)),
        }
    }
}
