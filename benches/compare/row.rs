//! What a group is made of.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::probe::Probe;
use crate::runner::Runner;

/// Rows that belong together, and can be chosen by one name.
pub(crate) struct Group {
    pub(crate) name: &'static str,
    /// A command line that must succeed, or else the rows are left out.
    pub(crate) needs: Option<&'static str>,
    pub(crate) rows: fn() -> Vec<Row>,
}

/// One piece of work, and all that parlife is set against on it.
pub(crate) struct Row {
    pub(crate) work: String,
    pub(crate) unit: Unit,
    pub(crate) ours: Probe,
    pub(crate) comparisons: Vec<Comparison>,
    inputs: Vec<Input>,
}

/// What a row is set against.
pub(crate) struct Comparison {
    pub(crate) name: &'static str,
    pub(crate) probe: Probe,
    /// Otherwise it is parlife in another setting, whose figure belongs in a row of its own.
    pub(crate) is_peer: bool,
}

/// A way to make a file that a row reads.
enum Input {
    Text { name: String, text: String },
    Copy { name: String, original: PathBuf },
    Command(String),
}

impl Row {
    pub(crate) fn new(work: impl Into<String>, unit: Unit, ours: Probe) -> Self {
        Self {
            work: work.into(),
            unit,
            ours,
            comparisons: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// Sets the row against another program. There may be several.
    pub(crate) fn against(mut self, name: &'static str, probe: Probe) -> Self {
        self.comparisons.push(Comparison {
            name,
            probe,
            is_peer: true,
        });
        self
    }

    /// Sets the row against parlife in another setting. Only the ratio is shown.
    pub(crate) fn relative_to(mut self, name: &'static str, probe: Probe) -> Self {
        self.comparisons.push(Comparison {
            name,
            probe,
            is_peer: false,
        });
        self
    }

    /// Puts a file into the row's folder.
    pub(crate) fn with_file(mut self, name: &str, text: &str) -> Self {
        self.inputs.push(Input::Text {
            name: name.into(),
            text: text.into(),
        });
        self
    }

    /// Copies a file into the row's folder.
    pub(crate) fn with_copy(mut self, name: &str, original: PathBuf) -> Self {
        let name = name.into();
        self.inputs.push(Input::Copy { name, original });
        self
    }

    /// Runs a command line in the row's folder before anything is timed.
    pub(crate) fn after(mut self, line: impl Into<String>) -> Self {
        self.inputs.push(Input::Command(line.into()));
        self
    }

    /// Makes the files that the row reads, in the current folder.
    pub(crate) fn make_files(&self, runner: &Runner) -> Result<()> {
        for input in &self.inputs {
            match input {
                Input::Text { name, text } => fs::write(name, text)?,
                Input::Copy { name, original } => fs::write(name, fs::read(original)?)?,
                Input::Command(line) => {
                    runner.run(line)?;
                }
            }
        }
        Ok(())
    }
}

/// How a row's figures are shown, and whether a larger one is better.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    name: &'static str,
    /// The figure that is shown as 1.
    size: f64,
    is_rate: bool,
}

pub(crate) const SECONDS: Unit = Unit::cost("s", 1.0);
pub(crate) const MILLISECONDS: Unit = Unit::cost("ms", 1e-3);
pub(crate) const GIGA_UPDATES: Unit = Unit::rate("G/s", 1e9);

impl Unit {
    /// A unit in which more is better.
    pub(crate) const fn rate(name: &'static str, size: f64) -> Self {
        Self {
            name,
            size,
            is_rate: true,
        }
    }

    /// A unit in which less is better.
    pub(crate) const fn cost(name: &'static str, size: f64) -> Self {
        Self {
            name,
            size,
            is_rate: false,
        }
    }

    pub(crate) fn show(self, figure: f64) -> String {
        format!("{} {}", rounded(figure / self.size), self.name)
    }

    /// How many times as good one figure is as another.
    pub(crate) fn advantage(self, one: f64, other: f64) -> f64 {
        if self.is_rate {
            one / other
        } else {
            other / one
        }
    }
}

/// To three significant digits, or to a whole number.
pub(crate) fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

/// The seed of the soups. It differs in each run of the benchmark, so nothing can be tuned to it.
pub(crate) fn seed() -> u64 {
    std::process::id().into()
}

/// The options that make a random torus.
pub(crate) fn soup(width: u64, height: u64) -> String {
    format!("--soup 0.37 --seed {} --size {width}x{height}", seed())
}
