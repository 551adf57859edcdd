//! From an input to a file, as `parlife identify` and `parlife census` do it.

use std::io;

use parlife_model::{Result, Settings};
use parlife_objects::{Census, Identity};

use crate::files::{Destination, JobFiles, OpenDestination};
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
    let report = report.map(|report| open(report, &input)).transpose()?;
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
    let mut destination = open(destination, &input)?;
    let census = input
        .load_cells(settings)?
        .into_census(cap, &mut progress)?;
    destination
        .write(|out| Ok(write!(out, "{census}")?))?
        .commit()?;
    Ok(census)
}

/// Refuses a destination that cannot be written, or that would replace the input.
fn open<'a>(destination: Destination<'a>, input: &OpenInput<'_>) -> Result<OpenDestination<'a>> {
    let destination = destination.open(input.cluster())?;
    let files = JobFiles {
        input: input.file(),
        input_is_checkpoint: input.header().checkpoint.is_some(),
        report: Some(&destination),
        ..JobFiles::default()
    };
    files.check_distinct()?;
    Ok(destination)
}
