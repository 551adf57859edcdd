//! Rewriting cells in another format.

use parlife_cluster::Cluster;
use parlife_model::{Result, Settings};

use crate::files::JobFiles;
use crate::input::Input;
use crate::notice::Notice;
use crate::output::Output;

/// Reads cells and writes them, as `parlife convert` does. Collective.
///
/// Unlike loading and then writing, it refuses an unfit output before it reads a cell. By default
/// it also keeps the input's format, and the generations that a `coords` or `matrix` file asks for.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::{Format, Input, Output, Settings, convert};
///
/// let mut job = Vec::new();
/// let output = Output::writer(&mut job).format(Format::Coords).generations(10);
/// convert(Input::text("0,1,0\n0,1,0\n0,1,0\n"), output, &Cluster::solo(), &Settings::default())?;
/// assert_eq!(job, b"3\n3\n10\n1, 0\n1, 1\n1, 2\n");
/// # Ok::<(), parlife_core::Error>(())
/// ```
pub fn convert(
    input: Input<'_>,
    output: Output<'_>,
    cluster: &Cluster,
    settings: &Settings,
) -> Result<Vec<Notice>> {
    let input = input.open(cluster, settings)?;
    let header = input.header();
    let mut output = output.open(header.into(), header.default_conversion().into(), cluster)?;
    output.pass_on_generations(header.cycles);
    let files = JobFiles {
        input: input.file(),
        input_is_checkpoint: header.checkpoint.is_some(),
        output: Some(&output.destination),
        ..JobFiles::default()
    };
    files.check_distinct()?;

    // Through a simulation, which sorts the cells, drops repeats and holds them as bits.
    let settings = Settings {
        count_births: output.format.shows_births(),
        ..settings.clone()
    };
    output.write_still(&input.load_cells(&settings)?)
}
