//! Saving a run, and taking it up again on any number of threads and ranks.
//!
//! A checkpoint is a signature, a line of JSON and the packed cells, in checksummed blocks. It is
//! written and read in one pass, and says nothing of tiles or ranks. `docs/checkpoint-format.md`
//! defines it.
//!
//! ```
//! use parlife_core::checkpoint::{self, Job, Opened, Settling};
//! use parlife_core::cluster::Cluster;
//! use parlife_core::formats::Format;
//! use parlife_core::{Edges, Grid, Rule, Settings, Simulation, Soup};
//!
//! let mut life = Simulation::new(Grid::new(64, 64, Edges::Wrap)?, Rule::LIFE, &Settings::default())?;
//! life.fill(Soup::new(0.5, 1)?)?;
//! life.advance(30)?;
//! let job = Job { first_generation: 0, generations: 100, format: Format::Rle, settling: Settling::NotSought };
//! let mut file = Vec::new();
//! life.save(job, &mut file)?;
//!
//! let Opened::Checkpoint(reader) = checkpoint::open(file.as_slice(), None, None)? else { panic!() };
//! assert_eq!(reader.header().job, job);
//! let resumed = Simulation::resume(&Cluster::solo(), Some(reader), &Settings::default())?;
//! assert_eq!((resumed.generation(), resumed.cells()?), (30, life.cells()?));
//! # Ok::<(), parlife_core::Error>(())
//! ```

mod blocks;

mod origin;
mod record;

use std::io::{self, BufRead, Read, Write};
use std::num::NonZeroU64;

use parlife_cluster::Cluster;
use parlife_formats as formats;
use parlife_formats::{Format, Input, ReadOptions};
use parlife_model::packed::{pack, unpack};
use parlife_model::{Cycle, Grid, Result, Rule, Settings, SpanSink, refuse};
use serde::{Deserialize, Serialize};

use self::blocks::{BlockReader, BlockWriter, damaged};

pub(crate) use self::origin::{Origin, OriginReader};
use self::record::Record;
use super::handle::Simulation;
use super::ledger::Ledger;
use super::repeats::Search;
use super::series::Row;
use super::state::Bookmark;

/// The first line is this and the version.
const SIGNATURE: &str = "parlife checkpoint ";
const VERSION: u32 = 1;
/// More than the record of any run that can be made.
const LONGEST_RECORD: u64 = 1 << 28;

/// What a run is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The generation that the run's input belonged to. All other generations count from it.
    pub first_generation: u64,
    /// The generation at which the run ends, unless it settles.
    pub generations: u64,
    /// The format of its result.
    pub format: Format,
    /// Whether it ends when it settles.
    pub settling: Settling,
}

/// How far a run is with finding where it settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settling {
    /// It was not asked to.
    NotSought,
    /// It is still looking.
    Sought,
    /// It does not settle in time.
    Unsettled,
    /// It settles so, and ends at the transient.
    Settled(Cycle),
}

impl Job {
    /// The cycle, if the run is known to settle.
    pub fn cycle(self) -> Option<Cycle> {
        if let Settling::Settled(cycle) = self.settling {
            Some(cycle)
        } else {
            None
        }
    }

    /// The generation at which the run ends, as far as is known.
    pub fn end(self) -> u64 {
        self.cycle()
            .map_or(self.generations, |cycle| cycle.transient)
    }
}

/// What a checkpoint says before its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The grid.
    pub grid: Grid,
    /// The rule.
    pub rule: Rule,
    /// The generations that the run has advanced.
    pub generation: u64,
    /// What it is to do.
    pub job: Job,
    /// The spacing of its series, if it has one.
    pub every: Option<NonZeroU64>,
    /// The last row that the series has given.
    pub last_row: Option<Row>,
    /// What the run began from, if that is known.
    pub(crate) origin: Option<Origin>,
    /// See [`JobRecord::rle_if_huge`].
    pub(crate) rle_if_huge: bool,
}

/// All that a checkpoint says about its job.
#[derive(Clone, Copy)]
pub(crate) struct JobRecord {
    pub(crate) job: Job,
    pub(crate) origin: Option<Origin>,
    /// Whether nobody chose the job's format, so that `rle` replaces it if the result is huge.
    pub(crate) rle_if_huge: bool,
}

/// A file whose header has been read.
pub enum Opened<'a> {
    /// A checkpoint.
    Checkpoint(Box<Reader<'a>>),
    /// Anything else.
    Pattern(Box<formats::Reader<'a>>),
}

/// Like [`formats::Reader::open_with_rule`], but knows a checkpoint too, unless `format` says
/// otherwise. A checkpoint keeps its own rule.
pub fn open<'a>(
    source: impl Read + 'a,
    format: Option<Format>,
    rule: Option<Rule>,
) -> Result<Opened<'a>> {
    let options = ReadOptions {
        format,
        rule,
        ..ReadOptions::default()
    };
    open_with(source, &options)
}

/// Like [`open`], with all the options for a pattern.
pub fn open_with<'a>(source: impl Read + 'a, options: &ReadOptions) -> Result<Opened<'a>> {
    let mut input = Input::new(source)?;
    if options.format.is_none() && is_checkpoint(&mut input)? {
        if options.skip > 0 || options.alive.is_some() || options.transpose {
            refuse!(
                Invalid,
                "--skip, --alive and --transpose are for patterns, not checkpoints"
            );
        }
        return Ok(Opened::Checkpoint(Reader::open(input)?.into()));
    }
    let reader = formats::Reader::from_input(input, options)?;
    Ok(Opened::Pattern(reader.into()))
}

