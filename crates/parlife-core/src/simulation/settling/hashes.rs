//! Finding the cycle of any run, on its own engine.
//!
//! 1. Run, and hash the cells now and then, until a hash comes again.
//! 2. Run on until the cells do too. That proves the cycle and gives its least period.
//! 3. Go back to a copy from before the cycle, and close in on the first generation that is in it.
//!
//! There is one engine throughout, and at most three packed copies of the cells.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use parlife_model::engine::Request;
use parlife_model::{Cycle, Error, ErrorKind, Result, refuse};

use crate::simulation::handle::Simulation;
use crate::simulation::repeats::{Candidate, Search};
use crate::simulation::series::Row;
use crate::simulation::state::Bookmark;

/// The least mean distance between hashes, one of which costs as much as a few passes.
const HASH_GAP: u64 = 240;
/// The generations before the first copy on the way. Each later one is three times as far.
const FIRST_COPY: u64 = 1000;
/// Making a copy takes less time than running this many generations again.
const WORTH_A_COPY: u64 = 240;

/// Does the work of [`Simulation::find_cycle`].
pub(super) fn find_cycle<E: From<Error>>(
    simulation: &mut Simulation,
    cap: u64,
    rewind: bool,
    mut observe: impl FnMut(&Simulation) -> Result<(), E>,
) -> Result<Option<Cycle>, E> {
    let start = open_search(simulation, cap)?;
    let first = start.generation;
    let mut searcher = Searcher {
        stride: simulation.state.stride_for_looks(),
        simulation,
        observe: |simulation: &Simulation, _: &[Row]| observe(simulation),
        start,
        copies: Vec::new(),
        in_cycle: None,
    };
    let cycle = match searcher.find_period(cap)? {
        Some(sighting) => Some(searcher.find_transient(sighting)?),
        None => None,
    };
    let cycle = cycle.filter(|cycle| cycle.transient + cycle.period <= cap);
    let last = match cycle {
        _ if rewind => first,
        Some(cycle) => cycle.transient,
        None => cap,
    };
    searcher.go_to(last)?;
    simulation.search = None;
    Ok(cycle)
}

/// Begins a search or takes one up again, and gives its start.
fn open_search(simulation: &mut Simulation, cap: u64) -> Result<Arc<Bookmark>> {
    let state = &mut simulation.state;
    let first = match &simulation.search {
        Some(search) => search.start.generation,
        None => state.generation,
    };
    if cap < first {
        refuse!(
            Invalid,
            "the run is at generation {first}, which is past the cap"
        );
    }
    state.prepare_to_advance(cap.saturating_sub(state.generation))?;
    let mut search = match simulation.search.take() {
        Some(search) => search,
        None => Search::new(state.bookmark(3)?),
    };
    let has_no_history = search.history.generations().next().is_none();
    if state.generation > cap || (has_no_history && state.generation > first) {
        state.go_back_to(&search.start)?;
    }
    search.history.truncate(state.generation);
    Ok(simulation.search.insert(search).start.clone())
}

/// A proved period, and the earlier generation whose hash gave it away.
struct Sighting {
    period: u64,
    generation: u64,
}

/// A search under way.
struct Searcher<'a, F> {
    simulation: &'a mut Simulation,
    observe: F,
    /// Looks at the cells are multiples of this apart, where there is a choice.
    stride: u64,
    start: Arc<Bookmark>,
    /// Later copies, in order, which save going back to the start.
    copies: Vec<Arc<Bookmark>>,
    /// A still later one that is proved to recur.
    in_cycle: Option<Arc<Bookmark>>,
}

