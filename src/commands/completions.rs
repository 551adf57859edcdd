//! `parlife completions`: a script that teaches a shell the commands and options.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::flags::Flags;
use crate::options::standard_output;

pub(super) fn completions(shell: Shell) -> Result<()> {
    // Not straight to standard output, because `generate` panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Flags::command(), "parlife", &mut script);
    Ok(standard_output().write(|out| Ok(out.write_all(&script)?))?)
}
