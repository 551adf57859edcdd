//! `parlife ensemble`: many soups, one CSV row each, and then their means.

mod means;

use std::io::{self, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use parlife_core::cluster::Cluster;
use parlife_core::ensemble::{Conditions, Ensemble, Fate, Outcome};
use parlife_core::formats::Format;
use parlife_core::{Cycle, Error};

use self::means::Means;
use crate::destination::Destination;
use crate::flags::EnsembleFlags;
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
    let gzip = flags.output.as_deref().is_some_and(Format::is_gzip_path);

    // Rows on the terminal show the progress themselves, and would tear a bar.
    let mut progress = (cluster.is_root() && !destination.is_terminal()).then(|| Progress::of_runs(runs));
    let (mut means, mut done, mut failure) = (Means::default(), 0, None);
    let mut write_rows = |out: &mut dyn Write, live: bool| {
        let outcome = ensemble.run(cluster, &settings, |outcomes| {
            if done == 0 {
                writeln!(out, "{HEADER}")?;
            }
            for alike in outcomes.chunk_by(|one, next| one.conditions == next.conditions) {
                write_alike(out, alike)?;
            }
            outcomes.iter().for_each(|outcome| means.add(outcome, outcome.seed == *flags.seeds.start()));
            if live {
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
    };
    let written = destination.write(|out| {
        if !gzip {
            return write_rows(out, true);
        }
        // A flush would show in the compressed bytes, which must not depend on timing.
        let mut encoder = io::BufWriter::new(GzEncoder::new(out, Compression::default()));
        write_rows(&mut encoder, false)?;
        encoder.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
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
    let Conditions { rule, size: (width, height), density } = outcomes[0].conditions;
    let conditions = format!("{rule},{width},{height},{density}");
    outcomes.iter().try_for_each(|Outcome { seed, fate: Fate { cycle, population }, .. }| match cycle {
        Some(Cycle { transient, period }) => {
            writeln!(out, "{conditions},{seed},true,{transient},{period},{population}")
        }
        None => writeln!(out, "{conditions},{seed},false,,,{population}"),
    })
}
