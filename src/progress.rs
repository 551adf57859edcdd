//! The progress bar of a run.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use parlife_core::Grid;

/// A run shorter than this shows no bar, which would only flash.
const DELAY: Duration = Duration::from_millis(500);

/// Shows how far a run is, if standard error is a terminal. Dropping it clears the bar.
pub(crate) struct Progress {
    total: u64,
    unit: Unit,
    /// When the bar is due, until it appears.
    due: Option<Instant>,
    bar: Option<ProgressBar>,
}

/// What a bar counts.
#[derive(Clone, Copy)]
enum Unit {
    Generations(Grid),
    Runs,
}

impl Progress {
    pub(crate) fn new(generations: u64, grid: Grid) -> Self {
        Self::of(generations, Unit::Generations(grid))
    }

    pub(crate) fn of_runs(runs: u64) -> Self {
        Self::of(runs, Unit::Runs)
    }

    fn of(total: u64, unit: Unit) -> Self {
        Self {
            total,
            unit,
            due: io::stderr().is_terminal().then(|| Instant::now() + DELAY),
            bar: None,
        }
    }

    pub(crate) fn set(&mut self, done: u64) {
        if done < self.total && self.due.take_if(|due| *due <= Instant::now()).is_some() {
            let bar = ProgressBar::new(self.total)
                .with_style(style(self.unit))
                .with_position(done);
            // The generations before the bar would otherwise count as having taken no time.
            bar.reset_eta();
            self.bar = Some(bar.with_finish(ProgressFinish::AndClear));
        } else if let Some(bar) = &self.bar {
            bar.set_position(done);
        }
    }
}

fn style(unit: Unit) -> ProgressStyle {
    let rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = out.write_str(&match unit {
            Unit::Generations(grid) => rate(state.per_sec(), grid),
            Unit::Runs => format!("{}run/s", with_prefix(state.per_sec())),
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
            let decimals = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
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
