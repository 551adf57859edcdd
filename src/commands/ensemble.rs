//! `parlife ensemble`: many soups, one CSV row each, and then their means.

use anyhow::Result;
use parlife_core::cluster::Cluster;
use parlife_core::ensemble::{Ensemble, Table};

use crate::flags::EnsembleFlags;
use crate::messages::{say, write_lines};
use crate::options::{destination, standard_output};
use crate::progress::Bar;
use crate::signals;

pub(super) fn ensemble(flags: &EnsembleFlags, cluster: &Cluster) -> Result<()> {
    let ensemble = Ensemble {
        rules: flags.rule.clone(),
        sizes: flags.size.clone(),
        edges: flags.edges,
        densities: flags.soup.clone(),
        seeds: flags.seeds.clone(),
        cap: flags.generations,
    };
    let runs = ensemble.runs()?;
    let settings = flags.machine.settings(cluster)?;
    let destination = flags
        .output
        .as_deref()
        .map_or_else(standard_output, destination);
    let table = Table::open(&ensemble, destination, cluster)?;
    if let Some(path) = table.partial_path() {
        let path = path.display();
        let kept = table.rows_kept();
        if kept > 0 {
            say(format!("going on after {kept} rows in {path}"));
        }
        signals::say_before_ending(format!(
            "stopped: the same command goes on from the rows in {path}"
        ))?;
    }

    // Rows on the terminal show the progress themselves, and would tear a bar.
    let mut bar = (!table.is_on_terminal()).then(|| Bar::of_runs(runs));
    let means = table.finish(&settings, |rows| {
        if let Some(bar) = &mut bar {
            bar.set(rows);
        }
        Ok(())
    })?;
    drop(bar);
    if means.runs() == runs {
        write_lines(&means.to_string());
    }
    Ok(())
}
