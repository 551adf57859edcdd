//! What of a command line must be the same on every rank.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, CommandFactory};
use parlife_core::cluster::Invocation;

use crate::flags::{Flags, MachineFlags};

pub(crate) fn describe(matches: &ArgMatches) -> Invocation {
    let (name, matches) = matches.subcommand().expect("a command is required");
    let mut invocation = Invocation {
        arguments: arguments(name, matches),
        ..Invocation::default()
    };
    // Jobs that come through streams have the same arguments, and only the shell sets them apart.
    if reads_a_stream(matches) {
        invocation.standard_input = file_behind("/dev/stdin");
        if path(matches, "output").is_none_or(is_stream) {
            invocation.standard_output = file_behind("/dev/stdout");
        }
    }
    invocation
}

/// The command's name and all that it was given, but for the options about the machine.
fn arguments(name: &str, matches: &ArgMatches) -> BTreeSet<String> {
    let program = Flags::command();
    let command = program.find_subcommand(name).expect("it was parsed");
    let machine = MachineFlags::augment_args(clap::Command::new("machine"));
    let mut arguments = BTreeSet::from([name.to_owned()]);
    for argument in command.get_arguments() {
        let id = argument.get_id().as_str();
        let is_given = matches.value_source(id) == Some(ValueSource::CommandLine);
        let is_about_machine = machine.get_arguments().any(|option| option.get_id() == id);
        if !is_given || is_about_machine {
            continue;
        }
        let mut words = Vec::new();
        if let Some(long) = argument.get_long() {
            words.push(format!("--{long}"));
        }
        if argument.get_action().takes_values() {
            let values = matches.get_raw(id).into_iter().flatten();
            words.extend(values.map(|value| format!("{value:?}")));
        }
        arguments.insert(words.join(" "));
    }
    arguments
}

fn reads_a_stream(matches: &ArgMatches) -> bool {
    let is_given = |id| matches.try_contains_id(id).unwrap_or(false);
    let is_soup = is_given("soup") || is_given("haul");
    !is_soup && path(matches, "path").is_none_or(is_stream)
}

fn path<'a>(matches: &'a ArgMatches, id: &str) -> Option<&'a Path> {
    match matches.try_get_one::<PathBuf>(id) {
        Ok(Some(path)) => Some(path),
        // The option was not given, or the command has none of that name.
        Ok(None) | Err(_) => None,
    }
}

/// A shell's `<(command)` is a name under `/dev/fd`.
fn is_stream(path: &Path) -> bool {
    path == "-" || path.starts_with("/dev/fd") || path == "/dev/stdin" || path == "/dev/stdout"
}

/// The file to which the shell has redirected a stream. Only Linux tells.
fn file_behind(stream: &str) -> Option<PathBuf> {
    fs::canonicalize(stream).ok().filter(|path| path.is_file())
}
