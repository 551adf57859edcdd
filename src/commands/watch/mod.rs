//! `parlife watch`: a run, live in the terminal.
//!
//! Keys, signals and the simulation each have a thread that sends messages to the one that draws.

mod camera;
mod runner;
mod terminal;
mod viewer;

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;

use anyhow::{Result, ensure};
use parlife_core::cluster::Cluster;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Size;
#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use self::runner::{Order, Runner, Snapshot};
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

    let ((outbox, messages), (orders, inbox)) = (mpsc::sync_channel(BACKLOG), mpsc::channel());
    #[cfg(unix)]
    forward_signals(outbox.clone())?;
    let screen = Screen::open()?;
    forward_events(outbox.clone());
    let mut watch = Watch {
        viewer: Viewer::new(&simulation, screen.size()?),
        screen,
        orders,
    };
    watch.order(Order::Speed(watch.viewer.speed()));
    watch.order(Order::Show(watch.viewer.camera.view()));

    // Never joined: quitting does not wait for a slow generation.
    let runner = Runner::new(simulation, !flags.paused, stop);
    thread::spawn(move || {
        if let Err(error) = runner.serve(&inbox, |snapshot| {
            drop(outbox.send(Message::Snapshot(snapshot)))
        }) {
            drop(outbox.send(Message::Failure(error)));
        }
    });

    loop {
        watch.screen.draw(|frame| watch.viewer.draw(frame))?;
        let view = watch.viewer.camera.view();
        for message in [messages.recv()?].into_iter().chain(messages.try_iter()) {
            if watch.handle(message)?.is_break() {
                return Ok(());
            }
        }
        if watch.viewer.camera.view() != view {
            watch.order(Order::Show(watch.viewer.camera.view()));
        }
    }
}

struct Watch {
    screen: Screen,
    viewer: Viewer,
    orders: Sender<Order>,
}

impl Watch {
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
        let (control, camera) = (
            key.modifiers.contains(KeyModifiers::CONTROL),
            &mut self.viewer.camera,
        );
        match (control, key.code) {
            (false, Char('q' | 'Q') | Esc) | (true, Char('c' | 'd')) => {
                return Ok(ControlFlow::Break(()));
            }
            #[cfg(unix)]
            (true, Char('z')) => self.screen.yield_to(SIGTSTP)?,
            (false, Char(' ' | 'p')) => self.order(Order::RunOrPause),
            (false, Char('.' | 'n')) => self.order(Order::Step),
            (false, Char(bracket @ ('[' | ']'))) => {
                self.viewer
                    .change_speed(if bracket == ']' { 1 } else { -1 });
                self.order(Order::Speed(self.viewer.speed()));
            }
            (false, Left | Char('h')) => camera.pan(-1, 0),
            (false, Down | Char('j')) => camera.pan(0, 1),
            (false, Up | Char('k')) => camera.pan(0, -1),
            (false, Right | Char('l')) => camera.pan(1, 0),
            (false, Char('+' | '=')) => camera.zoom_in(),
            (false, Char('-' | '_')) => camera.zoom_out(),
            (false, Char('f')) => camera.fit(self.viewer.snapshot.bounds),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn order(&self, order: Order) {
        // A runner that has stopped has sent its reason.
        let _ = self.orders.send(order);
    }
}

fn forward_events(outbox: SyncSender<Message>) {
    let next =
        || event::read().map_or_else(|error| Message::Failure(error.into()), Message::Terminal);
    thread::spawn(move || while outbox.send(next()).is_ok() {});
}

#[cfg(unix)]
fn forward_signals(outbox: SyncSender<Message>) -> io::Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    thread::spawn(move || {
        signals
            .forever()
            .all(|signal| outbox.send(Message::Signal(signal)).is_ok())
    });
    Ok(())
}
