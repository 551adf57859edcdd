//! Speaking up when `MPI_Init` does not return, which is how it fails.
//!
//! It waits for ever for a rank that runs some other program. On most other faults it ends the
//! process, with a message for MPI's own developers and often with no exit handlers.

use std::io::{self, Write};
use std::process::{self, Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::variables::{HOW_TO_RUN_APART, TIMEOUT_VARIABLE};

const TIMEOUT_STATUS: i32 = 2;

/// Calls `start`, and ends the process if that takes longer than `timeout`.
pub(crate) fn watch<T>(timeout: Duration, start: impl FnOnce() -> T) -> T {
    let reporter = print_if_this_process_dies(&format!(
        "parlife: MPI did not start. It needs its own launcher, and as a rule starts only once in \
         a rank. {HOW_TO_RUN_APART}"
    ));
    // Nothing is sent: the sender is dropped when `start` returns or panics.
    let (starting, started) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let is_late = started.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
            if let Ok(mut reporter) = reporter {
                // Either fails only if it has ended already.
                let _ = reporter.kill();
                let _ = reporter.wait();
            }
            if is_late {
                give_up_waiting(timeout);
            }
        });
        let _starting = starting;
        start()
    })
}

/// Only another process can outlive this one. It hears of the death as the end of its input.
fn print_if_this_process_dies(message: &str) -> io::Result<Child> {
    Command::new("sh")
        .args(["-c", r#"read -r line; echo "$0" >&2"#, message])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
}

fn give_up_waiting(timeout: Duration) -> ! {
    let message = format!(
        "parlife: the other ranks have not started MPI in {} s. If they do run parlife, allow more \
         seconds in {TIMEOUT_VARIABLE}. {HOW_TO_RUN_APART}\n",
        timeout.as_secs()
    );
    // There is nowhere left to report a failure of this.
    let _ = io::stderr().write_all(message.as_bytes());
    process::exit(TIMEOUT_STATUS)
}
