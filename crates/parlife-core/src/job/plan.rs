//! Turning a job into a plan. Whatever can be refused before the run is refused here.

use std::num::NonZeroU64;

use parlife_cluster::Cluster;
use parlife_formats::Format;
use parlife_model::{Result, Settings, refuse};

use super::checkpoint_file::CheckpointFile;
use super::earlier::EarlierRun;
use super::options::Job;
use super::series_file::SeriesPlan;
use crate::checkpoint::{self, Header, Settling};
use crate::files::{Destination, JobFiles, OpenDestination};
use crate::input::{InputHeader, OpenInput, PendingOrigin};
use crate::output::{DefaultFormat, OpenOutput};

/// Over six minutes of animation. More is a forgotten `--every`, and would fill the disk.
const MAX_FRAMES: u64 = 10_000;

/// A job that has been checked. Its files are open, and none has been changed.
pub(super) struct Plan<'a> {
    pub(super) settings: Settings,
    pub(super) input: OpenInput<'a>,
    pub(super) origin: PendingOrigin<'a>,
    /// What is resumed in place of the input.
    pub(super) earlier: Option<EarlierRun>,
    pub(super) job: checkpoint::Job,
    /// The generations from one row or frame to the next.
    pub(super) every: NonZeroU64,
    pub(super) output: Option<OpenOutput<'a>>,
    pub(super) report: Option<OpenDestination<'a>>,
    pub(super) series: Option<SeriesPlan<'a>>,
    pub(super) checkpoint: Option<CheckpointFile<'a>>,
    /// Whether nothing is left to do once the reader of the series has left.
    pub(super) ends_with_series: bool,
}

impl<'a> Plan<'a> {
    /// Collective.
    pub(super) fn new(job: Job<'a>, cluster: &Cluster, settings: &Settings) -> Result<Self> {
        let (input, origin) = if job.checkpoint.is_some() {
            job.input.open_with_origin(cluster, settings)?
        } else {
            (job.input.open(cluster, settings)?, PendingOrigin::Unneeded)
        };
        let header = input.header().at_start_of_run();
        let generations = header.generations_to_run(job.generations)?;

        // Open the files, and check that they are distinct.
        let default = default_format(&header);
        let output = match job.output {
            Some(output) => Some(output.open((&header).into(), default, cluster)?),
            None => None,
        };
        let open = |to: Option<Destination<'a>>| to.map(|to| to.open(cluster)).transpose();
        let report = open(job.report)?;
        let series = open(job.series)?;
        let checkpoint = open(job.checkpoint)?;
        let files = JobFiles {
            input: input.file(),
            input_is_checkpoint: header.checkpoint.is_some(),
            output: output.as_ref().and_then(used_destination),
            report: report.as_ref(),
            series: series.as_ref(),
            checkpoint: checkpoint.as_ref(),
            census: None,
        };
        files.check_distinct()?;
        let ends_with_series = output.is_some() && files.all_follow_series();

        // Find the checkpoint that the run goes on from, if there is one.
        let checkpoint = match checkpoint {
            Some(destination) => Some(CheckpointFile::new(destination, job.checkpoint_every)?),
            None => None,
        };
        let earlier = match &checkpoint {
            Some(file) => EarlierRun::find(file, &header, &origin, job.until_settled, cluster)?,
            None => None,
        };
        let (saved, settling) = match &earlier {
            Some(earlier) => {
                let settling = settling(job.until_settled, generations, Some(earlier.header));
                (
                    Some(earlier.header),
                    settling.map_err(|error| earlier.blame(error))?,
                )
            }
            None => {
                let settling = settling(job.until_settled, generations, header.checkpoint)?;
                (header.checkpoint, settling)
            }
        };

        let mut plan = Self {
            settings: settings.clone(),
            input,
            origin,
            earlier,
            job: checkpoint::Job {
                first_generation: header.generation,
                generations,
                format: output
                    .as_ref()
                    .map_or(default.format, |output| output.format),
                settling,
            },
            every: spacing(job.every, header.checkpoint)?,
            output,
            report,
            series: None,
            checkpoint,
            ends_with_series,
        };
        if plan.job.format == Format::Gif {
            plan.check_frames(saved)?;
        } else if job.every.is_some() && series.is_none() {
            refuse!(
                Invalid,
                "--every is for gif or --series, not {}",
                plan.job.format
            );
        }
        plan.plan_series(series, saved)?;
        plan.settings.count_births |= plan.needs_births();
        Ok(plan)
    }

