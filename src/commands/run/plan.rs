//! Turning the flags of a run into a plan. Whatever can be refused before it starts is refused here.

use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use parlife_core::checkpoint::{CheckpointFile, Header, Job, Settling};
use parlife_core::cluster::Cluster;
use parlife_core::files::{Destination, RunFiles, SeriesPlan};
use parlife_core::formats::Format;

use super::checkpoints::Checkpoints;
use super::earlier::{EarlierRun, InputOrigin};
use crate::flags::RunFlags;
use crate::input::Facts;
use crate::plan::{self, Plan};

/// Over six minutes of animation. More is a forgotten `--every`, and would fill the disk.
const MAX_FRAMES: u64 = 10_000;

pub(super) struct RunPlan {
    pub(super) plan: Plan,
    pub(super) origin: InputOrigin,
    pub(super) earlier: Option<EarlierRun>,
    pub(super) job: Job,
    /// The generations from one row or frame to the next.
    pub(super) every: NonZeroU64,
    pub(super) report: Option<Destination>,
    pub(super) series: Option<SeriesPlan>,
    pub(super) checkpoints: Option<Checkpoints>,
    /// Whether nothing is left to do once the reader of the series has left.
    pub(super) ends_with_series: bool,
}

impl RunPlan {
    pub(super) fn new(flags: &RunFlags, cluster: &Cluster) -> Result<Self> {
        let signals = flags
            .checkpoint
            .as_ref()
            .map(|_| Checkpoints::catch_signals())
            .transpose()?;
        let settings = plan::settings(&flags.machine, cluster)?;
        let (input, origin) = InputOrigin::open_input(flags, &settings, cluster)?;
        let given = input.facts.checkpoint;
        // A resumed run counts from where the original began.
        let facts = given.map_or(input.facts, |Header { job, .. }| Facts {
            generation: job.first_generation,
            cycles: Some(job.generations),
            ..input.facts
        });
        let generations = plan::generations(flags.generations, facts)?;
        let usual = facts.format.map_or(Format::Summary, |format| {
            format.default_result(facts.grid, facts.rule)
        });
        let default = given.map_or(usual, |given| given.job.format);
        let output = plan::output(&flags.output, facts, default, generations, cluster)?;

        let open = |path: &Option<PathBuf>| {
            path.as_deref()
                .map(|path| Destination::open(Some(path), cluster))
                .transpose()
        };
        let report = open(&flags.report)?;
        let series = open(&flags.series)?;
        let checkpoint = open(&flags.checkpoint)?;
        // Standard output may be any file if nothing is written to it.
        let has_output = output.format != Format::None || output.destination.path().is_some();
        let files = RunFiles {
            input: flags.input.file(),
            input_is_checkpoint: given.is_some(),
            output: has_output.then_some(&output.destination),
            report: report.as_ref(),
            series: series.as_ref(),
            checkpoint: checkpoint.as_ref(),
        };
        files.check_distinct()?;
        let ends_with_series = ends_with_series(files);

        let checkpoint = checkpoint.map(CheckpointFile::new).transpose()?;
        let earlier = match &checkpoint {
            Some(file) => EarlierRun::find(file, flags, facts, &origin, cluster)?,
            None => None,
        };
        let saved = earlier.as_ref().map(|earlier| earlier.header).or(given);
        let mut settling = settling(flags.until_settled, generations, saved);
        if let Some(earlier) = &earlier {
            settling = settling.with_context(|| earlier.name.clone());
        }
        let job = Job {
            first_generation: facts.generation,
            generations,
            format: output.format,
            settling: settling?,
        };
        let every = every(flags, job, given)?;

        ensure!(
            flags.series.is_some()
                || flags.checkpoint.is_none()
                || saved.is_none_or(|saved| saved.every.is_none()),
            "the checkpoint's run has a series, which new checkpoints would lose: give --series again"
        );
        let series = series.map(|to| SeriesPlan::new(to, saved)).transpose()?;
        if let (Some(earlier), Some(series)) = (&earlier, &series) {
            earlier.check_series(series, every)?;
        }
        let checkpoints = checkpoint
            .zip(signals)
            .map(|(file, signals)| Checkpoints::new(file, flags.checkpoint_every, signals));

        let mut plan = Plan::new(settings, input, output);
        plan.settings.count_births |= series.is_some() || checkpoints.is_some();
        Ok(Self {
            plan,
            origin,
            earlier,
            job,
            every,
            report,
            series,
            checkpoints,
            ends_with_series,
        })
    }
}

/// Whether all that the run writes goes where its series does.
fn ends_with_series(files: RunFiles<'_>) -> bool {
    let is_shared = files.series.is_some_and(Destination::is_standard_output);
    [files.output, files.report, files.checkpoint]
        .into_iter()
        .flatten()
        .all(|other| is_shared && other.is_standard_output())
}

fn settling(until_settled: bool, generations: u64, saved: Option<Header>) -> Result<Settling> {
    let Some(Header {
        generation, job, ..
    }) = saved
    else {
        return Ok(if until_settled {
            Settling::Sought
        } else {
            Settling::NotSought
        });
    };
    match job.settling {
        Settling::NotSought if until_settled => {
            bail!(
                "--until-settled needs the start of the run, which only a checkpoint made with it holds"
            )
        }
        Settling::NotSought => {
            ensure!(
                generations >= generation,
                "the checkpoint is at generation {generation}, past -g {generations}"
            )
        }
        Settling::Sought => (),
        Settling::Unsettled | Settling::Settled(_) => ensure!(
            generations == job.generations,
            "the checkpoint's search has ended, with a cap of {}: to try another, run from the start without it",
            job.generations
        ),
    }
    Ok(job.settling)
}

fn every(flags: &RunFlags, job: Job, saved: Option<Header>) -> Result<NonZeroU64> {
    let every = flags
        .every
        .or(saved.and_then(|saved| saved.every))
        .unwrap_or(NonZeroU64::MIN);
    if job.format == Format::Gif {
        ensure!(
            flags.checkpoint.is_none(),
            "a checkpoint cannot hold a gif's frames: leave out --checkpoint"
        );
        let first = saved
            .filter(|_| job.settling != Settling::Sought)
            .map_or(0, |saved| saved.generation);
        let least = (job.end() - first).div_ceil(MAX_FRAMES);
        ensure!(
            every.get() >= least,
            "a gif may have {MAX_FRAMES} frames after the first: give --every {least} or more"
        );
    } else {
        ensure!(
            flags.every.is_none() || flags.series.is_some(),
            "--every is for gif or --series, not {}",
            job.format
        );
    }
    Ok(every)
}
