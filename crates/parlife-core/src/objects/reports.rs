//! From an input to a file, as `parlife identify` and `parlife census` do it.

use std::io;

use parlife_model::{Result, Settings};
use parlife_objects::{Census, Identity};

use crate::files::{Destination, JobFiles};
use crate::input::OpenInput;

/// Loads an input and [identifies](crate::Simulation::identify_observed) it. A `report` gets the
/// result as JSON, and an unfit one is refused first. Collective.
pub fn identify(
    input: OpenInput<'_>,
    cap: Option<u64>,
    report: Option<Destination<'_>>,
    settings: &Settings,
    progress: impl FnMut(u64) -> Result<()>,
) -> Result<Identity> {
    let report = report
        .map(|report| report.open(input.cluster()))
        .transpose()?;
    let files = JobFiles {
        report: report.as_ref(),
        ..files_read(&input)
    };
    files.check_distinct()?;
    let identity = input
        .load_cells(settings)?
        .identify_observed(cap, progress)?;
    if let Some(mut report) = report {
        let written = report.write(|out| {
            serde_json::to_writer_pretty(&mut *out, &identity).map_err(io::Error::from)?;
            Ok(writeln!(out)?)
        })?;
        written.commit()?;
    }
    Ok(identity)
}

/// Loads an input, takes its [census](crate::Simulation::census_observed), and writes that as CSV.
/// An unfit destination is refused first. Collective.
pub fn census(
    input: OpenInput<'_>,
    cap: Option<u64>,
    destination: Destination<'_>,
    settings: &Settings,
    mut progress: impl FnMut(u64) -> Result<()>,
) -> Result<Census> {
    let mut destination = destination.open(input.cluster())?;
    let files = JobFiles {
        census: Some(&destination),
        ..files_read(&input)
    };
    files.check_distinct()?;
    let census = input
        .load_cells(settings)?
        .into_census(cap, &mut progress)?;
    destination
        .write(|out| Ok(write!(out, "{census}")?))?
        .commit()?;
    Ok(census)
}

fn files_read<'a, 'b>(input: &'a OpenInput<'_>) -> JobFiles<'a, 'b> {
    JobFiles {
        input: input.file(),
        input_is_checkpoint: input.header().checkpoint.is_some(),
        ..JobFiles::default()
    }
}
