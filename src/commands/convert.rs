//! `parlife convert`: read cells and write them.

use parlife_core::cluster::Cluster;

use crate::flags::ConvertFlags;
use crate::plan::{self, Plan};

pub(super) fn convert(flags: &ConvertFlags, cluster: &Cluster) -> anyhow::Result<()> {
    // Through a simulation, which sorts the cells, drops repeats and holds them as bits.
    let Plan {
        settings,
        input,
        mut output,
    } = plan::convert(flags, cluster)?;
    let simulation = input.load(cluster, &settings)?;
    output.observe(&simulation)?;
    output.write(&simulation)?.commit()
}
