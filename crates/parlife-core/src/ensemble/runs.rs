//! The runs of an ensemble: numbering them, and making them.

use std::ops::RangeInclusive;

use parlife_cluster::{Cancellation, Cluster};
use parlife_model::{Edges, Grid, MAX_GENERATIONS, Result, Rule, Settings, Soup, refuse};

use super::allotment::Allotment;
use super::outcome::{Conditions, Fate, Outcome};
use super::plane::PlaneRuns;
use crate::simulation::{CycleFinder, Start};

/// A run for every combination of a rule, a size, a density and a seed.
///
/// ```
/// use parlife_core::cluster::Cluster;
/// use parlife_core::ensemble::Ensemble;
/// use parlife_core::{Edges, Rule, Settings};
///
/// let ensemble = Ensemble {
///     rules: vec![Rule::LIFE],
///     sizes: vec![(64, 64)],
///     edges: Edges::Wrap,
///     densities: vec![0.3, 0.5],
///     seeds: 1..=10,
///     cap: 100_000,
/// };
/// let mut settled = 0;
/// ensemble.run(&Cluster::solo(), &Settings::default(), |outcomes| {
///     settled += outcomes.iter().filter(|outcome| outcome.fate.cycle.is_some()).count();
///     Ok(())
/// })?;
/// assert_eq!(settled, 20);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ensemble {
    /// The rules, which change slowest from run to run.
    pub rules: Vec<Rule>,
    /// The widths and heights.
    pub sizes: Vec<(u64, u64)>,
    /// The edges of every grid. With [`Edges::Unbounded`], a run settles at the end of its lifespan.
    pub edges: Edges,
    /// The soups' densities.
    pub densities: Vec<f64>,
    /// The soups' seeds, which change fastest.
    pub seeds: RangeInclusive<u64>,
    /// A run has settled if its transient and its period add up to no more than this.
    pub cap: u64,
}

impl Ensemble {
    /// The number of runs, or why there can be none.
    pub fn runs(&self) -> Result<u64> {
        self.grids()?;
        if self.edges == Edges::Unbounded
            && let Some(rule) = self.rules.iter().find(|rule| rule.fills_empty_space())
        {
            refuse!(
                UnsupportedRule,
                "rule {rule} has B0, which would fill the unbounded plane"
            );
        }
        for &density in &self.densities {
            Soup::new(density, 0)?;
        }
        if self.cap > MAX_GENERATIONS {
            refuse!(Limit, "the cap is above the limit of 2^63 - 1");
        }
        let seeds = if self.seeds.is_empty() {
            0
        } else {
            self.seed_count()
        };
        let lists = [self.rules.len(), self.sizes.len(), self.densities.len()];
        let runs = lists
            .into_iter()
            .fold(seeds, |runs, choices| runs.saturating_mul(choices as u64));
        if runs > i64::MAX as u64 {
            refuse!(Limit, "the number of runs is above the limit of 2^63 - 1");
        }
        Ok(runs)
    }

