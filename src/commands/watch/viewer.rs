//! What the viewer shows.

use parlife_core::picture::{self, BRIGHTEST};
use parlife_core::{Grid, Simulation};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::crossterm::style::Colored;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Text};

use super::camera::Camera;
use super::pace::Speed;
use super::runner::Snapshot;
use crate::progress;

/// A screen that is narrower than this has two lines of keys.
const KEYS_WIDTH: u16 = 112;

/// The pictures' colours, as near as a terminal with 256 has them.
const INDEXED_RAMP: [u8; 12] = [233, 17, 18, 25, 25, 31, 38, 44, 80, 122, 158, 230];
const OFF_GRID: Color = Color::Indexed(236);

/// The state of the display: the camera, and the latest snapshot of the run.
pub(super) struct Viewer {
    pub(super) camera: Camera,
    pub(super) snapshot: Snapshot,
    pub(super) speed: Speed,
    grid: Grid,
    title: String,
    /// The colour of each shade.
    colours: Vec<Color>,
    /// Whether the user has set `NO_COLOR`.
    is_colourless: bool,
}

impl Viewer {
    pub(super) fn new(simulation: &Simulation, screen: Size) -> Self {
        let grid = simulation.grid();
        let mut viewer = Self {
            camera: Camera::new(grid),
            snapshot: Snapshot::default(),
            speed: Speed::FIRST,
            grid,
            title: format!("{} on {grid}", simulation.rule()),
            colours: palette(),
            is_colourless: Colored::ansi_color_disabled(),
        };
        viewer.resize(screen);
        viewer.camera.fit(simulation.bounds());
        viewer
    }

    pub(super) fn resize(&mut self, screen: Size) {
        let [_, cells, _, _] = areas(screen.into());
        self.camera.resize(cells.width, cells.height);
    }

    pub(super) fn show(&mut self, snapshot: Snapshot) {
        if let Some(camera) = snapshot.camera {
            self.camera.catch_up_with(camera);
        }
        self.snapshot = snapshot;
    }

    pub(super) fn draw(&self, frame: &mut Frame<'_>) {
        let [title, cells, status, keys] = areas(frame.area());
        frame.render_widget(self.heading(), title);
        self.draw_cells(cells, frame.buffer_mut());
        frame.render_widget(self.status(), status);
        frame.render_widget(self.keys(keys.height), keys);
    }

    fn heading(&self) -> Line<'_> {
        let place = format!("  {}", self.camera.describe());
        let mut line = Line::from_iter([" ".into(), self.title.as_str().bold(), place.dim()]);
        if self.camera.is_following {
            line.push_span("  following".green());
        }
        line
    }

    fn keys(&self, lines: u16) -> Text<'static> {
        let speed = format!("speed {}", self.speed);
        let run_or_pause = if self.snapshot.is_running {
            "pause"
        } else {
            "run  "
        };
        let keys = [
            ("space", run_or_pause),
            (".", "step"),
            ("r", "restart"),
            ("s", "save"),
            ("q", "quit"),
            ("[ ] { }", &speed),
            ("←↓↑→", "pan"),
            ("+ -", "zoom"),
            ("f", "fit"),
            ("F", "follow"),
        ];
        // Those for the run, and then those for the camera.
        let per_line = if lines > 1 { 6 } else { keys.len() };
        let describe =
            |(key, action): &(&str, &str)| [format!(" {key} ").cyan(), format!("{action} ").dim()];
        keys.chunks(per_line)
            .map(|keys| Line::from_iter(keys.iter().flat_map(describe)))
            .collect()
    }

    fn status(&self) -> Line<'_> {
        if let Some(message) = &self.snapshot.message {
            return Line::from(format!(" {message}").yellow());
        }
        let Snapshot {
            generation,
            population,
            is_running,
            rate,
            ..
        } = self.snapshot;
        let pace = match (is_running, rate) {
            (false, _) => "paused".yellow(),
            (true, None) => "running".green(),
            (true, Some(rate)) => progress::rate(rate, self.grid).green(),
        };
        Line::from_iter([
            " generation ".dim(),
            readable(generation.into()).bold(),
            "  population ".dim(),
            format!("{}  ", readable(population)).bold(),
            pace,
        ])
    }

    /// Each character shows two pixels, one above the other.
    fn draw_cells(&self, area: Rect, buffer: &mut Buffer) {
        for position in area.positions() {
            let x = i32::from(position.x - area.x);
            let y = 2 * i32::from(position.y - area.y);
            let upper = self.pixel(x, y);
            let lower = self.pixel(x, y + 1);
            let look_alike = upper.colour == lower.colour || self.is_colourless;
            // Live cells are the foreground where they can be, so they show without colour too.
            let (symbol, foreground, background) = match (upper.is_lit, lower.is_lit) {
                (true, true) if look_alike => ('█', upper, lower),
                (false, false) if look_alike => (' ', upper, lower),
                (false, true) => ('▄', lower, upper),
                _ => ('▀', upper, lower),
            };
            buffer[position]
                .set_char(symbol)
                .set_fg(foreground.colour)
                .set_bg(background.colour);
        }
    }

    /// The snapshot may be of an earlier view. Looking its cells up through the camera makes
    /// panning and zooming show at once, however long the next snapshot takes.
    fn pixel(&self, x: i32, y: i32) -> Pixel {
        let Some((x, y)) = self.camera.cell_at(x, y) else {
            return Pixel {
                is_lit: false,
                colour: OFF_GRID,
            };
        };
        let shade = self.snapshot.shade(x, y);
        Pixel {
            is_lit: shade > 0,
            colour: self.colours[usize::from(shade)],
        }
    }
}

/// Half of a character.
#[derive(Clone, Copy)]
struct Pixel {
    /// Whether any of its cells is alive.
    is_lit: bool,
    colour: Color,
}

/// The colour of each shade, as near to the pictures' as the terminal has it.
fn palette() -> Vec<Color> {
    let kind = std::env::var("COLORTERM").unwrap_or_default();
    let has_true_colour = kind == "truecolor" || kind == "24bit";
    let colour = |shade: u8| {
        if has_true_colour {
            picture::colour(shade).into()
        } else {
            let step = usize::from(shade) * INDEXED_RAMP.len() / usize::from(BRIGHTEST + 1);
            Color::Indexed(INDEXED_RAMP[step])
        }
    };
    (0..=BRIGHTEST).map(colour).collect()
}

/// A number with a comma before each group of three digits, or its first digits if it is very long.
fn readable(number: u128) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000_000_000_000 => format!("{},{:03}", readable(number / 1000), number % 1000),
        _ => format!("{:.4e}", number as f64),
    }
}

/// The title, the cells, the status and the keys.
fn areas(screen: Rect) -> [Rect; 4] {
    let line = Constraint::Length(1);
    let keys = Constraint::Length(if screen.width < KEYS_WIDTH { 2 } else { 1 });
    Layout::vertical([line, Constraint::Fill(1), line, keys]).areas(screen)
}
