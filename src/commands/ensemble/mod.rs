//! `parlife ensemble`: many soups, one CSV row each, and then their means.

mod means;

use std::io;

use anyhow::{Result, bail};
use parlife_core::cluster::Cluster;
use parlife_core::ensemble::{Ensemble, Table};
use parlife_core::files::Destination;

use self::means::Means;
use crate::flags::EnsembleFlags;
use crate::output::is_terminal;
use crate::progress::Progress;
use crate::{plan, say, signals};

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
    let settings = plan::settings(&flags.machine, cluster)?;
    let destination = Destination::open(flags.output.as_deref(), cluster)?;
    // Rows on the terminal show the progress themselves, and would tear a bar.
    let shows_progress = cluster.is_root() && !is_terminal(&destination);

    let mut means = Means::new(*flags.seeds.start());
    let table = match Table::open(&ensemble, destination, |outcome| means.add(outcome)) {
        Err(error) if error.kind() == parlife_core::ErrorKind::Occupied => {
            bail!("{error}: give -o another name, or delete the file to start again")
        }
        table => table?,
    };
    let mut done = means.runs();
    if let Some(path) = table.partial_path() {
        let path = path.display();
        if done > 0 {
            say(&format!("parlife: going on after {done} rows in {path}"));
        }
        signals::say_before_ending(format!(
            "parlife: stopped: the same command goes on from the rows in {path}"
        ))?;
    }

    let mut progress = shows_progress.then(|| Progress::of_runs(runs));
    table.finish(cluster, &settings, |outcomes| {
        for outcome in outcomes {
            means.add(outcome);
        }
        done += outcomes.len() as u64;
        if let Some(bar) = &mut progress {
            bar.set(done);
        }
    })?;
    drop(progress);
    if done == runs {
        // The rows are the result, and there is nowhere to report a failure of this.
        let _ = means.write(&mut io::stderr());
    }
    Ok(())
}
