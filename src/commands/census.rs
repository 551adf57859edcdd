//! `parlife census`: count the objects that a pattern, or a haul of soups, ends in.

use anyhow::{Result, ensure};
use parlife_core::cluster::Cluster;
use parlife_core::objects::{self, Haul, UNSTABILISED, default_cap};
use parlife_core::{Destination, Edges, Settings};

use crate::flags::CensusFlags;
use crate::messages::say;
use crate::options::{destination, standard_output};
use crate::progress::Bar;

pub(super) fn census(flags: &CensusFlags, cluster: &Cluster) -> Result<()> {
    let settings = flags.machine.settings(cluster)?;
    let destination = flags
        .output
        .as_deref()
        .map_or_else(standard_output, destination);
    match &flags.input.haul {
        Some(root) => of_haul(root, flags, destination, cluster, &settings),
        None => of_input(flags, destination, cluster, &settings),
    }
}

fn of_input(
    flags: &CensusFlags,
    destination: Destination<'_>,
    cluster: &Cluster,
    settings: &Settings,
) -> Result<()> {
    let input = flags.input.input(cluster)?.open(cluster, settings)?;
    let grid = input.header().grid;
    let cap = flags.generations.unwrap_or(default_cap(grid));
    let bar = Bar::of_generations(cap, grid).only_if(cluster.is_root());
    let census = objects::census(input, Some(cap), destination, settings, bar.into_callback())?;
    if cluster.is_root() && !census.is_stable() {
        say(format!(
            "not stabilised by generation {cap}: these are the objects at that moment"
        ));
    }
    Ok(())
}

fn of_haul(
    root: &str,
    flags: &CensusFlags,
    destination: Destination<'_>,
    cluster: &Cluster,
    settings: &Settings,
) -> Result<()> {
    let input = &flags.input;
    ensure!(
        input.size.is_none() && input.edges.is_none_or(|edges| edges == Edges::Unbounded),
        "a haul's soups are 16x16 and on the plane: leave out --size and --edges"
    );
    let seed = input.seed.unwrap_or(0);
    let seeds = flags.seeds.clone().unwrap_or(seed..=seed);
    let haul = Haul::new(root, seeds)
        .rule(input.rule)
        .cap(flags.generations);
    let soups = haul.soups()?;
    let census = haul.write(
        destination,
        cluster,
        settings,
        Bar::of_soups(soups).into_callback(),
    )?;
    if cluster.is_root() {
        let unstabilised = census.count(UNSTABILISED);
        let objects = census.objects();
        say(format!(
            "soups: {soups}, not stabilised: {unstabilised}, objects: {objects}"
        ));
    }
    Ok(())
}
