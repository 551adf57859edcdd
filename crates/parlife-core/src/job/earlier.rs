//! Finding an earlier run of the same job in its checkpoint file.

use std::num::NonZeroU64;

use parlife_cluster::Cluster;
use parlife_model::{Error, ErrorKind, Result, Settings};

use super::checkpoint_file::{CheckpointFile, JobIdentity};
use super::series_file::SeriesPlan;
use crate::checkpoint::{Header, Reader, Settling};
use crate::files::blame;
use crate::input::{InputHeader, PendingOrigin};
use crate::notice::Notice;
use crate::simulation::Simulation;

/// A checkpoint that is resumed in place of the input.
pub(super) struct EarlierRun {
    pub(super) header: Header,
    /// Whether it has got further than the input, which may be a checkpoint too.
    is_ahead: bool,
    /// Whether it wrote rows that the input does not stand for.
    has_rows: bool,
    /// On rank 0, the name of its file.
    name: Option<String>,
    /// On rank 0.
    reader: Option<Box<Reader<'static>>>,
}

impl EarlierRun {
    /// Refuses a file that holds anything but a run of this job. Collective.
    pub(super) fn find(
        file: &CheckpointFile<'_>,
        input: &InputHeader,
        origin: &PendingOrigin<'_>,
        until_settled: bool,
        cluster: &Cluster,
    ) -> Result<Option<Self>> {
        let given = input.checkpoint;
        let mut reader = file.open(|| {
            Ok(JobIdentity {
                grid: input.grid,
                rule: input.rule,
                origin: origin.finish()?.expect("rank 0 follows its input"),
                first_generation: input.generation,
                until_settled: match given {
                    Some(given) => given.job.settling != Settling::NotSought,
                    None => until_settled,
                },
            })
        })?;

        let is_ahead = |found| given.is_none_or(|given| progress(found) > progress(given));
        // An input that was read through for its origin cannot be loaded, and is never the further.
        if origin.is_known() {
            reader = reader.filter(|reader| is_ahead(reader.header()));
        }
        let found = reader.as_ref().map(|reader| reader.header());
        let Some(header) = cluster.broadcast(Some(found)) else {
            return Ok(None);
        };
        Ok(Some(Self {
            header,
            is_ahead: is_ahead(header),
            has_rows: header.last_row != given.and_then(|given| given.last_row),
            name: file.destination.name().map(String::from),
            reader,
        }))
    }

    /// Names its file in an error.
    pub(super) fn blame(&self, error: Error) -> Error {
        blame(self.name.as_ref(), error)
    }

    /// Checks that going on gives the series that a run from the input would.
    pub(super) fn check_series(&self, series: &SeriesPlan<'_>, every: NonZeroU64) -> Result<()> {
        if !self.is_ahead {
            return Ok(());
        }
        let fault = match self.header.every {
            None => "wrote no series",
            Some(saved) if saved != every => &format!("has a series with --every {saved}"),
            Some(_) if self.has_rows && series.is_new_file() => {
                "wrote rows that the series' file does not have"
            }
            Some(_) => return Ok(()),
        };
        let error = Error::new(
            ErrorKind::Occupied,
            format!("it holds a run of this job that {fault}"),
        )
        .advise("give it as the input to write the remaining rows, or delete it to start again");
        Err(self.blame(error))
    }

    /// On rank 0, the news that the job does not start from its input.
    pub(super) fn notice(&self) -> Option<Notice> {
        let file = self.name.clone().filter(|_| self.is_ahead)?;
        let generation = self.header.generation;
        Some(Notice::Resuming { file, generation })
    }

    /// Collective.
    pub(super) fn resume(self, cluster: &Cluster, settings: &Settings) -> Result<Simulation> {
        Simulation::resume(cluster, self.reader, settings).map_err(|error| blame(self.name, error))
    }
}

/// Orders the checkpoints of one job. A run may go back to its start when its search has ended.
fn progress(saved: Header) -> (bool, u64) {
    let has_searched = saved.job.settling != Settling::Sought;
    (has_searched, saved.generation)
}
