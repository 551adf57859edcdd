//! `parlife check`: judge another program's result.

use anyhow::{Result, ensure};
use parlife_check::Assignment;
use parlife_core::cluster::Cluster;

use crate::exit::{DIFFERENT, Exit};
use crate::flags::CheckFlags;
use crate::messages::printable;
use crate::options::{source, standard_output};
use crate::progress::RunProgress;

pub(super) fn check(flags: &CheckFlags, cluster: &Cluster) -> Result<()> {
    let is_input_piped = flags.input.path.as_ref().is_some_and(|path| path == "-");
    ensure!(
        !(is_input_piped && flags.output.as_os_str() == "-"),
        "INPUT and OUTPUT cannot both be standard input"
    );
    let settings = flags.machine.settings(cluster)?;
    // The job comes first, so that a fault in it is reported before the other program is waited for.
    let assignment = Assignment::new(flags.input.input(cluster)?, flags.generations, &settings)?;

    let output = source(&flags.output);
    let name = printable(&output.name().unwrap_or_default());
    let verdict = assignment.judge_observed(output, flags.format, &mut RunProgress::default())?;
    standard_output().write(|out| Ok(out.write_all(verdict.describe(&name).as_bytes())?))?;
    if verdict.is_right() {
        Ok(())
    } else {
        Err(Exit(DIFFERENT).into())
    }
}
