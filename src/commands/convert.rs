//! `parlife convert`: read cells and write them.

use parlife_core::cluster::Cluster;
use parlife_core::files::RunFiles;

use crate::flags::ConvertFlags;
use crate::plan::{self, Plan};

pub(super) fn convert(flags: &ConvertFlags, cluster: &Cluster) -> anyhow::Result<()> {
    // Through a simulation, which sorts the cells, drops repeats and holds them as bits.
    let Plan {
        settings,
        input,
        mut output,
    } = plan::convert(flags, cluster)?;
    let files = RunFiles {
        input: flags.input.file(),
        input_is_checkpoint: input.facts.checkpoint.is_some(),
        output: Some(&output.destination),
        ..RunFiles::default()
    };
    files.check_distinct()?;
    let simulation = input.load(cluster, &settings)?;
    output.observe(&simulation)?;
    Ok(output.write(&simulation)?.commit()?)
}
