//! When a run is saved: on a timer, and on signals.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use anyhow::Result;
use parlife_core::Simulation;
use parlife_core::checkpoint::{CheckpointFile, Job};
use parlife_core::cluster::Cluster;
use serde::{Deserialize, Serialize};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::signals::{ENDING, SAVING, is_ignored};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);

pub(super) struct Checkpoints {
    file: CheckpointFile,
    interval: Duration,
    /// When the last save ended, so that slow saves cannot crowd out the run.
    last_save: Instant,
    signals: Signals,
}

/// What the handlers of signals leave for the run to find.
#[derive(Default)]
pub(super) struct Signals {
    save: Arc<AtomicBool>,
    /// The number of a signal that asks to stop, or 0.
    stop: Arc<AtomicUsize>,
    /// Whether such a signal kills as usual, because there is nothing new to save.
    kills: Arc<AtomicBool>,
}

/// While this lives, the signals that end a process wait for the run to be saved.
pub(super) struct HeldSignals(Arc<AtomicBool>);

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// What all ranks are to do now.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) save: bool,
    /// The signal that asked to stop.
    pub(super) stop: Option<u8>,
}

impl Checkpoints {
    /// Call it early, since SIGUSR1 kills a process that has no handler yet.
    pub(super) fn catch_signals() -> Result<Signals> {
        let signals = Signals {
            kills: Arc::new(true.into()),
            ..Signals::default()
        };
        for signal in SAVING {
            flag::register(signal, signals.save.clone())?;
        }
        for signal in ENDING {
            // A script's background jobs begin with SIGINT ignored, which nobody asked for.
            if signal != SIGINT && is_ignored(signal) {
                continue;
            }
            flag::register_conditional_default(signal, signals.kills.clone())?;
            flag::register_usize(signal, signals.stop.clone(), signal as usize)?;
        }
        Ok(signals)
    }

    pub(super) fn new(file: CheckpointFile, interval: Option<Duration>, signals: Signals) -> Self {
        Self {
            file,
            interval: interval.unwrap_or(DEFAULT_INTERVAL),
            last_save: Instant::now(),
            signals,
        }
    }

    pub(super) fn hold_signals(&self) -> HeldSignals {
        self.signals.kills.store(false, SeqCst);
        HeldSignals(self.signals.kills.clone())
    }

    /// A launcher passes a signal to the ranks one by one, so the first to get it speaks for all. Collective.
    pub(super) fn order(&self, cluster: &Cluster, must_save: bool) -> Order {
        let stop = Some(self.signals.stop.load(SeqCst) as u8).filter(|&signal| signal != 0);
        let is_due = cluster.is_root() && self.last_save.elapsed() >= self.interval;
        let own = Order {
            save: self.signals.save.swap(false, SeqCst) || is_due || must_save || stop.is_some(),
            stop,
        };
        cluster.all_reduce(own, |a, b| Order {
            save: a.save || b.save,
            stop: a.stop.or(b.stop),
        })
    }

    /// Replaces the file, or else leaves it as it was. Collective.
    pub(super) fn save(&mut self, simulation: &Simulation, job: Job) -> Result<()> {
        self.file.save(simulation, job)?;
        self.last_save = Instant::now();
        Ok(())
    }
}
