//! Writing a checkpoint.

use std::io::{self, Write};

use parlife_model::Result;

use super::blocks::BlockWriter;
use super::cell_sets;
use super::header::{Job, JobRecord, SIGNATURE, VERSION};
use super::record::Record;
use crate::simulation::Simulation;

impl Simulation {
    /// Writes a [checkpoint](crate::checkpoint), with the state of any series or unfinished search.
    /// On a cluster, only rank 0's `out` gets one, and the others should pass [`io::sink`].
    ///
    /// To write the cells as a pattern or a picture, use an [`Output`](crate::Output).
    pub fn save(&self, job: Job, out: impl Write) -> Result<()> {
        let job = JobRecord {
            job,
            origin: None,
            format_may_change: false,
        };
        write(self, job, out)
    }
}

/// Collective.
pub(crate) fn write(simulation: &Simulation, job: JobRecord, mut out: impl Write) -> Result<()> {
    let record = Record::new(simulation, job)?;
    writeln!(out, "{SIGNATURE}{VERSION}")?;
    let mut blocks = BlockWriter::new(out);
    serde_json::to_writer(&mut blocks, &record).map_err(io::Error::from)?;
    writeln!(blocks)?;
    simulation.for_each_saved_set(|cells| cell_sets::write(cells, &mut blocks))?;
    Ok(blocks.finish()?)
}
