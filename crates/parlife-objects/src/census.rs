//! Counts of objects.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::names::name;

/// In place of an apgcode, for what had not stabilised by the cap.
pub const UNSTABILISED: &str = "zz_UNSTABILISED";

/// In place of an apgcode, for what repeats only because it wraps around or leans on a dead border.
pub const NEEDS_EDGES: &str = "zz_NEEDS_EDGES";

/// How many there are of each object. It displays as CSV.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Census {
    /// By apgcode.
    tallies: BTreeMap<String, Tally>,
    /// The number of soups, if this is a haul's.
    soups: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    pub(crate) first_seed: Option<u64>,
}

/// One kind of object in a [`Census`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CensusRow<'a> {
    /// Its apgcode, or [`UNSTABILISED`] or [`NEEDS_EDGES`].
    pub apgcode: &'a str,
    /// Its usual name, if it is a common one.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// In a haul, the first soup that has one.
    pub first_seed: Option<u64>,
}

impl Census {
    pub(crate) fn new(soups: Option<u64>) -> Self {
        Self {
            tallies: BTreeMap::new(),
            soups,
        }
    }

    /// The objects, with the commonest first. Equal counts are in the order of their apgcodes.
    pub fn rows(&self) -> Vec<CensusRow<'_>> {
        let mut rows = Vec::new();
        for (apgcode, tally) in &self.tallies {
            rows.push(CensusRow {
                apgcode,
                name: match apgcode.as_str() {
                    UNSTABILISED => Some("not stabilised"),
                    NEEDS_EDGES => Some("needs the grid's edges"),
                    _ => name(apgcode),
                },
                count: tally.count,
                first_seed: tally.first_seed,
            });
        }
        rows.sort_by_key(|row| Reverse(row.count));
        rows
    }

    /// How many there are of one object.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.tallies.get(apgcode).map_or(0, |tally| tally.count)
    }

    /// The number of objects, without what had not stabilised.
    pub fn objects(&self) -> u64 {
        let all: u64 = self.tallies.values().map(|tally| tally.count).sum();
        all - self.count(UNSTABILISED)
    }

    /// Whether everything had stabilised by the cap.
    pub fn is_stable(&self) -> bool {
        self.count(UNSTABILISED) == 0
    }

    /// The number of soups, if this is a haul's.
    pub fn soups(&self) -> Option<u64> {
        self.soups
    }

    /// Adds the counts of another census.
    pub fn merge(&mut self, other: &Self) {
        for (apgcode, &tally) in &other.tallies {
            self.add_tally(apgcode, tally);
        }
        self.soups = self
            .soups
            .into_iter()
            .chain(other.soups)
            .reduce(u64::saturating_add);
    }

    /// Counts so many more of an object.
    pub fn add(&mut self, apgcode: &str, count: u64) {
        let first_seed = None;
        self.add_tally(apgcode, Tally { count, first_seed });
    }

    pub(crate) fn add_tally(&mut self, apgcode: &str, more: Tally) {
        if let Some(tally) = self.tallies.get_mut(apgcode) {
            tally.count += more.count;
            tally.first_seed = tally.first_seed.into_iter().chain(more.first_seed).min();
        } else if more.count > 0 {
            self.tallies.insert(apgcode.into(), more);
        }
    }
}

/// The columns are `apgcode,name,count`, and for a haul `first_seed`.
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_column = self.soups.map_or("", |_| ",first_seed");
        writeln!(f, "apgcode,name,count{last_column}")?;
        for row in self.rows() {
            write!(
                f,
                "{},{},{}",
                row.apgcode,
                row.name.unwrap_or(""),
                row.count
            )?;
            if let Some(seed) = row.first_seed {
                write!(f, ",{seed}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
