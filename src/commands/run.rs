//! `parlife run`: read, advance, write and report.

use anyhow::Result;
use parlife_core::checkpoint::Settling;
use parlife_core::cluster::Cluster;
use parlife_core::job::{Action, Observer, Progress};
use parlife_core::{Cycle, ErrorKind, Job, Notice};

use crate::exit::{Exit, SIGNALLED};
use crate::flags::RunFlags;
use crate::messages::say;
use crate::options::destination;
use crate::progress::RunProgress;
use crate::signals::CheckpointSignals;

pub(super) fn run(flags: &RunFlags, cluster: &Cluster) -> Result<()> {
    let mut observer = RunObserver {
        progress: cluster.is_root().then(RunProgress::default),
        // First of all, since SIGUSR1 kills a process that has no handler yet.
        signals: match flags.checkpoint {
            Some(_) => CheckpointSignals::catch()?,
            None => CheckpointSignals::default(),
        },
    };
    let settings = flags.machine.settings(cluster)?;
    let job = Job::new(flags.input.input(cluster)?)
        .generations(flags.generations)
        .until_settled(flags.until_settled)
        .output(flags.output.output())
        .report(flags.report.as_deref().map(destination))
        .series(flags.series.as_deref().map(destination))
        .every(flags.every)
        .checkpoint(flags.checkpoint.as_deref().map(destination))
        .checkpoint_every(flags.checkpoint_every);

    let finished = match job.run_on(cluster, &settings, &mut observer) {
        Err(error) if error.kind() == ErrorKind::Stopped => {
            return exit_after_stop(&observer.signals, cluster);
        }
        outcome => outcome?,
    };
    if cluster.is_root() {
        match finished.settling() {
            Settling::Settled(Cycle { transient, period }) => {
                say(format!(
                    "settled at generation {transient}, with period {period}"
                ));
            }
            Settling::Unsettled => {
                say(format!(
                    "unsettled at generation {}",
                    finished.simulation().generation()
                ));
            }
            Settling::NotSought | Settling::Sought => {}
        }
    }
    Ok(())
}

/// A run stops on a signal to any rank, or else because nobody reads it, which is no error.
fn exit_after_stop(signals: &CheckpointSignals, cluster: &Cluster) -> Result<()> {
    match cluster.all_reduce(signals.stopping_signal(), Option::or) {
        Some(signal) if cluster.is_root() => Err(Exit(SIGNALLED + signal).into()),
        _ => Ok(()),
    }
}

/// Shows a run's progress and its notices, and passes signals on to it.
struct RunObserver {
    /// On rank 0.
    progress: Option<RunProgress>,
    signals: CheckpointSignals,
}

impl RunObserver {
    fn clear_progress(&mut self) {
        if let Some(bar) = &mut self.progress {
            bar.finish();
        }
    }
}

impl Observer for RunObserver {
    fn start(&mut self, progress: &Progress<'_>) {
        self.signals.hold();
        if let Some(bar) = &mut self.progress {
            bar.start(progress);
        }
    }

    fn advance(&mut self, progress: &Progress<'_>) -> Action {
        if let Some(bar) = &mut self.progress {
            bar.advance(progress);
        }
        self.signals.action()
    }

    fn finish(&mut self) {
        self.signals.release();
        self.clear_progress();
    }

    fn notice(&mut self, notice: Notice) {
        self.clear_progress();
        say(notice);
    }
}
