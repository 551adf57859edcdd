//! Where the cells come from: a file, standard input, a soup or a checkpoint.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use parlife_core::checkpoint::{self, Opened};
use parlife_core::cluster::Cluster;
use parlife_core::formats::{Format, ReadOptions, Reader};
use parlife_core::{Edges, Grid, Rule, Settings, Simulation, Soup};
use serde::{Deserialize, Serialize};

use crate::flags::InputFlags;

/// What is known of the input before its cells are read, with the flags' overrides applied.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Facts {
    /// `None` for a soup or a checkpoint.
    pub(crate) format: Option<Format>,
    pub(crate) grid: Grid,
    /// The grid's edges, unless they are only the default.
    pub(crate) stated_edges: Option<Edges>,
    pub(crate) rule: Rule,
    /// The generation that the cells belong to.
    pub(crate) generation: u64,
    /// The generations that the file asks for.
    pub(crate) cycles: Option<u64>,
    /// Whether cells are to be expected all over the grid.
    pub(crate) dense: bool,
    /// The run that the cells were saved from.
    pub(crate) checkpoint: Option<checkpoint::Header>,
}

pub(crate) struct Input {
    pub(crate) facts: Facts,
    cells: Cells,
}

enum Cells {
    Soup(Soup),
    File {
        name: String,
        reader: Box<Reader<'static>>,
    },
    Checkpoint {
        name: String,
        reader: Box<checkpoint::Reader<'static>>,
    },
    /// A file that rank 0 reads.
    Remote,
}

impl Input {
    /// Reads no more than a file's header.
    pub(crate) fn open(flags: &InputFlags, settings: &Settings, cluster: &Cluster) -> Result<Self> {
        Self::open_through(flags, settings, cluster, Ok)
    }

    /// Like [`Input::open`], but a file is read through what `filter` makes of it.
    pub(crate) fn open_through(
        flags: &InputFlags,
        settings: &Settings,
        cluster: &Cluster,
        filter: impl FnOnce(Box<dyn Read>) -> Result<Box<dyn Read>>,
    ) -> Result<Self> {
        match flags.soup.zip(flags.size) {
            Some((density, size)) => Self::soup(flags, density, size),
            None if cluster.is_root() => {
                let (name, source) = open_source(flags.path.as_deref())?;
                let source = filter(source).with_context(|| name.clone())?;
                Self::file(flags, settings, name, source)
                    .inspect(|input| _ = cluster.broadcast(Some(input.facts)))
            }
            None => Ok(Self {
                facts: cluster.broadcast(None),
                cells: Cells::Remote,
            }),
        }
    }

    fn soup(flags: &InputFlags, density: f64, (width, height): (u64, u64)) -> Result<Self> {
        let soup = Soup::new(density, flags.seed.unwrap_or(0))?;
        let facts = Facts {
            format: None,
            grid: Grid::new(width, height, flags.edges.unwrap_or(Edges::Wrap))?,
            stated_edges: flags.edges,
            rule: flags.rule.unwrap_or(Rule::LIFE),
            generation: 0,
            cycles: None,
            dense: !soup.is_empty(),
            checkpoint: None,
        };
        Ok(Self {
            facts,
            cells: Cells::Soup(soup),
        })
    }

    fn file(
        flags: &InputFlags,
        settings: &Settings,
        name: String,
        source: Box<dyn Read>,
    ) -> Result<Self> {
        let options = ReadOptions {
            format: flags.from,
            rule: flags.rule,
            skip: flags.skip.unwrap_or(0),
            alive: flags.alive,
            transpose: flags.transpose,
            max_memory: Some(settings.max_memory),
        };
        let reader = match checkpoint::open_with(source, &options).with_context(|| name.clone())? {
            Opened::Checkpoint(reader) => return Self::checkpoint(flags, name, reader),
            Opened::Pattern(reader) => reader,
        };
        let header = reader.header();
        let grid = header.resolve_grid(flags.size, flags.edges)?;
        let facts = Facts {
            format: Some(header.format),
            grid,
            stated_edges: flags.edges.or(header.stated_edges()),
            rule: header.rule.unwrap_or(Rule::LIFE),
            generation: header.generation,
            cycles: header.cycles,
            dense: header.is_dense_on(grid),
            checkpoint: None,
        };
        Ok(Self {
            facts,
            cells: Cells::File { name, reader },
        })
    }

    fn checkpoint(
        flags: &InputFlags,
        name: String,
        reader: Box<checkpoint::Reader<'static>>,
    ) -> Result<Self> {
        let header = reader.header();
        let checkpoint::Header { grid, rule, .. } = header;
        ensure!(
            flags.rule.is_none_or(|asked| asked == rule)
                && flags.size.is_none_or(|asked| Some(asked) == grid.size())
                && flags.edges.is_none_or(|asked| Some(asked) == grid.edges()),
            "{name}: a checkpoint's rule and grid cannot be changed: convert it to a pattern first"
        );
        let generation = header.job.first_generation + header.generation;
        let facts = Facts {
            format: None,
            grid,
            stated_edges: grid.edges(),
            rule,
            generation,
            cycles: None,
            dense: false,
            checkpoint: Some(header),
        };
        Ok(Self {
            facts,
            cells: Cells::Checkpoint { name, reader },
        })
    }

    /// Like [`Input::load`], but a checkpoint gives its whole run and not just its cells.
    pub(crate) fn resume_or_load(
        self,
        cluster: &Cluster,
        settings: &Settings,
    ) -> Result<Simulation> {
        match self.cells {
            Cells::Checkpoint { name, reader } => {
                Simulation::resume(cluster, Some(reader), settings).context(name)
            }
            Cells::Remote if self.facts.checkpoint.is_some() => {
                Ok(Simulation::resume(cluster, None, settings)?)
            }
            _ => self.load(cluster, settings),
        }
    }

    /// Puts the cells on a new grid.
    pub(crate) fn load(self, cluster: &Cluster, settings: &Settings) -> Result<Simulation> {
        let Facts {
            grid, rule, dense, ..
        } = self.facts;
        let mut simulation = Simulation::on(cluster, grid, rule, settings)?;
        let mut read = |reader: Option<Reader<'_>>| {
            if dense {
                simulation.reserve_dense()?;
            }
            simulation.load(|sink| reader.map_or(Ok(()), |reader| reader.read_cells(grid, sink)))
        };
        match self.cells {
            Cells::Soup(soup) => simulation.fill(soup)?,
            Cells::File { name, reader } => {
                let on_all_ranks = settings.max_memory.saturating_mul(cluster.ranks() as u64);
                read(Some(reader.with_max_memory(on_all_ranks))).context(name)?
            }
            Cells::Checkpoint { name, reader } => simulation
                .load(|sink| reader.read_cells(sink))
                .context(name)?,
            Cells::Remote => read(None)?,
        }
        Ok(simulation)
    }
}

/// The name for messages, and the bytes.
pub(crate) fn open_source(path: Option<&Path>) -> Result<(String, Box<dyn Read>)> {
    match path {
        Some(path) if path != "-" => {
            let name = path.display().to_string();
            let file = File::open(path).with_context(|| format!("{name}: cannot read"))?;
            Ok((name, Box::new(file)))
        }
        None if io::stdin().is_terminal() => {
            bail!("no input: name a file, pipe one in, use --soup, or give - to type one")
        }
        _ => Ok(("standard input".into(), Box::new(io::stdin()))),
    }
}
