//! One module for each command.

mod census;
mod check;
mod completions;
mod convert;
mod ensemble;
mod identify;
mod run;
mod watch;

use parlife_core::cluster::Cluster;

use crate::flags::Command;

pub(crate) fn execute(command: &Command, cluster: &Cluster) -> anyhow::Result<()> {
    match command {
        Command::Run(flags) => run::run(flags, cluster),
        Command::Convert(flags) => convert::convert(flags, cluster),
        Command::Check(flags) => check::check(flags, cluster),
        Command::Ensemble(flags) => ensemble::ensemble(flags, cluster),
        Command::Identify(flags) => identify::identify(flags, cluster),
        Command::Census(flags) => census::census(flags, cluster),
        Command::Watch(flags) => watch::watch(flags, cluster),
        Command::Completions { shell } => completions::completions(*shell),
    }
}
