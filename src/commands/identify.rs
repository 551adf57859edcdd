//! `parlife identify`: what one pattern is.

use anyhow::Result;
use parlife_core::cluster::Cluster;
use parlife_core::objects::{self, default_cap};

use crate::flags::IdentifyFlags;
use crate::options::{destination, standard_output};
use crate::progress::Bar;

pub(super) fn identify(flags: &IdentifyFlags, cluster: &Cluster) -> Result<()> {
    let settings = flags.machine.settings(cluster)?;
    let input = flags.input.input(cluster)?.open(cluster, &settings)?;
    let grid = input.header().grid;
    let cap = flags.generations.unwrap_or(default_cap(grid));
    let report = flags.report.as_deref();

    let bar = Bar::of_generations(cap, grid).into_callback();
    let identity = objects::identify(input, Some(cap), report.map(destination), &settings, bar)?;
    // A report on standard output stands alone, so that it can be parsed.
    if report.is_none_or(|path| path != "-") {
        standard_output().write(|out| Ok(write!(out, "{identity}")?))?;
    }
    Ok(())
}