fn is_checkpoint(input: &mut Input<'_>) -> Result<bool> {
    let start = input.peek(SIGNATURE.len())?;
    Ok(start.starts_with(SIGNATURE.as_bytes()))
}

/// A checkpoint whose cells have not been read yet.
pub struct Reader<'a> {
    blocks: BlockReader<'a>,
    /// The line that holds the record.
    json: Vec<u8>,
    has_search: bool,
    header: Header,
}

impl<'a> Reader<'a> {
    /// Reads the header, if `source` is a checkpoint.
    pub(crate) fn open_if_checkpoint(source: impl Read + 'a) -> Result<Option<Self>> {
        let mut input = Input::new(source)?;
        if !is_checkpoint(&mut input)? {
            return Ok(None);
        }
        Ok(Some(Self::open(input)?))
    }

    fn open(mut input: Input<'a>) -> Result<Self> {
        input.consume(SIGNATURE.len());
        let start = input.peek(16)?;
        let digits = memchr::memchr(b'\n', start)
            .map(|end| &start[..end])
            .unwrap_or_default();
        match String::from_utf8_lossy(digits).parse() {
            Ok(VERSION) => (),
            Ok(version) if version > VERSION => {
                refuse!(
                    Unsupported,
                    "the checkpoint is version {version}, and this parlife reads up to {VERSION}: use a newer one"
                )
            }
            _ => return Err(damaged("it has no version")),
        }
        let length = digits.len() + 1;
        input.consume(length);

        let (mut blocks, mut line) = (BlockReader::new(input), Vec::new());
        blocks
            .by_ref()
            .take(LONGEST_RECORD)
            .read_until(b'\n', &mut line)?;
        let record: Record = serde_json::from_slice(&line).map_err(damaged)?;
        Ok(Self {
            blocks,
            header: record.header()?,
            has_search: record.search.is_some(),
            json: line,
        })
    }

    /// What the checkpoint says about its run.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Gives `sink` the live cells, for a use other than resuming the run.
    pub fn read_cells(mut self, sink: &mut SpanSink<'_>) -> Result<()> {
        if self.has_search {
            unpack(&mut self.blocks, &mut |_| Ok(()))?;
        }
        unpack(&mut self.blocks, sink)?;
        self.blocks.finish()
    }
}

impl Simulation {
    /// Writes a checkpoint, with the state of any series or unfinished search. On a cluster, only
    /// rank 0's `out` gets one, and the others should pass [`io::sink`].
    pub fn save(&self, job: Job, out: impl Write) -> Result<()> {
        self.save_record(
            JobRecord {
                job,
                origin: None,
                rle_if_huge: false,
            },
            out,
        )
    }

    pub(crate) fn save_record(&self, job: JobRecord, mut out: impl Write) -> Result<()> {
        self.state.cells.check_intact()?;
        let at_cap = self
            .search
            .as_ref()
            .and_then(|search| search.at_cap.upgrade());
        let record = Record::new(self, at_cap.as_deref(), job);
        writeln!(out, "{SIGNATURE}{VERSION}")?;
        let mut blocks = BlockWriter::new(out);
        serde_json::to_writer(&mut blocks, &record).map_err(io::Error::from)?;
        writeln!(blocks)?;
        if let Some(search) = &self.search {
            pack(
                |sink| self.state.cells.for_each_span_of(&search.start.cells, sink),
                &mut blocks,
            )?;
        }
        match at_cap {
            Some(copy) => pack(
                |sink| self.state.cells.for_each_span_of(&copy.cells, sink),
                &mut blocks,
            )?,
            None => pack(
                |sink| self.for_each_span(self.grid().area(), sink),
                &mut blocks,
            )?,
        }
        Ok(blocks.finish()?)
    }

    /// The simulation that was saved. Rank 0 passes the checkpoint, and the others `None`. Births
    /// are counted if they were before, whatever `settings` says.
    pub fn resume(
        cluster: &Cluster,
        mut reader: Option<Box<Reader<'_>>>,
        settings: &Settings,
    ) -> Result<Self> {
        // As JSON, because the ranks' own encoding cannot leave a field out.
        let json = cluster.broadcast(reader.as_ref().map(|reader| reader.json.clone()));
        let record: Record = serde_json::from_slice(&json).map_err(damaged)?;
        let Header { grid, rule, .. } = record.header()?;
        let settings = Settings {
            count_births: record.totals.is_some(),
            ..settings.clone()
        };
        let mut simulation = Self::on(cluster, grid, rule, &settings)?;
        let mut next_cells = |sink: &mut SpanSink<'_>| {
            reader
                .iter_mut()
                .try_for_each(|reader| unpack(&mut reader.blocks, sink))
        };

        if let Some(search) = record.search {
            simulation.state.cells.load(&mut next_cells)?;
            let start = Bookmark {
                generation: search.generation,
                births: search.births,
                ..simulation.state.bookmark(3)?
            };
            simulation.search = Some(Search {
                history: search.hashes,
                populations: search.populations,
                ..Search::new(start)
            });
            simulation.state.cells.replace(|_| Ok(()))?;
        }
        simulation.state.cells.load(&mut next_cells)?;
        reader.map_or(Ok(()), |reader| reader.blocks.finish())?;
        if simulation.population() != record.population {
            return Err(damaged("it has the wrong number of cells"));
        }

        simulation.state.generation = record.generation;
        simulation.series = record.series;
        simulation.first_generation = record.job.first_generation;
        if let Some(totals) = record.totals {
            simulation.state.ledger = Some(Ledger::starting_from(totals, record.population));
        }
        Ok(simulation)
    }
}
