//! Reading a checkpoint, and telling one from a pattern.

use std::io::{BufRead, Read};

use parlife_cluster::Cluster;
use parlife_formats::{self as formats, Format, ReadOptions, Unpacked};
use parlife_model::{Result, Rule, Settings, SpanSink, machine, refuse};

use super::blocks::{BlockReader, damaged};
use super::cell_sets;
use super::header::{Header, SIGNATURE, VERSION};
use super::record::Record;
use crate::simulation::{CellSet, Simulation};

/// More than the record of any run that can be made.
const LONGEST_RECORD: u64 = 1 << 28;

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
    let mut input = Unpacked::new(source)?;
    if options.format.is_none() && input.strip_signature(SIGNATURE.as_bytes())? {
        if options.skip > 0 || options.alive.is_some() || options.transpose {
            refuse!(
                Invalid,
                "--skip, --alive and --transpose are for patterns, not checkpoints"
            );
        }
        let reader = Reader {
            max_memory: options.max_memory,
            ..Reader::open(input)?
        };
        return Ok(Opened::Checkpoint(reader.into()));
    }
    let reader = formats::Reader::open_unpacked(input, options)?;
    Ok(Opened::Pattern(reader.into()))
}

/// A checkpoint whose cells have not been read yet.
pub struct Reader<'a> {
    blocks: BlockReader<'a>,
    /// The line that holds the record.
    json: Vec<u8>,
    version: u32,
    header: Header,
    /// Whether the cells at which a search began come before the present ones.
    has_search: bool,
    /// See [`ReadOptions::max_memory`].
    max_memory: Option<u64>,
}

impl<'a> Reader<'a> {
    /// Reads the header, if `source` is a checkpoint.
    pub(crate) fn open_if_checkpoint(source: impl Read + 'a) -> Result<Option<Self>> {
        let mut input = Unpacked::new(source)?;
        if !input.strip_signature(SIGNATURE.as_bytes())? {
            return Ok(None);
        }
        Ok(Some(Self::open(input)?))
    }

    /// Reads on from the end of the signature.
    fn open(mut input: Unpacked<'a>) -> Result<Self> {
        let version = read_version(&mut input)?;
        let mut blocks = BlockReader::new(input);
        let mut json = Vec::new();
        blocks
            .by_ref()
            .take(LONGEST_RECORD)
            .read_until(b'\n', &mut json)?;
        let (header, state) = Record::parse(&json, version)?;
        Ok(Self {
            blocks,
            json,
            version,
            header,
            has_search: state.search.is_some(),
            max_memory: None,
        })
    }

    /// What the checkpoint says about its run.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Gives `sink` the live cells, for a use other than resuming the run. A tree whose cells are
    /// known not to fit in memory is refused before any is given.
    pub fn read_cells(self, sink: &mut SpanSink<'_>) -> Result<()> {
        let max_memory = self.max_memory.unwrap_or_else(machine::available_memory);
        self.take_cells(max_memory, |cells| cells.expand(max_memory, sink))
    }

    /// Gives `take` the live cells in the form that the file has.
    pub(crate) fn take_cells(
        mut self,
        max_memory: u64,
        take: impl FnOnce(CellSet<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.has_search
            && let CellSet::Spans(source) = self.next_set(max_memory)?
        {
            source(&mut |_| Ok(()))?;
        }
        take(self.next_set(max_memory)?)?;
        self.blocks.finish()
    }

    fn next_set(&mut self, max_memory: u64) -> Result<CellSet<'_>> {
        cell_sets::read(&mut self.blocks, self.version, max_memory)
    }
}

/// The version, which must be one that this release reads.
fn read_version(input: &mut Unpacked<'_>) -> Result<u32> {
    let mut line = Vec::new();
    input.by_ref().take(16).read_until(b'\n', &mut line)?;
    let digits = line.strip_suffix(b"\n").unwrap_or_default();
    match String::from_utf8_lossy(digits).parse() {
        Ok(version @ 1..=VERSION) => Ok(version),
        Ok(version) if version > VERSION => refuse!(
            Unsupported,
            "the checkpoint is version {version}, and this parlife reads up to {VERSION}: \
             use a newer one"
        ),
        _ => Err(damaged("it has no version")),
    }
}

impl Simulation {
    /// The simulation that was saved. Rank 0 passes the checkpoint, and the others `None`. Births
    /// are counted if they were before, whatever `settings` says.
    pub fn resume(
        cluster: &Cluster,
        mut reader: Option<Box<Reader<'_>>>,
        settings: &Settings,
    ) -> Result<Self> {
        // As JSON, because the ranks' own encoding cannot leave a field out.
        let record = reader
            .as_ref()
            .map(|reader| (reader.json.clone(), reader.version));
        let (json, version) = cluster.broadcast(record);
        let (header, state) = Record::parse(&json, version)?;
        let population = state.population;
        let settings = Settings {
            count_births: state.totals.is_some(),
            ..settings.clone()
        };
        let mut simulation = Self::on(cluster, header.grid, header.rule, &settings)?;
        simulation.set_first_generation(header.job.first_generation);
        simulation.restore(state, |simulation| {
            simulation.load_set(match &mut reader {
                Some(reader) => reader.next_set(settings.max_memory)?,
                None => CellSet::empty(),
            })
        })?;
        if let Some(reader) = reader {
            reader.blocks.finish()?;
        }
        if simulation.population() != population {
            return Err(damaged("it has the wrong number of cells"));
        }
        Ok(simulation)
    }
}
