//! `parlife watch`: a run, live in the terminal.
//!
//! Keys, signals and the simulation each have a thread that sends messages to the one that draws.

mod camera;
mod keeping;
mod pace;
mod runner;
mod terminal;
mod viewer;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::{iter, thread};

use anyhow::{Result, ensure};
use parlife_core::cluster::Cluster;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Size;
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use self::runner::{Control, Runner, Snapshot};
use self::terminal::Screen;
use self::viewer::Viewer;
use crate::flags::WatchFlags;

/// The most messages that wait for a slow terminal.
const BACKLOG: usize = 64;

enum Message {
    Terminal(Event),
    #[cfg(unix)]
    Signal(i32),
    Snapshot(Box<Snapshot>),
    Failure(anyhow::Error),
}

pub(super) fn watch(flags: &WatchFlags, cluster: &Cluster) -> Result<()> {
    ensure!(
        parlife_mpi::Launcher::detect().is_none(),
        "watch runs as one process: start it without an MPI launcher, or set PARLIFE_MPI_LIBRARY=none"
    );
    ensure!(
        io::stdout().is_terminal(),
        "watch needs a terminal on standard output"
    );
    let settings = flags.machine.settings(cluster)?;
    let input = flags.input.input(cluster)?.open(cluster, &settings)?;
    let stop = flags.generations.or(input.header().cycles);
    let simulation = input.load_cells(&settings)?;

    let (outbox, messages) = mpsc::sync_channel(BACKLOG);
    let (controls, inbox) = mpsc::channel();
    #[cfg(unix)]
    forward_signals(outbox.clone())?;
    let screen = Screen::open()?;
    forward_events(outbox.clone());
    let mut watch = Watch {
        viewer: Viewer::new(&simulation, screen.size()?),
        screen,
        controls,
    };
    watch.send_camera();

    let is_running = !flags.paused;
    // Never joined: quitting does not wait for a slow generation.
    thread::spawn(move || {
        // A message is lost only when the viewer has quit.
        let send = |message| {
            let _ = outbox.send(message);
        };
        let runner = Runner::new(simulation, settings, is_running, stop);
        if let Err(error) =
            runner.serve(&inbox, |snapshot| send(Message::Snapshot(snapshot.into())))
        {
            send(Message::Failure(error.into()));
        }
    });
    watch.run(&messages)
}

/// The thread that draws.
struct Watch {
    screen: Screen,
    viewer: Viewer,
    controls: Sender<Control>,
}

impl Watch {
    /// Draws after each batch of messages, until a key quits.
    fn run(&mut self, messages: &Receiver<Message>) -> Result<()> {
        loop {
            self.screen.draw(|frame| self.viewer.draw(frame))?;
            let first = messages.recv()?;
            for message in iter::once(first).chain(messages.try_iter()) {
                if self.handle(message)?.is_break() {
                    return Ok(());
                }
            }
        }
    }

    fn handle(&mut self, message: Message) -> Result<ControlFlow<()>> {
        match message {
            Message::Terminal(Event::Key(key)) if !key.is_release() => return self.press(key),
            Message::Terminal(Event::Resize(width, height)) => {
                self.viewer.resize(Size { width, height });
                self.send_camera();
            }
            Message::Terminal(_) => {}
            #[cfg(unix)]
            Message::Signal(signal) => self.screen.yield_to(signal)?,
            Message::Snapshot(snapshot) => self.viewer.show(*snapshot),
            Message::Failure(error) => return Err(error),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn press(&mut self, key: KeyEvent) -> Result<ControlFlow<()>> {
        use KeyCode::{Char, Down, Esc, Left, Right, Up};

        if key.modifiers.contains(KeyModifiers::CONTROL) {
            match key.code {
                Char('c' | 'd') => return Ok(ControlFlow::Break(())),
                #[cfg(unix)]
                Char('z') => self.screen.yield_to(SIGTSTP)?,
                _ => {}
            }
            return Ok(ControlFlow::Continue(()));
        }
        let camera_before = self.viewer.camera;
        let camera = &mut self.viewer.camera;
        match key.code {
            Char('q' | 'Q') | Esc => return Ok(ControlFlow::Break(())),
            Char(' ' | 'p') => self.send(Control::RunOrPause),
            Char('.' | 'n') => self.send(Control::Step),
            Char('[') => self.double_speed(-1),
            Char(']') => self.double_speed(1),
            Char('{') => self.double_speed(-5),
            Char('}') => self.double_speed(5),
            Char('r') => self.send(Control::Restart),
            Char('s') => self.send(Control::Save),
            Left | Char('h') => camera.pan(-1, 0),
            Down | Char('j') => camera.pan(0, 1),
            Up | Char('k') => camera.pan(0, -1),
            Right | Char('l') => camera.pan(1, 0),
            Char('+' | '=') => camera.zoom_in(),
            Char('-' | '_') => camera.zoom_out(),
            Char('f') => camera.fit(self.viewer.snapshot.bounds),
            Char('F') => camera.is_following = !camera.is_following,
            _ => {}
        }
        if self.viewer.camera != camera_before {
            self.send_camera();
        }
        Ok(ControlFlow::Continue(()))
    }

    fn double_speed(&mut self, times: i8) {
        self.viewer.speed = self.viewer.speed.doubled(times);
        self.send(Control::Speed(self.viewer.speed));
    }

    fn send_camera(&self) {
        self.send(Control::Show(self.viewer.camera));
    }

    fn send(&self, control: Control) {
        // A runner that has stopped has sent its reason.
        let _ = self.controls.send(control);
    }
}

fn forward_events(outbox: SyncSender<Message>) {
    thread::spawn(move || {
        loop {
            let message = match event::read() {
                Ok(event) => Message::Terminal(event),
                Err(error) => Message::Failure(error.into()),
            };
            if outbox.send(message).is_err() {
                break;
            }
        }
    });
}

#[cfg(unix)]
fn forward_signals(outbox: SyncSender<Message>) -> io::Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    thread::spawn(move || {
        for signal in signals.forever() {
            if outbox.send(Message::Signal(signal)).is_err() {
                break;
            }
        }
    });
    Ok(())
}
