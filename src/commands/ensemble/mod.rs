//! `parlife ensemble`: many soups, one CSV row each, and then their means.

mod means;

use std::io::{self, Write};

use anyhow::Result;
use parlife_core::cluster::Cluster;
use parlife_core::ensemble::{Conditions, Ensemble, Fate, Outcome};
use parlife_core::files::Destination;
use parlife_core::{Cycle, Error};

use self::means::Means;
use crate::flags::EnsembleFlags;
use crate::output::is_terminal;
use crate::plan;
use crate::progress::Progress;

const HEADER: &str = "rule,width,height,density,seed,settled,transient,period,population";

pub(super) fn ensemble(flags: &EnsembleFlags, cluster: &Cluster) -> Result<()> {
    let ensemble = Ensemble {
        rules: flags.rule.clone(),
        sizes: flags.size.clone(),
        edges: flags.edges,
        densities: flags.soup.clone(),
        seeds: flags.seeds.clone(),
        cap: flags.generations,
    };
    let (runs, settings) = (ensemble.runs()?, plan::settings(&flags.machine, cluster)?);
    let destination = Destination::open(flags.output.as_deref(), cluster)?;

    // Rows on the terminal show the progress themselves, and would tear a bar.
    let mut progress =
        (cluster.is_root() && !is_terminal(&destination)).then(|| Progress::of_runs(runs));
    let (mut means, mut done, mut failure) = (Means::default(), 0, None);
    let written = destination.write(|out| {
        let outcome = ensemble.run(cluster, &settings, |outcomes| {
            if done == 0 {
                writeln!(out, "{HEADER}")?;
            }
            for alike in outcomes.chunk_by(|one, next| one.conditions == next.conditions) {
                write_alike(out, alike)?;
            }
            outcomes
                .iter()
                .for_each(|outcome| means.add(outcome, outcome.seed == *flags.seeds.start()));
            // A flush would show in compressed bytes, which must not depend on timing.
            if !destination.compresses() {
                out.flush()?;
            }
            done += outcomes.len() as u64;
            progress.iter_mut().for_each(|bar| bar.set(done));
            Ok(())
        });
        // Only a failure to write is the destination's to report.
        match outcome {
            Err(error @ Error::Io(_)) => return Err(error),
            outcome => failure = outcome.err(),
        }
        Ok(())
    })?;
    drop(progress);
    failure.map_or(Ok(()), Err)?;
    written.commit()?;
    if done == runs {
        // The rows are the result, and there is nowhere to report a failure of this.
        let _ = means.write(&mut io::stderr());
    }
    Ok(())
}

/// Writes rows that have the same conditions.
fn write_alike(out: &mut dyn Write, outcomes: &[Outcome]) -> io::Result<()> {
    let Conditions {
        rule,
        size: (width, height),
        density,
    } = outcomes[0].conditions;
    let conditions = format!("{rule},{width},{height},{density}");
    outcomes.iter().try_for_each(
        |Outcome {
             seed,
             fate: Fate { cycle, population },
             ..
         }| match cycle {
            Some(Cycle { transient, period }) => {
                writeln!(
                    out,
                    "{conditions},{seed},true,{transient},{period},{population}"
                )
            }
            None => writeln!(out, "{conditions},{seed},false,,,{population}"),
        },
    )
}
