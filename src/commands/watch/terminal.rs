//! Taking over the terminal, and giving it back whatever happens.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::panic;

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::{cursor, execute, style, terminal};
use ratatui::{Frame, Terminal};

/// The full screen in raw mode, until it is dropped or a thread panics.
pub(super) struct Screen {
    /// Its own `drop` panics if the terminal has hung up.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
}

impl Screen {
    pub(super) fn open() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let screen = Self {
            terminal: ManuallyDrop::new(Terminal::new(backend)?),
        };
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            leave();
            report_panic(info);
            // Any other thread would go on drawing.
            std::process::exit(crate::exit::FAILURE.into());
        }));
        enter()?;
        Ok(screen)
    }

    pub(super) fn size(&self) -> io::Result<ratatui::layout::Size> {
        self.terminal.size()
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
    }

    /// Lets a signal end or suspend the process, with the terminal as it was found.
    #[cfg(unix)]
    pub(super) fn yield_to(&mut self, signal: i32) -> io::Result<()> {
        leave();
        signal_hook::low_level::emulate_default_handler(signal)?;
        enter()?;
        // The screen is blank again, and this makes the next frame draw all of it.
        let size = self.size()?;
        self.terminal.resize(size.into())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)
}

/// Errors are ignored: they mean that there is no terminal left to restore.
fn leave() {
    let _ = terminal::disable_raw_mode();
    let _ = execute!(
        io::stdout(),
        style::ResetColor,
        terminal::LeaveAlternateScreen,
        cursor::Show
    );
}
