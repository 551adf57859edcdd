//! Opening an input, and loading its cells.

use std::io::Read;

use parlife_cluster::Cluster;
use parlife_formats::{Alive, Format, ReadOptions, Reader};
use parlife_model::{CellSource, Edges, Result, Settings, Soup};

use super::header::InputHeader;
use super::options::{Content, Input, Overrides};
use crate::checkpoint::{self, Opened, Origin, OriginReader};
use crate::files::{InputFile, Source, blame};
use crate::simulation::Simulation;

/// An [`Input`] whose header has been read, and whose cells have not.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::{Input, Settings};
///
/// let settings = Settings::default();
/// let input = Input::text("3 10\n010\n010\n010\n").open(&Cluster::solo(), &settings)?;
/// assert_eq!(input.header().cycles, Some(10));
/// assert_eq!(input.load(&settings)?.population(), 3);
/// # Ok::<(), parlife_core::Error>(())
/// ```
pub struct OpenInput<'a> {
    header: InputHeader,
    cells: Cells<'a>,
    /// On rank 0, the file that is read.
    file: Option<InputFile>,
    cluster: Cluster,
}

enum Cells<'a> {
    Soup(Soup),
    /// A soup of this size, with nothing around it.
    SoupOnPlane(Soup, (u64, u64)),
    Pattern(Box<Reader<'a>>),
    Checkpoint(Box<checkpoint::Reader<'a>>),
    /// A pattern or a checkpoint that rank 0 reads.
    Remote,
}

/// The [`Origin`] of an input, or the way to it.
pub(crate) enum PendingOrigin<'a> {
    /// Nobody has asked for it, or rank 0 reads the input.
    Unneeded,
    Known(Origin),
    /// The origin is a hash of a file that is still being read.
    Hashing {
        bytes: OriginReader<'a>,
        /// The words that say how it is read.
        reading: Vec<String>,
        file: Option<InputFile>,
    },
}

impl<'a> Input<'a> {
    /// Makes a simulation of the input, in this process alone. A checkpoint gives the run that was
    /// saved, with its generation and its totals.
    pub fn load(self, settings: &Settings) -> Result<Simulation> {
        self.open(&Cluster::solo(), settings)?.load(settings)
    }

    /// Reads no more than a file's header. Collective.
    pub fn open(self, cluster: &Cluster, settings: &Settings) -> Result<OpenInput<'a>> {
        self.open_through(cluster, settings, Ok)
    }

    /// Like [`Input::open`], but on rank 0 the input's origin is found too.
    pub(crate) fn open_with_origin(
        self,
        cluster: &Cluster,
        settings: &Settings,
    ) -> Result<(OpenInput<'a>, PendingOrigin<'a>)> {
        let options = self.overrides.reading;
        let mut hashed = None;
        let input = self.open_through(cluster, settings, |bytes| {
            let bytes = OriginReader::new(bytes)?;
            hashed = Some(bytes.clone());
            Ok(Box::new(bytes))
        })?;

        let inherited = input.header.checkpoint.and_then(|saved| saved.origin);
        let origin = match (&input.cells, inherited, hashed) {
            (Cells::Soup(soup), _, _) => PendingOrigin::Known(Origin::of_soup(*soup)),
            (Cells::SoupOnPlane(soup, size), _, _) => {
                PendingOrigin::Known(Origin::of_soup_on_plane(*soup, *size))
            }
            (_, Some(origin), _) => PendingOrigin::Known(origin),
            (_, None, Some(bytes)) => PendingOrigin::Hashing {
                bytes,
                reading: describe_reading(input.header.format, options),
                file: input.file.clone(),
            },
            (_, None, None) => PendingOrigin::Unneeded,
        };
        Ok((input, origin))
    }

    /// A file is read through what `filter` makes of it.
    fn open_through(
        self,
        cluster: &Cluster,
        settings: &Settings,
        filter: impl FnOnce(Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>>,
    ) -> Result<OpenInput<'a>> {
        let mut file = None;
        let (header, cells) = match self.content {
            Content::Soup { density, seed } => {
                let soup = Soup::new(density, seed)?;
                let cells = match (self.overrides.edges, self.overrides.size) {
                    (Some(Edges::Unbounded), Some(size)) => Cells::SoupOnPlane(soup, size),
                    _ => Cells::Soup(soup),
                };
                (InputHeader::of_soup(soup, &self.overrides)?, cells)
            }
            Content::Source(source) if cluster.is_root() => {
                file = source.input_file().cloned();
                let (header, cells) = read_header(source, &self.overrides, settings, filter)?;
                (cluster.broadcast(Some(header)), cells)
            }
            Content::Source(_) => (cluster.broadcast(None), Cells::Remote),
        };
        Ok(OpenInput {
            header,
            cells,
            file,
            cluster: cluster.clone(),
        })
    }
}

