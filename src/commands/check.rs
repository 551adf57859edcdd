//! `parlife check`: judge other programs' results.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use parlife_check::{Assignment, Mark, Marks, Terms};
use parlife_core::Format;
use parlife_core::cluster::Cluster;

use crate::exit::{DIFFERENT, Exit};
use crate::flags::CheckFlags;
use crate::messages::printable;
use crate::options::{destination, source, standard_output};
use crate::progress::RunProgress;

pub(super) fn check(flags: &CheckFlags, cluster: &Cluster) -> Result<()> {
    check_files(flags)?;
    let terms = Terms {
        generations: flags.generations,
        format: flags.format,
    };
    let settings = flags.machine.settings(cluster)?;
    let input = flags.input.input(cluster)?;
    // The job comes first, so that a fault in it is reported before another program is waited for.
    let mut assignment =
        Assignment::new_observed(input, terms, &settings, &mut RunProgress::default())?;

    let are_all_right = match (&flags.outputs[..], &flags.csv) {
        ([output], None) => judge_one(&mut assignment, output, flags)?,
        _ => mark_class(&mut assignment, flags)?,
    };
    if are_all_right {
        Ok(())
    } else {
        Err(Exit(DIFFERENT).into())
    }
}

fn judge_one(assignment: &mut Assignment, output: &Path, flags: &CheckFlags) -> Result<bool> {
    let verdict = assignment.judge_observed(source(output), &mut RunProgress::default())?;
    if let Some(picture) = &flags.diff {
        assignment.draw_difference(&verdict, destination(picture))?;
    }
    print(verdict.describe(&name_of(output)))?;
    Ok(verdict.is_right())
}

fn mark_class(assignment: &mut Assignment, flags: &CheckFlags) -> Result<bool> {
    let shows_lines = flags.csv.as_ref().is_none_or(|csv| csv != "-");
    let mut marks = Marks::default();
    // A picture that fails, as on a full disk, does not cost the marks.
    let mut drawn = Ok(());
    for (index, output) in flags.outputs.iter().enumerate() {
        let judged = assignment.judge_observed(source(output), &mut RunProgress::default());
        if let Ok(verdict) = &judged
            && verdict.missing() + verdict.extra() > 0
            && let Some(picture) = picture_of(index, flags)
        {
            drawn = drawn.and(assignment.draw_difference(verdict, destination(&picture)));
        }
        let mark = Mark::new(&name_of(output), &judged);
        if shows_lines {
            print(format_args!("{mark}\n"))?;
        }
        marks.add(mark);
    }
    if shows_lines {
        print(format_args!("{marks}\n"))?;
    }
    if let Some(csv) = &flags.csv {
        destination(csv).write(|out| marks.write_csv(out))?;
    }
    drawn?;
    Ok(marks.are_all_right())
}

/// Refuses files that cannot go together or cannot be written, before any work is done.
fn check_files(flags: &CheckFlags) -> Result<()> {
    let read = || flags.input.path.iter().chain(&flags.outputs);
    ensure!(
        read().filter(|&path| path == "-").count() <= 1,
        "two of INPUT and the OUTPUTs cannot both be standard input"
    );
    if let Some(picture) = &flags.diff {
        ensure!(
            Format::from_path(picture) == Some(Format::Png) && !Format::is_gzip_path(picture),
            "--diff draws a PNG: give a name that ends in .png"
        );
        ensure!(
            flags.format != Some(Format::Summary),
            "--diff draws cells, and --as summary has none"
        );
        ensure!(
            flags.diff != flags.csv,
            "--diff and --csv are the same file"
        );
    }
    let pictures = (0..flags.outputs.len()).filter_map(|index| picture_of(index, flags));
    for path in pictures.chain(flags.csv.clone()) {
        let written = destination(&path);
        if path.exists() {
            read().try_for_each(|path| written.check_spares(&source(path)))?;
        }
        written.check_writable()?;
    }
    Ok(())
}

/// Where an output's picture goes. In a class, `diff.png` becomes `diff-3-NAME.png` for the third.
fn picture_of(index: usize, flags: &CheckFlags) -> Option<PathBuf> {
    let picture = flags.diff.as_ref()?;
    if flags.outputs.len() == 1 {
        return Some(picture.clone());
    }
    let mut name = picture.file_stem()?.to_owned();
    let output = flags.outputs[index].file_stem().unwrap_or_default();
    // A whole name may already be as long as one can be.
    let output: String = output.to_string_lossy().chars().take(40).collect();
    name.push(format!("-{}-{output}.png", index + 1));
    Some(picture.with_file_name(name))
}

fn name_of(output: &Path) -> String {
    printable(&source(output).name().unwrap_or_default())
}

fn print(text: impl Display) -> Result<()> {
    Ok(standard_output().write(|out| Ok(write!(out, "{text}")?))?)
}
