//! Finding exactly when a run settles.
//!
//! 1. Run, and hash the cells now and then, until a hash comes again.
//! 2. Run on until the cells do too. That proves the cycle and gives its least period.
//! 3. Go back to a copy from before the cycle, and close in on the first generation that is in it.
//!
//! Equal hashes only ever suggest. Different hashes do prove that two states differ, and
//! everything else is proved by comparing cells. There is one engine throughout, and at most three
//! packed copies of the cells. On a small grid, where that is mostly overhead, `shortcut` is tried first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Weak};

use parlife_model::engine::Sample;
use parlife_model::{Cycle, Error, ErrorKind, Result};

use super::HALO;
use super::repeat::{Bookmark, History, Suspect};
use super::{Row, Simulation};

/// The least mean distance between hashes, one of which costs as much as a few passes.
const SAMPLE_GAP: u64 = 20 * HALO;
/// The generations before the first copy on the way. Each later one is three times as far.
const FIRST_COPY: u64 = 1000;
/// Making a copy takes less time than running this many generations again.
const WORTH_A_COPY: u64 = 20 * HALO;

/// What a search needs in order to go on from any generation that it has reached.
pub(super) struct Search {
    pub(super) start: Arc<Bookmark>,
    pub(super) history: History,
    /// Those of the generations in the history.
    pub(super) populations: BTreeSet<u128>,
    /// The copy of the cap, while the search has one. It is saved in place of any later generation,
    /// from which the only way back to the cap would be from the start.
    pub(super) at_cap: Weak<Bookmark>,
}

impl Simulation {
    /// Advances to the first generation whose state recurs, if it has done so by generation `cap`.
    /// Otherwise it advances to `cap` and gives `None`. It may take three times the memory of
    /// [`Simulation::advance`].
    ///
    /// ```
    /// use parlife_core::{Cycle, Grid, Rule, Settings, Simulation};
    ///
    /// let mut diehard = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
    /// diehard.set_centred([(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)])?;
    /// assert_eq!(diehard.advance_until_settled(1000)?, Some(Cycle { transient: 130, period: 1 }));
    /// assert_eq!((diehard.generation(), diehard.population()), (130, 0));
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn advance_until_settled(&mut self, cap: u64) -> Result<Option<Cycle>> {
        self.find_cycle(cap, false, |_| Ok(()))
    }

    /// Like [`Simulation::advance_until_settled`], but calls `observe` several times a second, as the
    /// search goes back and forth. After an error from `observe`, another call takes the search up again.
    ///
    /// With `rewind` it ends where it began, so that the run can be made again with a series or
    /// pictures, now that its end is known. The search itself gives no rows.
    pub fn find_cycle<E: From<Error>>(
        &mut self,
        cap: u64,
        rewind: bool,
        mut observe: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<Option<Cycle>, E> {
        if let Some(cycle) = self.find_cycle_at_once(cap, rewind)? {
            return Ok(cycle);
        }
        let start = self.open_search(cap)?;
        let observe = |simulation: &Self, _: &[Row]| observe(simulation);
        let mut seeker = Seeker {
            simulation: self,
            observe,
            start: start.clone(),
            copies: Vec::new(),
            in_cycle: None,
        };
        let cycle = match seeker.find_period(cap)? {
            Some((period, sighted)) => Some(seeker.find_transient(period, sighted)?),
            None => None,
        };
        let cycle = cycle.filter(|cycle| cycle.transient + cycle.period <= cap);
        seeker.go_to(if rewind {
            start.generation
        } else {
            cycle.map_or(cap, |cycle| cycle.transient)
        })?;
        self.search = None;
        Ok(cycle)
    }

    /// Begins a search or takes one up again, and gives its start.
    fn open_search(&mut self, cap: u64) -> Result<Arc<Bookmark>> {
        let first = self
            .search
            .as_ref()
            .map_or(self.generation, |search| search.start.generation);
        if cap < first {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("the run is at generation {first}, which is past the cap"),
            ));
        }
        self.end_of(cap.saturating_sub(self.generation))?;
        let mut search = match self.search.take() {
            Some(search) => search,
            None => Search {
                start: self.bookmark(3)?.into(),
                history: History::default(),
                populations: BTreeSet::new(),
                at_cap: Weak::new(),
            },
        };
        if self.generation > cap {
            self.go_back_to(&search.start)?;
        }
        search
            .history
            .0
            .retain(|&(generation, _)| generation < self.generation);
        Ok(self.search.insert(search).start.clone())
    }
}

