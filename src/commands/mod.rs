//! One module for each command.

mod completions;
mod convert;
mod run;
mod watch;

use crate::flags::Command;

pub(crate) fn execute(command: &Command) -> anyhow::Result<()> {
    match command {
        Command::Run(flags) => run::run(flags),
        Command::Convert(flags) => convert::convert(flags),
        Command::Watch(flags) => watch::watch(flags),
        Command::Completions { shell } => completions::completions(*shell),
    }
}