impl<E: From<Error>, F: FnMut(&Simulation, &[Row]) -> Result<(), E>> Searcher<'_, F> {
    fn search(&mut self) -> &mut Search {
        self.simulation.search.as_mut().expect("a search is open")
    }

    fn bookmark(&self) -> Result<Bookmark> {
        self.simulation.state.bookmark(1)
    }

    /// Copies the present generation, and keeps no more than `most` copies. None is essential.
    fn keep_copy(&mut self, most: usize) -> Result<()> {
        let surplus = (self.copies.len() + 1).saturating_sub(most);
        self.copies.drain(..surplus);
        match self.bookmark() {
            Ok(copy) => self.copies.push(copy.into()),
            Err(error) if error.kind() == ErrorKind::Memory => (),
            Err(error) => return Err(error),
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
        if !(copy.generation..=generation).contains(&self.simulation.generation()) {
            self.simulation.state.go_back_to(copy)?;
        }
        self.simulation.run_to(generation, &mut self.observe)
    }

    fn hash_at(&mut self, generation: u64) -> Result<u64, E> {
        self.go_to(generation)?;
        Ok(self.simulation.state.fingerprint())
    }

    /// Finds the period if the run has settled by
    /// `cap`, and may if not.
    fn find_period(&mut self, cap: u64) -> Result<Option<Sighting>, E> {
        let first = self.start.generation;
        let mut generation = self.simulation.generation();
        let mut copy_due = generation.max(first + FIRST_COPY);
        loop {
            let hash = self.hash_at(generation)?;
            let population = self.simulation.population();
            self.search().history.push(generation, hash);
            self.search().populations.insert(population);
            if let Some(found) = self.try_periods(hash)? {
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
            let stride = self.stride;
            let gap = self.search().history.next_gap(HASH_GAP, stride);
            generation = cap.min(generation + gap);
        }
    }

    /// Catches a cycle that closed by `cap` and has not been noticed.
    ///
    /// No two hashes are more than some `gap` apart. So if the run has settled, one of the `gap`
    /// generations after the cap is a whole period after one. Only those with the population
    /// of a generation in the history are hashed.
    fn look_past(&mut self, cap: u64) -> Result<Option<Sighting>, E> {
        let gap = self.search().history.longest_gap();
        self.go_to(cap)?;
        self.keep_copy(2)?;
        if let Some(copy) = self.copies.last().filter(|copy| copy.generation == cap) {
            self.search().at_cap = Arc::downgrade(copy);
        }
        let mut familiar = Vec::new();
        while self.simulation.generation() < cap + gap {
            let start = self.simulation.generation();
            let generations = self.stride.min(cap + gap - start);
            let sample_at: Vec<u64> = (1..=generations).collect();
            let request = Request {
                sample_at: &sample_at,
                ..Request::new(generations)
            };
            let (tally, _) = self.simulation.state.advance(request)?;
            self.simulation.state.cells.check_sound()?;
            for (generation, sample) in (start + 1..).zip(tally.samples) {
                if self.search().populations.contains(&sample.population) {
                    familiar.push(generation);
                }
            }
            (self.observe)(self.simulation, &[])?;
        }
        // Going through them in rounds, a stride apart, lets tiles sleep and keep their hashes.
        familiar.sort_by_key(|generation| (generation - cap - 1) % self.stride);
        for generation in familiar {
            let hash = self.hash_at(generation)?;
            if let Some(found) = self.try_periods(hash)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Tries each period that the present generation's hash suggests.
    fn try_periods(&mut self, hash: u64) -> Result<Option<Sighting>, E> {
        let generation = self.simulation.generation();
        let history = &self.search().history;
        let sightings: Vec<u64> = history.sightings(generation, hash).collect();
        for earlier in sightings {
            self.go_to(generation)?;
            self.keep_last_copy_by(earlier);
            let mut candidate =
                Candidate::new(self.essential_bookmark()?, hash, generation - earlier, 1);
            while let Some(due) = candidate.due() {
                self.simulation.run_to(due, &mut self.observe)?;
                if let Some(period) = candidate.compare(&mut self.simulation.state)? {
                    self.in_cycle = Some(candidate.bookmark.into());
                    return Ok(Some(Sighting {
                        period,
                        generation: earlier,
                    }));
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
    fn find_transient(&mut self, sighting: Sighting) -> Result<Cycle, E> {
        let period = sighting.period;
        let mut range = self.search().history.bracket(period, sighting.generation);
        self.keep_last_copy_by(range.start);
        let same_phase = self.same_phase(range.start, period);
        if same_phase > self.known_in_cycle() + WORTH_A_COPY {
            // Go round to that phase once, and not in every round.
            self.go_to(same_phase)?;
            self.in_cycle = None;
            self.in_cycle = Some(self.essential_bookmark()?.into());
        }
        loop {
            while !range.is_empty() {
                range = self.narrow(range, period)?;
            }
            let transient = range.start;
            self.go_to(transient)?;
            self.copies.clear();
            let state = self.bookmark()?;
            self.go_to(self.same_phase(transient, period))?;
            let recurs = self.simulation.state.cells.matches(&state.cells)?;
            self.copies.push(state.into());
            if recurs {
                return Ok(Cycle { transient, period });
            }
            range = transient + 1..self.known_in_cycle();
        }
    }

    /// Takes generations of which none before the first is in the cycle, and the one after the last
    /// seems to be. Gives a part of them of which the same holds, by trying a few evenly spaced marks.
    fn narrow(&mut self, mut range: Range<u64>, period: u64) -> Result<Range<u64>, E> {
        // With powers of a short stride between the marks, all passes but the last few are full.
        let base = self.stride.clamp(8, 16);
        let spacing = base.pow((range.end - range.start).ilog(base));
        let marks = (range.start + spacing - 1..range.end).step_by(spacing as usize);
        let counterparts: BTreeSet<_> = marks
            .clone()
            .map(|mark| self.same_phase(mark, period))
            .collect();
        let mut cycle_hashes = BTreeMap::new();
        for generation in counterparts {
            cycle_hashes.insert(generation, self.hash_at(generation)?);
        }

        self.go_to(range.start)?;
        if range.start > self.copies.last().unwrap_or(&self.start).generation + WORTH_A_COPY {
            self.keep_copy(1)?;
        }
        for mark in marks {
            if self.hash_at(mark)? == cycle_hashes[&self.same_phase(mark, period)] {
                return Ok(range.start..mark);
            }
            range.start = mark + 1;
        }
        Ok(range)
    }

    fn known_in_cycle(&self) -> u64 {
        self.in_cycle
            .as_ref()
            .expect("the period has been found")
            .generation
    }

    /// The generation in the cycle that has the same phase.
    fn same_phase(&self, generation: u64, period: u64) -> u64 {
        let known = self.known_in_cycle();
        known + (generation % period + period - known % period) % period
    }
}
