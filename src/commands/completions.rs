//! `parlife completions`: a script that teaches a shell the commands and options.

use clap::CommandFactory;
use clap_complete::Shell;
use parlife_core::cluster::Cluster;
use parlife_core::files::Destination;

use crate::flags::Flags;

pub(super) fn completions(shell: Shell, cluster: &Cluster) -> anyhow::Result<()> {
    // Not straight to standard output, because `generate` panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut Flags::command(),
        env!("CARGO_BIN_NAME"),
        &mut script,
    );
    let destination = Destination::open(None, cluster)?;
    destination
        .write(|out| Ok(out.write_all(&script)?))?
        .commit()?;
    Ok(())
}