    fn check_frames(&self, saved: Option<Header>) -> Result<()> {
        if self.checkpoint.is_some() {
            refuse!(
                Invalid,
                "a checkpoint cannot hold a gif's frames: leave out --checkpoint"
            );
        }
        // After a search, the frames begin where it began.
        let first = match saved {
            Some(saved) if self.job.settling != Settling::Sought => saved.generation,
            _ => 0,
        };
        let least = (self.job.end() - first).div_ceil(MAX_FRAMES);
        if self.every.get() < least {
            refuse!(
                Limit,
                "a gif may have {MAX_FRAMES} frames after the first: give --every {least} or more"
            );
        }
        Ok(())
    }

    fn plan_series(
        &mut self,
        destination: Option<OpenDestination<'a>>,
        saved: Option<Header>,
    ) -> Result<()> {
        let Some(destination) = destination else {
            let had_series = saved.is_some_and(|saved| saved.every.is_some());
            if had_series && self.checkpoint.is_some() {
                refuse!(
                    Invalid,
                    "the checkpoint's run has a series, which new checkpoints would lose: \
                     give --series again"
                );
            }
            return Ok(());
        };
        let series = SeriesPlan::new(destination, saved)?;
        if let Some(earlier) = &self.earlier {
            earlier.check_series(&series, self.every)?;
        }
        self.series = Some(series);
        Ok(())
    }

    fn needs_births(&self) -> bool {
        let shows_births = self.output.is_some() && self.job.format.shows_births();
        shows_births || self.series.is_some() || self.checkpoint.is_some()
    }
}

/// A resumed run ends in the file that an unbroken one would.
fn default_format(input: &InputHeader) -> DefaultFormat {
    let mut default = DefaultFormat::from(input.default_result());
    if let Some(saved) = input.checkpoint {
        default.format_may_change = saved.format_may_change;
    }
    default
}

/// Standard output may be any file if nothing is written to it.
fn used_destination<'a, 'b>(output: &'a OpenOutput<'b>) -> Option<&'a OpenDestination<'b>> {
    let is_used = output.format != Format::None || output.destination.path().is_some();
    is_used.then_some(&output.destination)
}

/// How far the run is with its search, given the checkpoint that it resumes.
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
        Settling::NotSought if until_settled => refuse!(
            Invalid,
            "--until-settled needs the start of the run, which only a checkpoint made with it holds"
        ),
        Settling::NotSought if generations < generation => refuse!(
            Invalid,
            "the checkpoint is at generation {generation}, past -g {generations}"
        ),
        Settling::Unsettled | Settling::Settled(_) if generations != job.generations => refuse!(
            Invalid,
            "the checkpoint's search has ended, with a cap of {}: \
             to try another, run from the start without it",
            job.generations
        ),
        settling => Ok(settling),
    }
}

/// The generations from one row or frame to the next.
fn spacing(asked: Option<u64>, given: Option<Header>) -> Result<NonZeroU64> {
    let Some(asked) = asked else {
        let saved = given.and_then(|given| given.every);
        return Ok(saved.unwrap_or(NonZeroU64::MIN));
    };
    match NonZeroU64::new(asked) {
        Some(every) => Ok(every),
        None => refuse!(Invalid, "--every must be at least 1"),
    }
}
