//! Progress bars.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use parlife_core::Grid;
use parlife_core::job::{Action, Observer, Progress};

/// Work that is shorter than this shows no bar, which would only flash.
const DELAY: Duration = Duration::from_millis(500);

/// Shows a bar for each run that it observes.
#[derive(Default)]
pub(crate) struct RunProgress(Option<Bar>);

impl Observer for RunProgress {
    fn start(&mut self, progress: &Progress<'_>) {
        self.0 = Some(Bar::of_generations(
            progress.end,
            progress.simulation.grid(),
        ));
    }

    fn advance(&mut self, progress: &Progress<'_>) -> Action {
        if let Some(bar) = &mut self.0 {
            bar.set(progress.simulation.generation());
        }
        Action::Continue
    }

    fn finish(&mut self) {
        self.0 = None;
    }
}

/// Shows how far some work is, if standard error is a terminal. Dropping it clears the bar.
pub(crate) struct Bar {
    total: u64,
    unit: Unit,
    /// When the bar is to appear, if it ever is.
    due: Option<Instant>,
    shown: Option<ProgressBar>,
}

/// What a bar counts.
#[derive(Clone, Copy)]
enum Unit {
    Generations(Grid),
    Runs,
    Soups,
}

impl Bar {
    pub(crate) fn of_runs(runs: u64) -> Self {
        Self::new(runs, Unit::Runs)
    }

    pub(crate) fn of_soups(soups: u64) -> Self {
        Self::new(soups, Unit::Soups)
    }

    pub(crate) fn of_generations(generations: u64, grid: Grid) -> Self {
        Self::new(generations, Unit::Generations(grid))
    }

    /// Hides it unless it is wanted.
    pub(crate) fn only_if(self, is_wanted: bool) -> Self {
        let due = self.due.filter(|_| is_wanted);
        Self { due, ..self }
    }

    /// What the library calls with the work done so far. The bar is cleared when that returns.
    pub(crate) fn into_callback(mut self) -> impl FnMut(u64) -> parlife_core::Result<()> {
        move |done| {
            self.set(done);
            Ok(())
        }
    }

    fn new(total: u64, unit: Unit) -> Self {
        Self {
            total,
            unit,
            due: io::stderr().is_terminal().then(|| Instant::now() + DELAY),
            shown: None,
        }
    }

    pub(crate) fn set(&mut self, done: u64) {
        if let Some(bar) = &self.shown {
            bar.set_position(done);
        } else if done < self.total && self.due.is_some_and(|due| due <= Instant::now()) {
            let bar = ProgressBar::new(self.total)
                .with_style(style(self.unit))
                .with_position(done)
                .with_finish(ProgressFinish::AndClear);
            // The work before the bar would otherwise count as having taken no time.
            bar.reset_eta();
            self.shown = Some(bar);
        }
    }
}

fn style(unit: Unit) -> ProgressStyle {
    let rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = out.write_str(&match unit {
            Unit::Generations(grid) => rate(state.per_sec(), grid),
            Unit::Runs => format!("{}run/s", with_prefix(state.per_sec())),
            Unit::Soups => format!("{}soup/s", with_prefix(state.per_sec())),
        });
    };
    ProgressStyle::with_template(
        "{wide_bar:.cyan/black.bright} {human_pos}/{human_len}  {rate}  {eta} left",
    )
    .expect("the template is valid")
    .with_key("rate", rate)
    .progress_chars("━╸─")
}

/// Generations a second and, on a bounded grid, the cell updates that they amount to.
pub(crate) fn rate(generations_per_second: f64, grid: Grid) -> String {
    let generations = format!("{}gen/s", with_prefix(generations_per_second));
    match grid.size() {
        Some(_) => format!(
            "{generations}, {}cell/s",
            with_prefix(generations_per_second * grid.area().cells() as f64)
        ),
        None => generations,
    }
}

/// Three digits, a space and an SI prefix.
fn with_prefix(value: f64) -> String {
    let mut scaled = value;
    for prefix in ["", "k", "M", "G", "T", "P", "E"] {
        if scaled < 999.5 {
            let decimals = match scaled {
                ..9.995 => 2,
                ..99.95 => 1,
                _ => 0,
            };
            return format!("{scaled:.decimals$} {prefix}");
        }
        scaled /= 1000.0;
    }
    format!("{value:.2e} ")
}

#[cfg(test)]
mod tests {
    use parlife_core::Edges;

    use super::*;

    #[test]
    fn rates_have_three_digits() {
        assert_eq!(rate(999.6, Grid::PLANE), "1.00 kgen/s");
        assert_eq!(
            rate(12.34, Grid::new(100_000, 100_000, Edges::Wrap).unwrap()),
            "12.3 gen/s, 123 Gcell/s"
        );
        assert_eq!(with_prefix(1e30), "1.00e30 ");
    }
}
