//! What the other program wrote.

use std::collections::BTreeMap;

use parlife_core::Result;
use parlife_core::formats::Format;
use parlife_core::formats::answer::{Answer, Entry, Fault, Statistic};

use super::SHOWN;
use super::cell_set::CellSet;

pub(super) struct Submission {
    pub(super) format: Format,
    pub(super) cells: CellSet,
    /// The last value given for each, and its line. Those before it are reports of progress.
    pub(super) statistics: BTreeMap<Statistic, (i128, u64)>,
    pub(super) faults: BTreeMap<Fault, Lines>,
    pub(super) repeats: Lines,
    pub(super) remarks: Lines,
}

/// Lines of one kind: how many there are, and a description of the first few.
#[derive(Default)]
pub(super) struct Lines {
    pub(super) count: u64,
    pub(super) first: Vec<String>,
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
    pub(super) fn read(answer: Answer<'_>, format: Format, max_memory: u64) -> Result<Self> {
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
                if !self.cells.insert(x, y, bits)? {
                    self.repeats
                        .add(line, || format!("cell {x}, {y} is listed already"));
                }
            }
            Entry::Statistic(name, value) => drop(self.statistics.insert(name, (value, line))),
            Entry::Fault(fault, cause) => self.faults.entry(fault).or_default().add(line, || cause),
            Entry::Remark(text) => self.remarks.add(line, || text),
        }
        Ok(())
    }

    /// The value given for a figure, if there is one.
    pub(super) fn states(&self, name: Statistic) -> Option<i128> {
        self.statistics.get(&name).map(|&(value, _)| value)
    }
}
