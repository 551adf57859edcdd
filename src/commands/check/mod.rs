//! `parlife check`: judge another program's result.

mod cell_set;
mod job;
mod mistakes;
mod submission;
mod verdict;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use parlife_core::Settings;
use parlife_core::cluster::Cluster;
use parlife_core::files::Destination;
use parlife_core::formats::Format;
use parlife_core::formats::answer::Answer;

use self::cell_set::CellSet;
use self::job::Job;
use self::mistakes::{Diagnosis, Mistake};
use self::submission::Submission;
use self::verdict::Verdict;
use crate::flags::CheckFlags;
use crate::input::{self, Input};
use crate::{Exit, plan, printable};

/// The exit status when the result is not the right one.
const DIFFERENT: u8 = 1;

/// How many cells or lines of one kind a verdict names.
const SHOWN: usize = 5;

/// What is held at once, each in an equal share of the memory: a simulation, and the cells at the
/// start, as submitted, at the right end and at a mistaken one.
const MEMORY_SHARES: u64 = 5;

pub(super) fn check(flags: &CheckFlags, cluster: &Cluster) -> Result<()> {
    let both_piped =
        flags.output == Path::new("-") && flags.input.path.as_ref() == Some(&flags.output);
    ensure!(
        !both_piped,
        "INPUT and OUTPUT cannot both be standard input"
    );
    let settings = plan::settings(&flags.machine, cluster)?;
    let share = settings.max_memory / MEMORY_SHARES;

    let input = Input::open(&flags.input, &settings, cluster)?;
    let facts = input.facts;
    let generations = plan::generations(flags.generations, facts)?;
    let (name, source) = input::open_source(Some(&flags.output))?;
    // The job comes first, so that a fault in it is reported before the other program is waited for.
    let start = CellSet::of(&input.load(cluster, &settings)?, share)?;

    let usual = if matches!(facts.format, Some(Format::Matrix | Format::Rows)) {
        Format::Rows
    } else {
        Format::Listing
    };
    let submission = Answer::open(source, facts.grid)
        .and_then(|mut answer| {
            let format = flags.format.or(answer.detect()?).unwrap_or(usual);
            Submission::read(answer, format, share)
        })
        .with_context(|| name.clone())?;

    let settings = Settings {
        count_births: submission.format.shows_births(),
        max_memory: share,
        ..settings
    };
    let job = Job {
        grid: facts.grid,
        rule: facts.rule,
        generations,
        start,
        dense: facts.dense,
        settings,
    };
    let verdict = judge(&printable(&name), &job, &submission)?;
    Destination::open(None, cluster)?
        .write(|out| Ok(out.write_all(verdict.text.as_bytes())?))?
        .commit()?;
    if verdict.is_right {
        Ok(())
    } else {
        Err(Exit(DIFFERENT).into())
    }
}

fn judge(name: &str, job: &Job, submission: &Submission) -> Result<Verdict> {
    let mut diagnosis = Diagnosis::new(job, submission);
    let mut simulation = job.simulate(job.grid, job.generations.saturating_sub(1))?;
    if job.generations > 0 {
        diagnosis.consider(Mistake::OneGenerationTooFew, &simulation);
        simulation.advance(1)?;
    }
    let right = job.outcome(&simulation)?;
    let mistakes = diagnosis.conclude(&right, simulation);
    Ok(Verdict::new(name, job, submission, &right, &mistakes))
}
