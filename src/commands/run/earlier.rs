//! Finding an earlier run of the same job in the file that `--checkpoint` names.

use std::io::Read;
use std::num::NonZeroU64;

use anyhow::{Context, Result, bail};
use parlife_core::checkpoint::{
    self, CheckpointFile, Header, JobIdentity, Origin, OriginReader, Settling,
};
use parlife_core::cluster::Cluster;
use parlife_core::files::SeriesPlan;
use parlife_core::formats::Alive;
use parlife_core::{ErrorKind, Settings, Simulation, Soup};

use crate::flags::{InputFlags, RunFlags};
use crate::input::{Facts, Input};

/// The origin of a run's input, or the way to it.
pub(super) enum InputOrigin {
    /// The run has no checkpoints, or rank 0 reads the input.
    Unneeded,
    Known(Origin),
    /// A file that is being read, and how it is read.
    File(OriginReader<'static>, Vec<String>),
}

impl InputOrigin {
    /// Opens the input, and follows its bytes if the run has checkpoints.
    pub(super) fn open_input(
        flags: &RunFlags,
        settings: &Settings,
        cluster: &Cluster,
    ) -> Result<(Input, Self)> {
        if flags.checkpoint.is_none() || !cluster.is_root() {
            return Ok((
                Input::open(&flags.input, settings, cluster)?,
                Self::Unneeded,
            ));
        }
        let mut file = None;
        let input = Input::open_through(&flags.input, settings, cluster, |source| {
            let reader = file.insert(OriginReader::new(source)?);
            Ok(Box::new(reader.clone()) as Box<dyn Read>)
        })?;
        let inherited = input.facts.checkpoint.and_then(|saved| saved.origin);
        let origin = match (flags.input.soup, inherited, file) {
            (Some(density), ..) => {
                let soup = Soup::new(density, flags.input.seed.unwrap_or(0))?;
                Self::Known(Origin::of_soup(soup))
            }
            (_, Some(origin), _) => Self::Known(origin),
            (.., Some(file)) => Self::File(file, reading(&flags.input, input.facts)),
            _ => Self::Unneeded,
        };
        Ok((input, origin))
    }

    /// Reads the rest of a file, so its cells must have been loaded if they are wanted.
    pub(super) fn finish(&self) -> Result<Option<Origin>> {
        Ok(match self {
            Self::Unneeded => None,
            Self::Known(origin) => Some(*origin),
            Self::File(file, reading) => Some(file.origin(reading).context("the input")?),
        })
    }
}

/// What decides a file's cells, besides its bytes and the grid. Checkpoints depend on these words.
fn reading(flags: &InputFlags, facts: Facts) -> Vec<String> {
    // Each is named, so that a new option cannot be overlooked here.
    let InputFlags {
        path: _,
        from: _,
        skip,
        alive,
        transpose,
        soup: _,
        seed: _,
        size: _,
        edges: _,
        rule: _,
    } = flags;
    let mut words: Vec<_> = facts.format.iter().map(ToString::to_string).collect();
    if let Some(lines @ 1..) = skip {
        words.push(format!("skip={lines}"));
    }
    match alive {
        Some(Alive::Symbol(symbol)) => words.push(format!("alive={symbol}")),
        Some(colour) => words.push(format!("alive={colour}")),
        None => {}
    }
    if *transpose {
        words.push("transpose".into());
    }
    words
}

/// A checkpoint that is resumed in place of the input.
pub(super) struct EarlierRun {
    pub(super) header: Header,
    /// Whether it has got further than the input, which may be a checkpoint too.
    pub(super) is_ahead: bool,
    /// Whether it wrote rows that the input does not stand for.
    has_rows: bool,
    pub(super) name: String,
    /// On rank 0.
    reader: Option<Box<checkpoint::Reader<'static>>>,
}

impl EarlierRun {
    /// Refuses a file that holds anything but a run of this job. Collective.
    pub(super) fn find(
        file: &CheckpointFile,
        flags: &RunFlags,
        facts: Facts,
        origin: &InputOrigin,
        cluster: &Cluster,
    ) -> Result<Option<Self>> {
        let given = facts.checkpoint;
        let is_ahead = |found| given.is_none_or(|given| progress(found) > progress(given));
        let mut reader = open(file, flags, facts, origin)?;
        // An input that was read through for its origin cannot be loaded, and is never the further.
        if matches!(origin, InputOrigin::Known(_)) {
            reader.take_if(|reader| !is_ahead(reader.header()));
        }
        let found = reader.as_ref().map(|reader| reader.header());
        Ok(cluster.broadcast(Some(found)).map(|header| Self {
            header,
            is_ahead: is_ahead(header),
            has_rows: header.last_row != given.and_then(|given| given.last_row),
            name: file.name().into(),
            reader,
        }))
    }

    /// Checks that going on gives the series that a run from the input would.
    pub(super) fn check_series(&self, series: &SeriesPlan, every: NonZeroU64) -> Result<()> {
        let fault = match self.header.every {
            _ if !self.is_ahead => return Ok(()),
            None => "wrote no series".into(),
            Some(saved) if saved != every => format!("has a series with --every {saved}"),
            Some(_) if self.has_rows && series.is_new_file() => {
                "wrote rows that the series' file does not have".into()
            }
            Some(_) => return Ok(()),
        };
        let name = &self.name;
        bail!(
            "{name}: it holds a run of this job that {fault}: \
             give it as the input to write the remaining rows, or delete it to start again"
        )
    }

    /// Collective.
    pub(super) fn resume(self, cluster: &Cluster, settings: &Settings) -> Result<Simulation> {
        let outcome = Simulation::resume(cluster, self.reader, settings);
        if cluster.is_root() {
            outcome.context(self.name)
        } else {
            Ok(outcome?)
        }
    }
}

/// On rank 0, the checkpoint that is in the file, if there is one.
fn open(
    file: &CheckpointFile,
    flags: &RunFlags,
    facts: Facts,
    origin: &InputOrigin,
) -> Result<Option<Box<checkpoint::Reader<'static>>>> {
    if !file.is_occupied() {
        return Ok(None);
    }
    let job = JobIdentity {
        grid: facts.grid,
        rule: facts.rule,
        origin: origin.finish()?.expect("rank 0 follows its input"),
        first_generation: facts.generation,
        until_settled: facts.checkpoint.map_or(flags.until_settled, |given| {
            given.job.settling != Settling::NotSought
        }),
    };
    match file.open(job) {
        Err(error) if error.kind() == ErrorKind::Occupied => {
            bail!("{error}: give --checkpoint another name, or delete the file to start again")
        }
        reader => Ok(Some(reader?)),
    }
}

/// Orders the checkpoints of one job. A run may go back to its start when its search has ended.
fn progress(saved: Header) -> (bool, u64) {
    (saved.job.settling != Settling::Sought, saved.generation)
}
