//! Commands that run while a test watches their files and sends them signals.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;

use crate::folder::Folder;

/// A soup that never settles.
pub(crate) const CHAOTIC_SOUP: &str = "--soup 0.5 --size 200 --rule B34/S34";

/// A run that is killed when the test ends, however it does.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    pub(crate) fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(
            folder
                .process(arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        )
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        // Tests that are themselves run under `nohup` would pass on its deafness to SIGHUP.
        // SAFETY: `signal` may be called between `fork` and `exec`, and this installs no handler.
        unsafe {
            command.pre_exec(|| {
                signal(Signal::SIGHUP, SigHandler::SigDfl)?;
                Ok(())
            })
        };
        Self(command.spawn().unwrap())
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline);
        sleep(Duration::from_micros(200));
    }
}

pub(crate) fn length(folder: &Folder, name: &str) -> u64 {
    fs::metadata(folder.path(name)).map_or(0, |file| file.len())
}

pub(crate) fn generation(folder: &Folder, checkpoint: &str) -> u64 {
    let rle = folder.text(&format!("convert {checkpoint}"));
    let stated = rle
        .split_once("Gen=")
        .map(|(_, rest)| rest.split_whitespace().next().unwrap());
    stated.map_or(0, |generation| generation.parse().unwrap())
}
