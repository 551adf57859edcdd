//! What the viewer shows.

use indicatif::HumanCount;
use parlife_core::picture::{self, BRIGHTEST};
use parlife_core::{Grid, Simulation};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::crossterm::style::Colored;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;

use super::camera::Camera;
use super::runner::Snapshot;
use crate::progress;

/// In generations a second.
const SPEEDS: [f64; 13] = [
    1.0,
    2.0,
    5.0,
    10.0,
    20.0,
    30.0,
    60.0,
    120.0,
    300.0,
    1e3,
    1e4,
    1e5,
    f64::INFINITY,
];
const FIRST_SPEED: usize = 4;

/// The pictures' colours, as near as a terminal with 256 has them.
const INDEXED_RAMP: [u8; 12] = [233, 17, 18, 25, 25, 31, 38, 44, 80, 122, 158, 230];
const OFF_GRID: Color = Color::Indexed(236);

pub(super) struct Viewer {
    pub(super) camera: Camera,
    pub(super) snapshot: Snapshot,
    /// An index into [`SPEEDS`].
    speed: usize,
    grid: Grid,
    title: String,
    /// The colour of each shade.
    colours: Vec<Color>,
    /// Whether the user has set `NO_COLOR`.
    colourless: bool,
}

impl Viewer {
    pub(super) fn new(simulation: &Simulation, screen: Size) -> Self {
        let grid = simulation.grid();
        let true_colour =
            std::env::var("COLORTERM").is_ok_and(|kind| kind == "truecolor" || kind == "24bit");
        let colour = |shade: u8| match true_colour {
            true => picture::colour(shade).into(),
            false => Color::Indexed(
                INDEXED_RAMP[usize::from(shade) * INDEXED_RAMP.len() / usize::from(BRIGHTEST + 1)],
            ),
        };
        let mut viewer = Self {
            camera: Camera::new(grid),
            snapshot: Snapshot::default(),
            speed: FIRST_SPEED,
            grid,
            title: format!("{} on {grid}", simulation.rule()),
            colours: (0..=BRIGHTEST).map(colour).collect(),
            colourless: Colored::ansi_color_disabled(),
        };
        viewer.resize(screen);
        viewer.camera.fit(simulation.bounds());
        viewer
    }

    pub(super) fn resize(&mut self, screen: Size) {
        let [_, cells, _, _] = layout(screen.into());
        self.camera.resize(cells.width, cells.height);
    }

    pub(super) fn speed(&self) -> f64 {
        SPEEDS[self.speed]
    }

    pub(super) fn change_speed(&mut self, steps: isize) {
        self.speed = self
            .speed
            .saturating_add_signed(steps)
            .min(SPEEDS.len() - 1);
    }

    pub(super) fn draw(&self, frame: &mut Frame<'_>) {
        let [title, cells, status, keys] = layout(frame.area());
        let place = format!("  {}", self.camera.describe());
        frame.render_widget(
            Line::from_iter([" ".into(), self.title.as_str().bold(), place.dim()]),
            title,
        );
        self.draw_cells(cells, frame.buffer_mut());
        frame.render_widget(self.status(), status);
        frame.render_widget(self.keys(), keys);
    }

    fn keys(&self) -> Line<'static> {
        let speed = if self.speed().is_finite() {
            format!("speed {}", self.speed())
        } else {
            "speed max".into()
        };
        let keys = [
            (
                "space",
                if self.snapshot.running {
                    "pause"
                } else {
                    "run  "
                },
            ),
            (".", "step"),
            ("←↓↑→", "pan"),
            ("+ -", "zoom"),
            ("f", "fit"),
            ("q", "quit"),
            ("[ ]", &speed),
        ];
        keys.iter()
            .flat_map(|(key, action)| [format!(" {key} ").cyan(), format!("{action} ").dim()])
            .collect()
    }

    fn status(&self) -> Line<'static> {
        let Snapshot {
            generation,
            population,
            running,
            rate,
            ..
        } = self.snapshot;
        let pace = match (running, rate) {
            (false, _) => "paused".yellow(),
            (true, None) => "running".green(),
            (true, Some(rate)) => progress::rate(rate, self.grid).green(),
        };
        Line::from_iter([
            " generation ".dim(),
            HumanCount(generation).to_string().bold(),
            "  population ".dim(),
            format!("{}  ", HumanCount(population)).bold(),
            pace,
        ])
    }

    /// The snapshot may be of an earlier view. Looking its cells up through the camera makes
    /// panning and zooming show at once, however long the next snapshot takes.
    fn draw_cells(&self, area: Rect, buffer: &mut Buffer) {
        let pixel = |x, y| match self
            .camera
            .cell_at(x, y)
            .map(|(x, y)| self.snapshot.shade(x, y))
        {
            Some(shade) => (shade > 0, self.colours[usize::from(shade)]),
            None => (false, OFF_GRID),
        };
        for position in area.positions() {
            let (x, y) = (
                i32::from(position.x - area.x),
                2 * i32::from(position.y - area.y),
            );
            let ((upper_lit, upper), (lower_lit, lower)) = (pixel(x, y), pixel(x, y + 1));
            // Live cells are the foreground where they can be, so they show without colour too.
            let (symbol, foreground, background) = match (upper_lit, lower_lit) {
                (true, true) if upper == lower || self.colourless => ('█', upper, lower),
                (false, false) if upper == lower || self.colourless => (' ', upper, lower),
                (false, true) => ('▄', lower, upper),
                _ => ('▀', upper, lower),
            };
            buffer[position]
                .set_char(symbol)
                .set_fg(foreground)
                .set_bg(background);
        }
    }
}

/// The title, the cells, the status and the keys.
fn layout(screen: Rect) -> [Rect; 4] {
    let line = Constraint::Length(1);
    Layout::vertical([line, Constraint::Fill(1), line, line]).areas(screen)
}
