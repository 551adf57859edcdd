//! Checking that all ranks were started for the same job.
//!
//! A launcher also serves to run many separate jobs at once, each with its own seed or folder.
//! Ranks that took those for one job would give a mixture of their results.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use parlife_model::{Error, ErrorKind, Result};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;

/// What one rank was asked to do.
#[derive(Debug, Default)]
pub struct Invocation {
    /// The arguments that all ranks must share, each as a message is to show it.
    pub arguments: BTreeSet<String>,
    /// The file on standard input, if the job depends on it.
    pub standard_input: Option<PathBuf>,
    /// The file on standard output, if it could be the result of a job of this rank's own.
    pub standard_output: Option<PathBuf>,
}

/// An invocation and its place, as they travel to rank 0.
#[derive(Serialize, Deserialize)]
struct Description {
    arguments: BTreeSet<String>,
    host: Option<String>,
    folder: Option<String>,
    standard_input: Option<String>,
    standard_output: Option<String>,
}

impl Cluster {
    /// Refuses ranks whose invocations differ, or that work in different folders of one machine.
    /// Machines need not have a folder in common. Collective.
    pub fn check_same_job(&self, invocation: Invocation) -> Result<()> {
        let show = |path: PathBuf| format!("{path:?}");
        let descriptions = self.gather(Description {
            arguments: invocation.arguments,
            host: sysinfo::System::host_name().ok(),
            folder: env::current_dir().ok().map(show),
            standard_input: invocation.standard_input.map(show),
            standard_output: invocation.standard_output.map(show),
        });
        match self.broadcast(descriptions.as_deref().map(first_difference)) {
            Some(difference) => Err(Error::new(
                ErrorKind::Invalid,
                format!("the ranks share one job, but {difference}"),
            )),
            None => Ok(()),
        }
    }
}

fn first_difference(ranks: &[Description]) -> Option<String> {
    different_arguments(ranks)
        .or_else(|| different_paths(ranks, "works in", |rank| (&rank.host, &rank.folder)))
        .or_else(|| different_paths(ranks, "reads", |rank| ((), &rank.standard_input)))
        .or_else(|| different_paths(ranks, "writes to", |rank| ((), &rank.standard_output)))
}

fn different_arguments(ranks: &[Description]) -> Option<String> {
    let first = &ranks[0].arguments;
    let rank = ranks.iter().position(|rank| rank.arguments != *first)?;
    let other = &ranks[rank].arguments;
    let [only_first, only_other] = [first.difference(other), other.difference(first)]
        .map(|arguments| arguments.cloned().collect::<Vec<_>>().join(" "));
    Some(match (only_first.is_empty(), only_other.is_empty()) {
        (true, _) => format!("rank {rank} was given {only_other}, and rank 0 was not"),
        (_, true) => format!("rank 0 was given {only_first}, and rank {rank} was not"),
        _ => format!("rank 0 was given {only_first}, and rank {rank} {only_other}"),
    })
}

/// Finds two ranks of one group that both have a path, and not the same one.
fn different_paths<'a, Group: Eq + std::hash::Hash>(
    ranks: &'a [Description],
    verb: &str,
    group_and_path: impl Fn(&'a Description) -> (Group, &'a Option<String>),
) -> Option<String> {
    let mut first_of_group = FxHashMap::default();
    ranks.iter().enumerate().find_map(|(rank, description)| {
        let (group, path) = group_and_path(description);
        let path = path.as_ref()?;
        let (first, first_path) = *first_of_group.entry(group).or_insert((rank, path));
        (path != first_path)
            .then(|| format!("rank {first} {verb} {first_path}, and rank {rank} {verb} {path}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(host: &str, folder: &str) -> Description {
        Description {
            arguments: BTreeSet::new(),
            host: Some(host.into()),
            folder: Some(folder.into()),
            standard_input: None,
            standard_output: None,
        }
    }

    #[test]
    fn folders_are_compared_within_each_machine() {
        let mut ranks = vec![at("a", "/work"), at("b", "/home"), at("a", "/work")];
        assert_eq!(first_difference(&ranks), None);
        ranks.push(at("b", "/work"));
        assert_eq!(
            first_difference(&ranks).unwrap(),
            "rank 1 works in /home, and rank 3 works in /work"
        );
    }

    #[test]
    fn every_rank_hears_which_arguments_differ() {
        let outcomes = Cluster::on_threads(3, |cluster| {
            let seed = format!("--seed {}", cluster.rank() / 2);
            cluster.check_same_job(Invocation {
                arguments: ["run".to_owned(), seed].into(),
                ..Invocation::default()
            })
        });
        for outcome in outcomes {
            // A rank may hear of another's failure before it comes to its own.
            let error = outcome.unwrap_err();
            let cause = error.cause();
            assert_eq!(
                cause,
                "the ranks share one job, but rank 0 was given --seed 0, and rank 2 --seed 1"
            );
        }
    }
}
