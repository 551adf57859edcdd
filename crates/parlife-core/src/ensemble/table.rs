//! Writing an ensemble as CSV, in a way that can be stopped and taken up again.

use std::path::Path;

use parlife_cluster::Cluster;
use parlife_model::{Result, Settings};

use super::means::Means;
use super::outcome::Outcome;
use super::partial::PartialFile;
use super::row;
use super::runs::Ensemble;
use crate::files::{Destination, OpenDestination};

/// An ensemble's rows, on their way to a destination, as `parlife ensemble` writes them.
///
/// A stream gets each row as soon as it is known. A file appears whole at the end, and until then
/// its rows are kept in a partial file beside it, from which a later table goes on.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::ensemble::{Ensemble, Table};
/// use parlife_core::{Destination, Edges, Rule, Settings};
///
/// let ensemble = Ensemble {
///     rules: vec![Rule::LIFE],
///     sizes: vec![(32, 32)],
///     edges: Edges::Wrap,
///     densities: vec![0.3, 0.5],
///     seeds: 1..=10,
///     cap: 100_000,
/// };
/// let mut csv = Vec::new();
/// let table = Table::open(&ensemble, Destination::writer(&mut csv), &Cluster::solo())?;
/// let means = table.finish(&Settings::default(), |_rows| Ok(()))?;
///
/// assert_eq!(String::from_utf8_lossy(&csv).lines().count(), 21);
/// assert_eq!(means.summaries()[1].conditions.density, 0.5);
/// println!("{means}");
/// # Ok::<(), parlife_core::Error>(())
/// ```
pub struct Table<'a> {
    ensemble: &'a Ensemble,
    cluster: Cluster,
    destination: OpenDestination<'a>,
    /// If the destination is a regular file.
    partial: Option<PartialFile>,
    /// Of the rows so far.
    means: Means,
}

impl<'a> Table<'a> {
    /// Finds the rows that an earlier table has left. The error is
    /// [`ErrorKind::Occupied`](crate::ErrorKind::Occupied) if they are not this ensemble's, or if
    /// that table is still being written.
    pub fn open(
        ensemble: &'a Ensemble,
        destination: Destination<'a>,
        cluster: &Cluster,
    ) -> Result<Self> {
        let destination = destination.open(cluster)?;
        let mut means = Means::default();
        let partial = match destination.path() {
            Some(path) => Some(PartialFile::open(path, ensemble, |outcome| {
                means.add(outcome)
            })?),
            None => None,
        };
        Ok(Self {
            ensemble,
            cluster: cluster.clone(),
            destination,
            partial,
            means,
        })
    }

    /// On rank 0, where the rows are kept until the end, if they are for a file.
    pub fn partial_path(&self) -> Option<&Path> {
        self.partial.as_ref().map(PartialFile::path)
    }

    /// On rank 0, the number of rows that an earlier table has left.
    pub fn rows_kept(&self) -> u64 {
        self.means.runs()
    }

    /// Whether a person reads the rows as they are written.
    pub fn is_on_terminal(&self) -> bool {
        self.destination.is_terminal()
    }

    /// Makes the runs that are left, and on rank 0 gives the means of all rows. It ends early, with
    /// no error, if the reader of a pipe leaves. Collective.
    ///
    /// On rank 0, `progress` gets the number of rows whenever that has grown. An error from it
    /// stops the table, and leaves the partial file.
    pub fn finish(
        mut self,
        settings: &Settings,
        mut progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<Means> {
        let mut rows = self.rows_kept();
        let first = self.cluster.broadcast(Some(rows));
        let mut count = |outcomes: &[Outcome]| {
            for outcome in outcomes {
                self.means.add(outcome);
            }
            rows += outcomes.len() as u64;
            progress(rows)
        };

        if let Some(mut partial) = self.partial {
            self.ensemble
                .run_from(first, &self.cluster, settings, |outcomes| {
                    partial.append(outcomes)?;
                    count(outcomes)
                })?;
            self.destination
                .write(|out| partial.copy_to(out))?
                .commit()?;
            partial.remove();
            return Ok(self.means);
        }

        // A flush would show in compressed bytes, which must not depend on timing.
        let flushes = !self.destination.compresses();
        // The header waits for the first row, so that a refusal writes nothing.
        let mut header = Some(row::HEADER);
        let written = self.destination.write(|out| {
            self.ensemble
                .run_from(first, &self.cluster, settings, |outcomes| {
                    if let Some(header) = header.take() {
                        out.write_all(header.as_bytes())?;
                    }
                    row::write(out, outcomes)?;
                    if flushes {
                        out.flush()?;
                    }
                    count(outcomes)
                })
        })?;
        written.commit()?;
        Ok(self.means)
    }
}
