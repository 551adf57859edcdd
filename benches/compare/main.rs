//! Times parlife beside its peers, or beside another build of itself, and prints a Markdown table.
//!
//! The work is in [`groups`], a file each. A group is a list of [`Row`](row::Row)s, and a row has a
//! [`Probe`](probe::Probe) for each of its sides: something that runs a command line and takes a
//! figure from it. [`peers`] has the probes of other programs, and [`tables`] does the measuring.

mod groups;
mod peers;
mod probe;
mod row;
mod runner;
mod tables;

use std::env::set_current_dir;
use std::path::{PathBuf, absolute};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::row::Row;
use crate::runner::Runner;
use crate::tables::{against_baseline, against_peers};

/// Times parlife beside each peer that is on PATH, and checks that their answers agree.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench compare --")]
struct Options {
    /// Runs only the groups of these names, and the rows that have one of these words.
    words: Vec<String>,
    /// Times every row against this parlife binary, in place of the peers.
    #[arg(long, value_name = "BINARY")]
    baseline: Option<PathBuf>,
    /// Times this binary, in place of the one that Cargo has built.
    #[arg(long, value_name = "BINARY")]
    parlife: Option<PathBuf>,
    /// How often each side of a row runs, at least.
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let built = PathBuf::from(env!("CARGO_BIN_EXE_parlife"));
    let runner = runner_for(options.parlife.unwrap_or(built))?;
    let baseline = options.baseline.map(runner_for).transpose()?;
    let rounds = usize::from(options.rounds);

    let rows = chosen_rows(&options.words, &runner);
    ensure!(!rows.is_empty(), "there is no such row to run");
    match baseline {
        Some(_) => println!("{}", against_baseline::HEADER),
        None => println!("{}", against_peers::HEADER),
    }
    for row in rows {
        let line = in_new_folder(|| {
            row.make_files(&runner)?;
            match &baseline {
                Some(baseline) => against_baseline::measure(&row, &runner, baseline, rounds),
                None => against_peers::measure(&row, &runner, rounds),
            }
        });
        println!("{}", line.context(row.work)?);
    }
    Ok(())
}

fn runner_for(binary: PathBuf) -> Result<Runner> {
    ensure!(binary.is_file(), "{} is not a file", binary.display());
    Ok(Runner::new(absolute(binary)?))
}

fn chosen_rows(words: &[String], runner: &Runner) -> Vec<Row> {
    let mut chosen = Vec::new();
    for group in groups::ALL {
        let mut rows = (group.rows)();
        if !words.is_empty() && !words.iter().any(|word| word == group.name) {
            let is_named = |row: &Row| words.iter().any(|word| row.work.contains(word));
            rows.retain(is_named);
        }
        if !rows.is_empty()
            && let Some(command) = group.needs
            && let Err(error) = runner.run(command)
        {
            eprintln!("The `{}` rows are left out. {error}", group.name);
            continue;
        }
        chosen.extend(rows);
    }
    chosen
}

/// Gives a row a working folder of its own, so that rows need not agree on their files' names.
fn in_new_folder<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let folder = tempfile::tempdir()?;
    set_current_dir(&folder)?;
    let outcome = work();
    set_current_dir(std::env::temp_dir())?;
    outcome
}
