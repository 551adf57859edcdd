//! The verdicts on a whole class, as lines of text and as a table.

use std::fmt;
use std::io::{self, Write};

use parlife_core::Result;

use crate::judging::verdict::Verdict;
use crate::judging::wording::counted;

const COLUMNS: [&str; 7] = [
    "output",
    "verdict",
    "cells",
    "statistics",
    "missing",
    "extra",
    "cause",
];

/// What is kept of the verdict on one output. It is displayed as one line.
#[derive(Clone, Debug)]
pub struct Mark {
    name: String,
    grade: Grade,
    are_cells_right: bool,
    are_statistics_right: bool,
    missing_and_extra: Option<(u64, u64)>,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grade {
    Right,
    Wrong,
    Unreadable,
}

impl Grade {
    fn of(is_right: bool) -> Self {
        if is_right { Self::Right } else { Self::Wrong }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Unreadable => "unreadable",
        }
    }
}

impl Mark {
    /// The mark for what [`Assignment::judge`](crate::Assignment::judge) gave. An error makes the
    /// output unreadable.
    pub fn new(name: &str, judged: &Result<Verdict>) -> Self {
        let name = name.into();
        match judged {
            Ok(verdict) => Self {
                name,
                grade: Grade::of(verdict.is_right()),
                are_cells_right: verdict.are_cells_right(),
                are_statistics_right: verdict.are_statistics_right(),
                missing_and_extra: Some((verdict.missing(), verdict.extra())),
                cause: verdict.cause().into(),
            },
            Err(error) => Self {
                name,
                grade: Grade::Unreadable,
                are_cells_right: false,
                are_statistics_right: false,
                missing_and_extra: None,
                cause: error.cause().into(),
            },
        }
    }

    fn record(&self) -> [String; COLUMNS.len()] {
        let (missing, extra) = self.missing_and_extra.unzip();
        let count = |count: Option<u64>| count.map_or(String::new(), |count| count.to_string());
        [
            as_text(&self.name),
            self.grade.name().into(),
            Grade::of(self.are_cells_right).name().into(),
            Grade::of(self.are_statistics_right).name().into(),
            count(missing),
            count(extra),
            self.cause.clone(),
        ]
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<10}  {}", self.grade.name(), self.name)?;
        if !self.cause.is_empty() {
            write!(f, ": {}", self.cause)?;
        }
        Ok(())
    }
}

/// A file's name, with `./` before it if a spreadsheet would take it for a formula, a number or a
/// date. It is still a path to the same file.
fn as_text(name: &str) -> String {
    let may_be_formula = name.starts_with(|c: char| "=+-@'".contains(c) || c.is_whitespace());
    let may_be_number = !name.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'));
    if may_be_formula || may_be_number && !name.starts_with('/') {
        format!("./{name}")
    } else {
        name.into()
    }
}

/// The marks of a class. It is displayed as their total.
///
/// ```
/// use parlife_check::{Assignment, Mark, Marks, Terms};
/// use parlife_core::{Input, Settings, Source};
///
/// let blinker = Input::text("3 1\n000\n111\n000\n");
/// let mut assignment = Assignment::new(blinker, Terms::default(), &Settings::default())?;
/// let mut marks = Marks::default();
/// for (name, output) in [("first", "010\n010\n010\n"), ("second", "010\n010\n000\n")] {
///     marks.add(Mark::new(name, &assignment.judge(Source::reader(output.as_bytes()))));
/// }
/// assert_eq!(marks.to_string(), "2 outputs: 1 right, 1 wrong");
///
/// let mut csv = Vec::new();
/// marks.write_csv(&mut csv)?;
/// assert!(csv.starts_with(b"output,verdict,cells,statistics,missing,extra,cause\nfirst,right,"));
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Marks(Vec<Mark>);

impl Marks {
    /// Adds a mark after the others.
    pub fn add(&mut self, mark: Mark) {
        self.0.push(mark);
    }

    /// Whether every output is right.
    pub fn are_all_right(&self) -> bool {
        self.count(Grade::Right) == self.0.len()
    }

    /// Writes a heading, and a row for each output.
    pub fn write_csv(&self, mut out: impl Write) -> Result<()> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(COLUMNS).map_err(io::Error::from)?;
        for mark in &self.0 {
            table.write_record(mark.record()).map_err(io::Error::from)?;
        }
        table.flush()?;
        // The library would hide the kind of a failure to write, such as a closed pipe.
        Ok(out.write_all(table.get_ref())?)
    }

    fn count(&self, grade: Grade) -> usize {
        self.0.iter().filter(|mark| mark.grade == grade).count()
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outputs = counted(self.0.len() as u64, "output");
        let (right, wrong) = (self.count(Grade::Right), self.count(Grade::Wrong));
        write!(f, "{outputs}: {right} right, {wrong} wrong")?;
        match self.count(Grade::Unreadable) {
            0 => Ok(()),
            unreadable => write!(f, ", {unreadable} unreadable"),
        }
    }
}
