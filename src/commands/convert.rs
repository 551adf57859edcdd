//! `parlife convert`: read cells and write them.

use anyhow::Result;
use parlife_core::cluster::Cluster;

use crate::flags::ConvertFlags;
use crate::messages::say;

pub(super) fn convert(flags: &ConvertFlags, cluster: &Cluster) -> Result<()> {
    let settings = flags.machine.settings(cluster)?;
    let input = flags.input.input(cluster)?;
    let output = flags.output.output().generations(flags.generations);
    for notice in parlife_core::convert(input, output, cluster, &settings)? {
        say(notice);
    }
    Ok(())
}
