//! Writing an ensemble as CSV, in a way that can be stopped and taken up again.

use std::path::Path;

use parlife_cluster::Cluster;
use parlife_model::{Result, Settings};

use super::partial::PartialFile;
use super::{Ensemble, Outcome, row};
use crate::files::Destination;

/// An ensemble's rows, on their way to a destination.
///
/// A stream gets each row as soon as it is known. A file appears whole at the end, and until then
/// its rows are kept in a partial file beside it, from which a later table goes on.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::ensemble::{Ensemble, Table};
/// use parlife_core::files::Destination;
/// use parlife_core::{Edges, Rule, Settings};
///
/// let ensemble = Ensemble {
///     rules: vec![Rule::LIFE],
///     sizes: vec![(32, 32)],
///     edges: Edges::Wrap,
///     densities: vec![0.5],
///     seeds: 1..=10,
///     cap: 100_000,
/// };
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("ash.csv");
/// let cluster = Cluster::solo();
/// let table = Table::open(&ensemble, Destination::open(Some(&path), &cluster)?, |_| ())?;
/// table.finish(&cluster, &Settings::default(), |_| ())?;
/// assert_eq!(std::fs::read_to_string(path)?.lines().count(), 11);
/// # Ok::<(), parlife_core::Error>(())
/// ```
pub struct Table<'a> {
    ensemble: &'a Ensemble,
    destination: Destination,
    /// If the destination is a regular file.
    partial: Option<PartialFile>,
}

impl<'a> Table<'a> {
    /// Gives `recall` the outcomes that an earlier table has left, in order. The error is
    /// [`ErrorKind::Occupied`](parlife_model::ErrorKind::Occupied) if they are not this ensemble's, or if that table
    /// is still being written.
    pub fn open(
        ensemble: &'a Ensemble,
        destination: Destination,
        recall: impl FnMut(&Outcome),
    ) -> Result<Self> {
        let partial = destination
            .path()
            .map(|path| PartialFile::open(path, ensemble, recall))
            .transpose()?;
        Ok(Self {
            ensemble,
            destination,
            partial,
        })
    }

    /// Where the rows are kept until the end, if they are for a file.
    pub fn partial_path(&self) -> Option<&Path> {
        self.partial.as_ref().map(PartialFile::path)
    }

    /// Makes the runs that are left, and on rank 0 gives `observe` their outcomes once they are
    /// written. It ends early, with no error, if the reader of a pipe leaves. Collective.
    pub fn finish(
        self,
        cluster: &Cluster,
        settings: &Settings,
        mut observe: impl FnMut(&[Outcome]),
    ) -> Result<()> {
        let kept = self.partial.as_ref().map_or(0, PartialFile::rows);
        let first = cluster.broadcast(Some(kept));
        let Some(mut partial) = self.partial else {
            return self.stream(first, cluster, settings, observe);
        };
        self.ensemble
            .run_from(first, cluster, settings, |outcomes| {
                partial.append(outcomes)?;
                observe(outcomes);
                Ok(())
            })?;
        let written = self.destination.write(|out| partial.copy_to(out))?;
        written.commit()?;
        partial.remove();
        Ok(())
    }

    fn stream(
        &self,
        first: u64,
        cluster: &Cluster,
        settings: &Settings,
        mut observe: impl FnMut(&[Outcome]),
    ) -> Result<()> {
        // The header waits for the first row, so that a refusal writes nothing.
        let mut header = Some(row::HEADER);
        let written = self.destination.write(|out| {
            self.ensemble
                .run_from(first, cluster, settings, |outcomes| {
                    if let Some(header) = header.take() {
                        out.write_all(header.as_bytes())?;
                    }
                    row::write(out, outcomes)?;
                    // A flush would show in compressed bytes, which must not depend on timing.
                    if !self.destination.compresses() {
                        out.flush()?;
                    }
                    observe(outcomes);
                    Ok(())
                })
        })?;
        written.commit()
    }
}
