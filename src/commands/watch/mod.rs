//! `parlife watch`: a run, live in the terminal.
//!
//! Keys, signals and the simulation each have a thread that sends messages to the one that draws.

mod camera;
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
    Snapshot(Snapshot),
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
    watch.send_speed();
    watch.send_view();

    let runner = Runner::new(simulation, !flags.paused, stop);
    // Never joined: quitting does not wait for a slow generation.
    thread::spawn(move || {
        // A message is lost only when the viewer has quit.
        let send = |message| {
            let _ = outbox.send(message);
        };
        if let Err(error) = runner.serve(&inbox, |snapshot| send(Message::Snapshot(snapshot))) {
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
            let view = self.viewer.camera.view();
            let first = messages.recv()?;
            for message in iter::once(first).chain(messages.try_iter()) {
                if self.handle(message)?.is_break() {
                    return Ok(());
                }
            }
            if self.viewer.camera.view() != view {
                self.send_view();
            }
        }
    }

    fn handle(&mut self, message: Message) -> Result<ControlFlow<()>> {
        match message {
            Message::Terminal(Event::Key(key)) if !key.is_release() => return self.press(key),
            Message::Terminal(Event::Resize(width, height)) => {
                self.viewer.resize(Size { width, height })
            }
            Message::Terminal(_) => {}
            #[cfg(unix)]
            Message::Signal(signal) => self.screen.yield_to(signal)?,
            Message::Snapshot(snapshot) => self.viewer.snapshot = snapshot,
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
        let camera = &mut self.viewer.camera;
        match key.code {
            Char('q' | 'Q') | Esc => return Ok(ControlFlow::Break(())),
            Char(' ' | 'p') => self.send(Control::RunOrPause),
            Char('.' | 'n') => self.send(Control::Step),
            Char('[') => {
                self.viewer.slow_down();
                self.send_speed();
            }
            Char(']') => {
                self.viewer.speed_up();
                self.send_speed();
            }
            Left | Char('h') => camera.pan(-1, 0),
            Down | Char('j') => camera.pan(0, 1),
            Up | Char('k') => camera.pan(0, -1),
            Right | Char('l') => camera.pan(1, 0),
            Char('+' | '=') => camera.zoom_in(),
            Char('-' | '_') => camera.zoom_out(),
            Char('f') => camera.fit(self.viewer.snapshot.bounds),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn send_speed(&self) {
        self.send(Control::Speed(self.viewer.speed()));
    }

    fn send_view(&self) {
        self.send(Control::Show(self.viewer.camera.view()));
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
