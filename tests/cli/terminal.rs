//! The viewer and the progress bar, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

use crate::folder::Folder;

/// The command, with a terminal on all three of its streams.
struct Session {
    child: Child,
    keyboard: File,
    terminal: OwnedFd,
    output: Receiver<Vec<u8>>,
    display: vt100::Parser,
    folder: Folder,
}

impl Session {
    fn start(arguments: &str) -> Self {
        // The viewer takes its size from the terminal that the tests run in, if there is one.
        let size = Winsize {
            ws_row: 200,
            ws_col: 500,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        let folder = Folder::new();
        let pty = openpty(&size, None).unwrap();
        let terminal = || pty.slave.try_clone().unwrap();
        let mut command = folder.process(arguments);
        let child = command
            .env("TERM", "xterm")
            .stdin(terminal())
            .stdout(terminal())
            .stderr(terminal())
            .spawn()
            .unwrap();

        let keyboard = File::from(pty.master);
        let (sender, output) = mpsc::channel();
        let mut screen = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let display = vt100::Parser::new(
            size.ws_row.try_into().unwrap(),
            size.ws_col.try_into().unwrap(),
            0,
        );
        Self {
            child,
            keyboard,
            terminal: pty.slave,
            output,
            display,
            folder,
        }
    }

    fn wait_until(&mut self, done: impl Fn(&vt100::Screen) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !done(self.display.screen()) {
            let wait = deadline.checked_duration_since(Instant::now());
            let Some(bytes) = wait.and_then(|wait| self.output.recv_timeout(wait).ok()) else {
                panic!("the screen shows:\n{}", self.display.screen().contents());
            };
            self.display.process(&bytes);
        }
    }

    /// Presses keys, and waits for some text to show.
    fn expect(&mut self, keys: &str, text: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self.wait_until(|screen| screen.contents().contains(text));
    }

    /// Waits for the command to end with the terminal as it found it.
    fn end(mut self) -> ExitStatus {
        self.wait_until(|screen| !screen.alternate_screen() && !screen.hide_cursor());
        let status = self.child.wait().unwrap();
        assert!(
            tcgetattr(&self.terminal)
                .unwrap()
                .local_flags
                .contains(LocalFlags::ICANON | LocalFlags::ECHO)
        );
        status
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_viewer_steps_runs_and_quits() {
    let mut session = Session::start("watch gun.rle --paused -g 30");
    session.expect("", "generation 0  population 36  paused");
    session.expect("", "█");
    session.expect(".", "generation 1  population 39  paused");
    session.expect("]]]]]]]]] ", "generation 30  population 41  paused");
    session.expect("--", "scale 1/4");
    session.expect("f", "at 18, 6  scale 1");
    session.keyboard.write_all(b"q").unwrap();
    assert!(session.end().success());
}

#[test]
fn the_viewer_follows_saves_and_restarts() {
    let mut session = Session::start("watch gun.rle --paused -g 3000");
    session.expect("F", "following");
    session.expect("}}]", "speed 2^15");
    session.expect(" ", "generation 3,000  population 536  paused");
    session.wait_until(|screen| screen.contents().contains("scale 1/"));

    session.folder.write("generation-3000.rle", "older");
    session.expect("s", "saved generation-3000-2.rle");
    assert_eq!(session.folder.read("generation-3000.rle"), "older");
    assert_eq!(
        session.folder.read("generation-3000-2.rle"),
        session.folder.text("run gun.rle -g 3000")
    );

    session.expect("r", "generation 0  population 36  paused");
    session.expect("", "at 18, 4  scale 1");
}

#[test]
fn the_viewer_restores_the_terminal_on_a_signal() {
    let mut session = Session::start("watch gun.rle");
    session.expect("", "generation");
    kill(Pid::from_raw(session.child.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(session.end().signal(), Some(Signal::SIGTERM as i32));
}

#[test]
fn the_viewer_restores_the_terminal_on_an_error() {
    let mut session = Session::start(
        "watch gun.rle --paused --rule B12345678/S012345678 --engine tiles --max-memory 2MB",
    );
    session.expect("", "paused");
    session.expect("]]]]]]]]] ", "parlife: not enough memory");
    assert_eq!(session.end().code(), Some(2));
}

#[test]
fn a_terminal_is_neither_waited_for_nor_sent_binary() {
    for (arguments, cause) in [
        ("run", "no input"),
        ("convert gun.rle --to png", "not for a terminal"),
    ] {
        let mut session = Session::start(arguments);
        session.expect("", cause);
        assert_eq!(session.end().code(), Some(2));
    }
}

#[test]
fn a_long_run_shows_its_progress() {
    Session::start("run gun.rle -g 1e12 -t 1 --engine tiles").expect("", "gen/s");
}

#[test]
fn a_long_ensemble_shows_its_progress() {
    Session::start("ensemble --size 64 --soup 0.5 --seeds 1..1e12 -g 1e6 -t 1 -o rows")
        .expect("", "run/s");
}
