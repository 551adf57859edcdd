//! Which signals mean what, for the commands that have work to keep.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::*;

/// The signals that ask a process to end: from the keyboard, `kill`, a terminal that closes, and a
/// limit on processor time.
#[cfg(unix)]
pub(crate) const ENDING: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGXCPU];
#[cfg(not(unix))]
pub(crate) const ENDING: [c_int; 2] = [SIGINT, SIGTERM];

/// The signals by which a user or a batch system asks for a checkpoint.
#[cfg(unix)]
pub(crate) const SAVING: [c_int; 2] = [SIGUSR1, SIGUSR2];
#[cfg(not(unix))]
pub(crate) const SAVING: [c_int; 0] = [];

/// Whether the process was started under `nohup` or the like, which a handler would undo.
#[cfg(unix)]
pub(crate) fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub(crate) fn is_ignored(_: c_int) -> bool {
    false
}

/// Has a line written to standard error if a signal ends the process.
#[cfg(unix)]
pub(crate) fn say_before_ending(line: String) -> io::Result<()> {
    let heeded = ENDING.into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            crate::say(&line);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn say_before_ending(_: String) -> io::Result<()> {
    Ok(())
}
