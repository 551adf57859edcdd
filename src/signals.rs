//! Which signals mean what, for the commands that have work to keep.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parlife_core::job::Action;
use signal_hook::consts::*;
use signal_hook::flag;

/// The signals that ask a process to end: from the keyboard, `kill`, a terminal that closes, and a
/// limit on processor time.
#[cfg(unix)]
const ENDING: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGXCPU];
#[cfg(not(unix))]
const ENDING: [c_int; 2] = [SIGINT, SIGTERM];

/// The signals by which a user or a batch system asks for a checkpoint.
#[cfg(unix)]
const SAVING: [c_int; 2] = [SIGUSR1, SIGUSR2];
#[cfg(not(unix))]
const SAVING: [c_int; 0] = [];

/// What the handlers of signals leave for a run with checkpoints to find. The default catches none.
#[derive(Default)]
pub(crate) struct CheckpointSignals {
    /// Whether a signal has asked for a checkpoint.
    save: Arc<AtomicBool>,
    /// The number of a signal that has asked to stop, or 0.
    stop: Arc<AtomicUsize>,
    /// Whether such a signal kills as usual, because there is nothing new to save.
    kills: Arc<AtomicBool>,
}

impl CheckpointSignals {
    pub(crate) fn catch() -> io::Result<Self> {
        let signals = Self::default();
        signals.release();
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

    /// From now on, the signals that end a process wait for the run to be saved.
    pub(crate) fn hold(&self) {
        self.kills.store(false, SeqCst);
    }

    /// From now on, they end it at once.
    pub(crate) fn release(&self) {
        self.kills.store(true, SeqCst);
    }

    /// What the signals since the last call ask for.
    pub(crate) fn action(&self) -> Action {
        if self.stopping_signal().is_some() {
            Action::Stop
        } else if self.save.swap(false, SeqCst) {
            Action::Save
        } else {
            Action::Continue
        }
    }

    /// The signal that has asked to stop, if one has.
    pub(crate) fn stopping_signal(&self) -> Option<u8> {
        match self.stop.load(SeqCst) {
            0 => None,
            signal => Some(signal as u8),
        }
    }
}

/// Whether the process was started under `nohup` or the like, which a handler would undo.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}

/// Has a message written to standard error if a signal ends the process.
#[cfg(unix)]
pub(crate) fn say_before_ending(message: String) -> io::Result<()> {
    let heeded = ENDING.into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            crate::messages::say(&message);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn say_before_ending(_: String) -> io::Result<()> {
    Ok(())
}