    /// Makes the runs on all threads of all ranks. Collective; the settings are this rank's.
    ///
    /// On rank 0, `sink` gets the outcomes in order, some at a time, as they become known. An
    /// error from it stops every rank, and is returned on rank 0 alone.
    pub fn run(
        &self,
        cluster: &Cluster,
        settings: &Settings,
        sink: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<()> {
        self.run_from(0, cluster, settings, sink)
    }

    /// Like [`Ensemble::run`] in this process alone, with any list of `seeds` in place of the
    /// ensemble's own. While no outcome comes, `sink` is called with none several times a second, so
    /// it can stop long runs.
    pub fn run_seeds(
        &self,
        seeds: &[u64],
        settings: &Settings,
        sink: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<()> {
        let Some(last) = (seeds.len() as u64).checked_sub(1) else {
            return self.runs().map(drop);
        };
        let by_index = Self {
            seeds: 0..=last,
            ..self.clone()
        };
        let nth = |run| {
            let (conditions, index) = by_index.nth(run);
            (conditions, seeds[index as usize])
        };
        self.farm(by_index.runs()?, nth, &Cluster::solo(), settings, sink)
    }

    /// Like [`Ensemble::run`], but leaves out the first `skipped` runs.
    pub(super) fn run_from(
        &self,
        skipped: u64,
        cluster: &Cluster,
        settings: &Settings,
        mut sink: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<()> {
        let runs = self.runs()? - skipped;
        let nth = |run| self.nth(skipped + run);
        self.farm(runs, nth, cluster, settings, |outcomes| match outcomes {
            [] => Ok(()),
            _ => sink(outcomes),
        })
    }

    /// Makes so many runs, whose conditions and seeds `nth` gives. `sink` may get no outcome.
    fn farm(
        &self,
        runs: u64,
        nth: impl Fn(u64) -> (Conditions, u64) + Sync,
        cluster: &Cluster,
        settings: &Settings,
        mut sink: impl FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<()> {
        let runs_a_rank = runs.div_ceil(cluster.ranks() as u64);
        let allotment = Allotment::new(&self.grids()?, runs_a_rank, settings)?;
        let new_worker = || {
            let mut finder = CycleFinder::default();
            let mut on_plane = PlaneRuns::default();
            let (nth, settings) = (&nth, &allotment.settings);
            move |run, cancellation: &_| {
                if self.edges == Edges::Unbounded {
                    let (conditions, seed) = nth(run);
                    return on_plane.fate(conditions, seed, self.cap, settings, cancellation);
                }
                self.fate(nth(run), &mut finder, settings, cancellation)
            }
        };
        cluster.farm_observed(runs, allotment.workers, new_worker, |first, fates| {
            let mut outcomes = Vec::with_capacity(fates.len());
            for (run, fate) in (first..).zip(fates) {
                let (conditions, seed) = nth(run);
                outcomes.push(Outcome {
                    conditions,
                    seed,
                    fate,
                });
            }
            sink(&outcomes)
        })
    }

    /// Makes one run.
    fn fate(
        &self,
        (conditions, seed): (Conditions, u64),
        finder: &mut CycleFinder,
        settings: &Settings,
        cancellation: &Cancellation,
    ) -> Result<Fate> {
        let (width, height) = conditions.size;
        let start = Start::Soup {
            grid: Grid::new(width, height, self.edges)?,
            rule: conditions.rule,
            soup: Soup::new(conditions.density, seed)?,
            settings,
            cancellation,
        };
        let ending = finder.find(start, self.cap, |_| cancellation.check())?;
        // Every cell of a soup was in memory once, so they cannot be 2^64.
        Ok(Fate {
            cycle: ending.cycle,
            population: ending.population as u64,
        })
    }

    /// The grids, or on the plane those that the soups would fill.
    fn grids(&self) -> Result<Vec<Grid>> {
        let edges = match self.edges {
            Edges::Unbounded => Edges::Dead,
            edges => edges,
        };
        let grid = |&(width, height)| Grid::new(width, height, edges);
        self.sizes.iter().map(grid).collect()
    }

    fn seed_count(&self) -> u64 {
        (self.seeds.end() - self.seeds.start()).saturating_add(1)
    }

    /// The conditions and the seed of a run.
    pub(super) fn nth(&self, run: u64) -> (Conditions, u64) {
        let mut rest = run;
        let mut digit = |base: u64| {
            let digit = rest % base;
            rest /= base;
            digit
        };
        let seed = self.seeds.start() + digit(self.seed_count());
        let [density, size, rule] = [self.densities.len(), self.sizes.len(), self.rules.len()]
            .map(|choices| digit(choices as u64) as usize);
        (
            Conditions {
                rule: self.rules[rule],
                size: self.sizes[size],
                density: self.densities[density],
            },
            seed,
        )
    }
}