/// A search under way.
struct Seeker<'a, F> {
    simulation: &'a mut Simulation,
    observe: F,
    start: Arc<Bookmark>,
    /// Later copies, in order, which save going back to the start.
    copies: Vec<Arc<Bookmark>>,
    /// A still later one that is proved to recur.
    in_cycle: Option<Arc<Bookmark>>,
}

impl<E: From<Error>, F: FnMut(&Simulation, &[Row]) -> Result<(), E>> Seeker<'_, F> {
    fn search(&mut self) -> &mut Search {
        self.simulation.search.as_mut().expect("a search is open")
    }

    fn bookmark(&self) -> Result<Bookmark> {
        self.simulation.bookmark(1)
    }

    /// Copies the present generation, and keeps no more than `most` copies. None is essential.
    fn keep_copy(&mut self, most: usize) -> Result<()> {
        self.copies
            .drain(..(self.copies.len() + 1).saturating_sub(most));
        match self.bookmark() {
            Err(error) if error.kind() == ErrorKind::Memory => (),
            copy => self.copies.push(copy?.into()),
        }
        Ok(())
    }

    /// Keeps only the last copy up to `generation`, which makes room for another.
    fn keep_last_copy_by(&mut self, generation: u64) {
        let last = self
            .copies
            .drain(..)
            .rfind(|copy| copy.generation <= generation);
        self.copies.extend(last);
    }

    /// Reaches a generation by the shortest way.
    fn go_to(&mut self, generation: u64) -> Result<(), E> {
        let mut copies = self.copies.iter().chain(&self.in_cycle);
        let copy = copies
            .rfind(|copy| copy.generation <= generation)
            .unwrap_or(&self.start);
        if !(copy.generation..=generation).contains(&self.simulation.generation) {
            self.simulation.go_back_to(copy)?;
        }
        self.simulation.run_to(generation, &mut self.observe)
    }

    fn hash_at(&mut self, generation: u64) -> Result<u64, E> {
        self.go_to(generation)?;
        Ok(self.simulation.fingerprint())
    }

    /// The period, and the earlier sample that gave it away. It finds them if the run has settled by
    /// `cap`, and may if not.
    fn find_period(&mut self, cap: u64) -> Result<Option<(u64, u64)>, E> {
        let (first, mut generation) = (self.start.generation, self.simulation.generation);
        let mut copy_due = generation.max(first + FIRST_COPY);
        loop {
            let hash = self.hash_at(generation)?;
            let population = self.simulation.population();
            self.search().history.0.push((generation, hash));
            self.search().populations.insert(population);
            if let Some(found) = self.test(hash)? {
                return Ok(Some(found));
            }
            if generation == cap {
                return self.look_past(cap);
            }
            if generation >= copy_due {
                self.go_to(generation)?;
                self.keep_copy(2)?;
                copy_due = (generation - first).saturating_mul(3).saturating_add(first);
            }
            generation = cap.min(generation + self.search().history.next_gap(SAMPLE_GAP));
        }
    }

    /// Catches a cycle that closed by `cap` and has not been noticed.
    ///
    /// No two samples are more than some `gap` apart. So if the run has settled, one of the `gap`
    /// generations after the cap is a whole period after a sample. Only those with the population
    /// of a sample are hashed.
    fn look_past(&mut self, cap: u64) -> Result<Option<(u64, u64)>, E> {
        let gap = self
            .search()
            .history
            .0
            .windows(2)
            .map(|pair| pair[1].0 - pair[0].0)
            .max()
            .unwrap_or(0);
        self.go_to(cap)?;
        self.keep_copy(2)?;
        if let Some(copy) = self.copies.last().filter(|copy| copy.generation == cap) {
            self.search().at_cap = Arc::downgrade(copy);
        }
        let mut candidates = Vec::new();
        while self.simulation.generation < cap + gap {
            let start = self.simulation.generation;
            let moments: Vec<_> = (1..=HALO.min(cap + gap - start)).collect();
            let stretch = self.simulation.step(moments.len() as u64, &moments)?;
            self.simulation.share.conclude(&stretch)?;
            let seen = &self.search().populations;
            let is_seen = |(generation, census): (u64, Sample)| {
                seen.contains(&census.population).then_some(generation)
            };
            candidates.extend((start + 1..).zip(stretch.samples).filter_map(is_seen));
            (self.observe)(self.simulation, &[])?;
        }
        // Going through them in rounds, a pass apart, lets tiles sleep and keep their hashes.
        candidates.sort_by_key(|generation| (generation - cap - 1) % HALO);
        for generation in candidates {
            let hash = self.hash_at(generation)?;
            if let Some(found) = self.test(hash)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Tries each period that the present generation's hash suggests.
    fn test(&mut self, hash: u64) -> Result<Option<(u64, u64)>, E> {
        let generation = self.simulation.generation;
        for earlier in self
            .search()
            .history
            .sightings(generation, hash)
            .collect::<Vec<_>>()
        {
            self.go_to(generation)?;
            self.keep_last_copy_by(earlier);
            let mut suspect =
                Suspect::new(self.essential_bookmark()?, hash, generation - earlier, 1);
            while let Some(due) = suspect.due() {
                self.simulation.run_to(due, &mut self.observe)?;
                if let Some(period) = suspect.compare(self.simulation)? {
                    self.in_cycle = Some(suspect.state.into());
                    return Ok(Some((period, earlier)));
                }
            }
        }
        Ok(None)
    }

    /// A copy for which the others make way if they must.
    fn essential_bookmark(&mut self) -> Result<Bookmark> {
        match self.bookmark() {
            Err(error) if error.kind() == ErrorKind::Memory && !self.copies.is_empty() => {
                self.copies.clear();
                self.bookmark()
            }
            outcome => outcome,
        }
    }

    /// A generation is in the cycle exactly when it equals the cycle's state of the same phase, and
    /// then so are all later ones.
    fn find_transient(&mut self, period: u64, sighted: u64) -> Result<Cycle, E> {
        let mut doubt = self.search().history.bracket(period, sighted);
        self.keep_last_copy_by(doubt.start);
        let twin = self.twin(doubt.start, period);
        if twin > self.known_in_cycle() + WORTH_A_COPY {
            // Go round to that phase once, and not in every round.
            self.go_to(twin)?;
            self.in_cycle = None;
            self.in_cycle = Some(self.essential_bookmark()?.into());
        }
        loop {
            while !doubt.is_empty() {
                doubt = self.narrow(doubt, period)?;
            }
            let transient = doubt.start;
            self.go_to(transient)?;
            self.copies.clear();
            let state = self.bookmark()?;
            self.go_to(self.twin(transient, period))?;
            let recurs = self.simulation.share.matches(&state.cells)?;
            self.copies.push(state.into());
            if recurs {
                return Ok(Cycle { transient, period });
            }
            doubt = transient + 1..self.known_in_cycle();
        }
    }

    /// Takes generations of which none before the first is in the cycle, and the one after the last
    /// seems to be. Gives a part of them of which the same holds, by trying up to eleven marks.
    fn narrow(&mut self, mut doubt: Range<u64>, period: u64) -> Result<Range<u64>, E> {
        let stride = HALO.pow((doubt.end - doubt.start).ilog(HALO));
        let marks = (doubt.start + stride - 1..doubt.end).step_by(stride as usize);
        let twins: BTreeSet<_> = marks.clone().map(|mark| self.twin(mark, period)).collect();
        let cycle_hashes = twins
            .into_iter()
            .map(|twin| Ok((twin, self.hash_at(twin)?)));
        let cycle_hashes: BTreeMap<_, _> = cycle_hashes.collect::<Result<_, E>>()?;

        self.go_to(doubt.start)?;
        if doubt.start > self.copies.last().unwrap_or(&self.start).generation + WORTH_A_COPY {
            self.keep_copy(1)?;
        }
        for mark in marks {
            if self.hash_at(mark)? == cycle_hashes[&self.twin(mark, period)] {
                return Ok(doubt.start..mark);
            }
            doubt.start = mark + 1;
        }
        Ok(doubt)
    }

    fn known_in_cycle(&self) -> u64 {
        self.in_cycle
            .as_ref()
            .expect("the period has been found")
            .generation
    }

    /// The generation in the cycle that has the same phase.
    fn twin(&self, generation: u64, period: u64) -> u64 {
        let known = self.known_in_cycle();
        known + (generation % period + period - known % period) % period
    }
}
