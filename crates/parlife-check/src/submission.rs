//! What the other program wrote.

use std::collections::BTreeMap;

use parlife_core::formats::answer::{Answer, Entry, Fault, Statistic};
use parlife_core::{Format, Result};

use crate::cell_set::CellSet;

/// How many cells or lines of one kind a verdict names.
pub(crate) const SHOWN: usize = 5;

/// All that an output says, and all that is wrong with how it says it.
pub(crate) struct Submission {
    pub(crate) format: Format,
    pub(crate) cells: CellSet,
    /// The last value given for each. Those before it are reports of progress.
    pub(crate) statistics: BTreeMap<Statistic, Stated>,
    pub(crate) faults: BTreeMap<Fault, Lines>,
    /// The lines that list a cell again.
    pub(crate) repeats: Lines,
    /// The lines that were passed over.
    pub(crate) remarks: Lines,
}

/// A figure, and where the output gives it.
#[derive(Clone, Copy)]
pub(crate) struct Stated {
    pub(crate) value: i128,
    pub(crate) line: u64,
}

/// Lines of one kind: how many there are, and a description of the first few.
#[derive(Default)]
pub(crate) struct Lines {
    pub(crate) count: u64,
    pub(crate) first: Vec<String>,
}

impl Lines {
    fn add(&mut self, line: u64, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(format!("line {line}: {}", describe()));
        }
    }
}

impl Submission {
    pub(crate) fn read(answer: Answer<'_>, format: Format, max_memory: u64) -> Result<Self> {
        let mut submission = Self {
            format,
            cells: CellSet::new(max_memory),
            statistics: BTreeMap::new(),
            faults: BTreeMap::new(),
            repeats: Lines::default(),
            remarks: Lines::default(),
        };
        answer.read(format, &mut |line, entry| submission.add(line, entry))?;
        Ok(submission)
    }

    fn add(&mut self, line: u64, entry: Entry) -> Result<()> {
        match entry {
            Entry::Cells { x, y, bits } => {
                let are_new = self.cells.insert(x, y, bits)?;
                if !are_new {
                    self.repeats
                        .add(line, || format!("cell {x}, {y} is listed already"));
                }
            }
            Entry::Statistic(name, value) => {
                self.statistics.insert(name, Stated { value, line });
            }
            Entry::Fault(fault, cause) => self.faults.entry(fault).or_default().add(line, || cause),
            Entry::Remark(text) => self.remarks.add(line, || text),
        }
        Ok(())
    }

    /// Whether it says nothing of the result. Sound rows of dead cells do say that all have died.
    pub(crate) fn is_silent(&self) -> bool {
        let has_sound_rows = self.format == Format::Rows && self.faults.is_empty();
        self.cells.population() == 0 && self.statistics.is_empty() && !has_sound_rows
    }
}