fn read_header<'a>(
    source: Source<'a>,
    overrides: &Overrides,
    settings: &Settings,
    filter: impl FnOnce(Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>>,
) -> Result<(InputHeader, Cells<'a>)> {
    let options = ReadOptions {
        max_memory: Some(settings.max_memory),
        ..overrides.reading
    };
    let file = source.input_file().cloned();
    match source.read(|bytes| checkpoint::open_with(filter(bytes)?, &options))? {
        Opened::Pattern(reader) => {
            let header = InputHeader::of_pattern(reader.header(), overrides)?;
            Ok((header, Cells::Pattern(reader)))
        }
        Opened::Checkpoint(reader) => {
            let header = InputHeader::of_checkpoint(reader.header(), overrides)
                .map_err(|error| blame(file, error))?;
            Ok((header, Cells::Checkpoint(reader)))
        }
    }
}

impl OpenInput<'_> {
    /// What is known so far.
    pub fn header(&self) -> &InputHeader {
        &self.header
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(crate) fn file(&self) -> Option<&InputFile> {
        self.file.as_ref()
    }

    /// Makes a simulation of the input. A checkpoint gives the run that was saved. Collective.
    pub fn load(self, settings: &Settings) -> Result<Simulation> {
        let reader = match self.cells {
            Cells::Checkpoint(reader) => Some(reader),
            Cells::Remote if self.header.checkpoint.is_some() => None,
            _ => return self.load_cells(settings),
        };
        Simulation::resume(&self.cluster, reader, settings).map_err(|error| blame(self.file, error))
    }

    /// Like [`OpenInput::load`], but a checkpoint gives only its cells, as a pattern would.
    pub fn load_cells(self, settings: &Settings) -> Result<Simulation> {
        let InputHeader { grid, rule, .. } = self.header;
        let mut simulation = Simulation::on(&self.cluster, grid, rule, settings)?;
        simulation.set_first_generation(self.header.generation);

        self.cells
            .load_into(&mut simulation, self.header.is_dense, settings.max_memory)
            .map_err(|error| blame(self.file, error))?;
        Ok(simulation)
    }
}

impl Cells<'_> {
    fn load_into(self, simulation: &mut Simulation, is_dense: bool, max_memory: u64) -> Result<()> {
        let grid = simulation.grid();
        // Filling with a soup makes room by itself.
        if is_dense && !matches!(self, Self::Soup(_)) {
            simulation.reserve_dense()?;
        }
        match self {
            Self::Soup(soup) => simulation.fill(soup),
            Self::SoupOnPlane(soup, (width, height)) => {
                if !soup.is_empty() {
                    let ranks = simulation.cluster().ranks() as u64;
                    simulation.check_room(width.div_ceil(8).saturating_mul(height) / ranks)?;
                }
                simulation.load(|sink| soup.for_each_span_on_plane((width, height), sink))
            }
            Self::Pattern(reader) => match reader.tree(grid)? {
                Some(tree) => simulation.load_tree(&tree),
                None => simulation.load(|sink| reader.read_cells(grid, sink)),
            },
            Self::Checkpoint(reader) => {
                reader.take_cells(max_memory, |cells| simulation.load_set(cells))
            }
            Self::Remote => simulation.load(|_| Ok(())),
        }
    }
}

impl PendingOrigin<'_> {
    /// Whether [`PendingOrigin::finish`] leaves the input fit to be loaded.
    pub(crate) fn is_known(&self) -> bool {
        matches!(self, Self::Known(_))
    }

    /// Reads the rest of a file, so its cells must have been loaded if they are wanted.
    pub(crate) fn finish(&self) -> Result<Option<Origin>> {
        match self {
            Self::Unneeded => Ok(None),
            Self::Known(origin) => Ok(Some(*origin)),
            Self::Hashing {
                bytes,
                reading,
                file,
            } => match bytes.origin(reading) {
                Ok(origin) => Ok(Some(origin)),
                Err(error) => Err(blame(file.as_ref(), error)),
            },
        }
    }
}

/// What decides a file's cells, besides its bytes and the grid. Checkpoints depend on these words.
fn describe_reading(format: Option<Format>, options: ReadOptions) -> Vec<String> {
    // Each is named, so that a new option cannot be overlooked here.
    let ReadOptions {
        format: _,
        rule: _,
        skip,
        alive,
        transpose,
        max_memory: _,
    } = options;
    let mut words = Vec::new();
    if let Some(format) = format {
        words.push(format.to_string());
    }
    if skip > 0 {
        words.push(format!("skip={skip}"));
    }
    match alive {
        Some(Alive::Symbol(symbol)) => words.push(format!("alive={symbol}")),
        Some(colour) => words.push(format!("alive={colour}")),
        None => {}
    }
    if transpose {
        words.push("transpose".into());
    }
    words
}
