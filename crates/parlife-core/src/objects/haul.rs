//! The census of many small soups.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use parlife_cluster::{Cancellation, Cluster};
use parlife_model::{Grid, Result, Rule, Settings, machine, refuse};
use parlife_objects::{Census, check_apgcodes};

use super::cells::default_cap;
use super::scout::classifier_with_scout;
use crate::files::Destination;

/// The soups of one task, which takes a few milliseconds.
const BATCH: u64 = 128;

/// Many soups of 16 × 16 cells on the plane, seeded as apgsearch seeds them.
/// [`Input::haul_soup`](crate::Input::haul_soup) gives any one of them as a pattern.
///
/// ```
/// use parlife_core::Settings;
/// use parlife_core::cluster::Cluster;
/// use parlife_core::objects::Haul;
///
/// let census = Haul::new("my root", 0..=999).run(&Cluster::solo(), &Settings::default(), |_| Ok(()))?;
/// assert_eq!((census.soups(), census.rows()[0].name), (Some(1000), Some("block")));
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Haul {
    root: String,
    seeds: RangeInclusive<u64>,
    rule: Rule,
    cap: u64,
}

impl Haul {
    /// The soups of a root, which may be any text, under Life.
    pub fn new(root: impl Into<String>, seeds: RangeInclusive<u64>) -> Self {
        Self {
            root: root.into(),
            seeds,
            rule: Rule::LIFE,
            cap: default_cap(Grid::PLANE),
        }
    }

    /// The rule, which must be isotropic. `None` changes nothing.
    pub fn rule(mut self, rule: impl Into<Option<Rule>>) -> Self {
        self.rule = rule.into().unwrap_or(self.rule);
        self
    }

    /// The generations that each soup gets. One that has not stabilised by then counts as one
    /// [`UNSTABILISED`](super::UNSTABILISED), and nothing else. `None` changes nothing.
    pub fn cap(mut self, cap: impl Into<Option<u64>>) -> Self {
        self.cap = cap.into().unwrap_or(self.cap);
        self
    }

    /// The number of soups, or why there can be none.
    pub fn soups(&self) -> Result<u64> {
        match self.seeds.end().checked_sub(*self.seeds.start()) {
            None => refuse!(Invalid, "the first seed is above the last"),
            Some(span) if span < i64::MAX as u64 => Ok(span + 1),
            Some(_) => refuse!(Limit, "the number of soups is above the limit of 2^63 - 1"),
        }
    }

    /// Counts the objects on all threads of all ranks, and gives rank 0 the census. Collective.
    ///
    /// On rank 0, `progress` gets the number of soups so far, many times a second. An error from it
    /// stops every rank, and is returned on rank 0 alone.
    pub fn run(
        &self,
        cluster: &Cluster,
        settings: &Settings,
        mut progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<Census> {
        let batches = self.soups()?.div_ceil(BATCH);
        let workers = batches.min(machine::usable_threads(settings.threads) as u64);
        let settings = Settings {
            max_memory: settings.max_memory / workers,
            ..settings.clone()
        };
        check_apgcodes(self.rule)?;

        let new_worker = || {
            let mut classifier = classifier_with_scout(self.rule, &settings, NonZeroUsize::MIN)
                .expect("the rule was checked");
            move |batch: u64, cancellation: &Cancellation| {
                cancellation.check()?;
                let first = self.seeds.start() + batch * BATCH;
                let last = first.saturating_add(BATCH - 1).min(*self.seeds.end());
                classifier.haul(&self.root, first..=last, self.cap, &mut |_| {
                    cancellation.check()
                })
            }
        };
        let mut whole = Census::default();
        cluster.farm_observed(batches, workers as usize, new_worker, |_, parts| {
            for part in &parts {
                whole.merge(part);
            }
            progress(whole.soups().unwrap_or(0))
        })?;
        Ok(whole)
    }

    /// Like [`Haul::run`], and writes the census as CSV. An unfit destination is refused first.
    pub fn write(
        &self,
        destination: Destination<'_>,
        cluster: &Cluster,
        settings: &Settings,
        progress: impl FnMut(u64) -> Result<()>,
    ) -> Result<Census> {
        let mut destination = destination.open(cluster)?;
        let census = self.run(cluster, settings, progress)?;
        destination
            .write(|out| Ok(write!(out, "{census}")?))?
            .commit()?;
        Ok(census)
    }
}
