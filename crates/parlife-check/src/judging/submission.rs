//! What the other program wrote.

use std::collections::BTreeMap;

use parlife_core::formats::answer::{Answer, Entry, Fault, Statistic};
use parlife_core::{Format, Result};

use crate::cells::area::Area;
use crate::cells::set::CellSet;
use crate::runs::outcome::Counts;

/// How many cells or lines of one kind a verdict names.
pub(crate) const SHOWN: usize = 5;

/// All that an output says, and all that is wrong with how it says it.
pub(crate) struct Submission {
    pub(crate) format: Format,
    pub(crate) cells: CellSet,
    /// The size of an output that spells out its dead cells.
    pub(crate) size: Option<(u64, u64)>,
    /// Whether it does not say where its cells are, so that they were put where they should be.
    pub(crate) is_shape: bool,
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

/// Cells of one kind, while they are read.
struct Listed {
    cells: CellSet,
    repeats: Lines,
}

impl Listed {
    fn new(max_memory: u64) -> Self {
        Self {
            cells: CellSet::new(max_memory),
            repeats: Lines::default(),
        }
    }

    fn add(&mut self, line: u64, x: i64, y: i64, bits: u64) -> Result<()> {
        let are_new = self.cells.insert(x, y, bits)?;
        if !are_new {
            self.repeats
                .add(line, || format!("cell {x}, {y} is listed already"));
        }
        Ok(())
    }
}

impl Submission {
    /// `start` is the job's input, which the output may echo.
    pub(crate) fn read(
        answer: Answer<'_>,
        format: Format,
        start: &CellSet,
        max_memory: u64,
    ) -> Result<Self> {
        let mut plain = Listed::new(max_memory);
        let mut in_words = Listed::new(max_memory);
        let mut unechoed = CellSet::new(max_memory);
        let mut size = None;
        let mut statistics = BTreeMap::new();
        let mut faults = BTreeMap::<Fault, Lines>::new();
        let mut remarks = Lines::default();
        let mut first_in_words = None;
        answer.read(format, &mut |line, entry| {
            match entry {
                Entry::Cells { x, y, bits } => plain.add(line, x, y, bits)?,
                Entry::CellInWords { x, y, may_be_count } => {
                    first_in_words.get_or_insert(line);
                    in_words.add(line, x, y, 1)?;
                    if !may_be_count && !start.contains((x, y)) {
                        unechoed.insert(x, y, 1)?;
                    }
                }
                Entry::Size { width, height } => size = Some((width, height)),
                Entry::Statistic(name, value) => {
                    statistics.insert(name, Stated { value, line });
                }
                Entry::Fault(fault, cause) => faults.entry(fault).or_default().add(line, || cause),
                Entry::Remark(text) => remarks.add(line, || text),
            }
            Ok(())
        })?;

        let listed = match first_in_words {
            None => plain,
            Some(_) if plain.cells.population() == 0 => in_words,
            Some(line) => {
                let note = "from here on, cells in words that echo the input";
                if unechoed.population() < in_words.cells.population() {
                    remarks.add(line, || note.into());
                }
                for (x, y) in unechoed.cells() {
                    plain.cells.insert(x, y, 1)?;
                }
                plain
            }
        };
        Ok(Self {
            format,
            cells: listed.cells,
            size,
            is_shape: false,
            statistics,
            faults,
            repeats: listed.repeats,
            remarks,
        })
    }

    /// Moves cells that were cropped to their bounds to where the right ones are.
    pub(crate) fn place_like(&mut self, right: &CellSet) -> Result<()> {
        if let Some((own, right)) = self.cells.bounds().zip(right.bounds())
            && own.corner() == (0, 0)
        {
            self.cells = self.cells.stacked([own], right.corner())?;
            self.is_shape = true;
        }
        Ok(())
    }

    /// Whether it says nothing of the result. A sound grid of dead cells does say that all have died.
    pub(crate) fn is_silent(&self) -> bool {
        let is_sound_grid = self.size.is_some() && self.faults.is_empty();
        let has_counts = self.stated(Statistic::Population).is_some() || self.states_totals();
        self.cells.population() == 0 && !has_counts && !is_sound_grid
    }

    /// Whether it gives the births or the deaths.
    pub(crate) fn states_totals(&self) -> bool {
        self.stated(Statistic::Births)
            .or(self.stated(Statistic::Deaths))
            .is_some()
    }

    /// Whether it could be a printout of an area of this size.
    pub(crate) fn may_show(&self, area: Area) -> bool {
        self.size.is_none_or(|size| size == area.size())
    }

    pub(crate) fn stated(&self, name: Statistic) -> Option<i128> {
        self.statistics.get(&name).map(|stated| stated.value)
    }

    /// Whether these are all the counts that it states. The cycles and the grid are left out,
    /// because programs copy them from the input.
    pub(crate) fn agrees_with(&self, counts: Counts) -> bool {
        let agrees = |name, count| self.stated(name).is_none_or(|stated| stated == count);
        agrees(Statistic::Population, counts.population)
            && agrees(Statistic::Births, counts.births)
            && agrees(Statistic::Deaths, counts.deaths)
    }
}
