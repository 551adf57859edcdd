//! The run loop.
//!
//! A run is made of *slices*, and its observer is called after each. A slice ends at the first of:
//! the end of the run, as far as the engine can go in a moment, as far as the series allows, and the
//! next look for a repeat.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use parlife_model::engine::{Request, Sample};
use parlife_model::{Error, Result, refuse};

use super::handle::Simulation;
use super::pace::{Pace, SLICE_TIME};
use super::repeats::RepeatDetector;
use super::series::{Row, Series};

impl Simulation {
    /// Advances by a number of generations. If the state is seen to repeat, whole periods are
    /// skipped, and the cells and totals are exactly as if they had not been.
    ///
    /// ```
    /// use parlife_core::{Edges, Grid, Rule, Settings, Simulation};
    ///
    /// let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    /// let mut life = Simulation::new(Grid::new(25, 25, Edges::Wrap)?, Rule::LIFE, &Settings::default())?;
    /// life.set_cells(glider)?;
    /// life.advance(1_000_000_000_000_000_000)?;
    /// assert_eq!(life.cells()?, glider);
    /// # Ok::<(), parlife_core::Error>(())
    /// ```
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, |_, _| Ok(()))
    }

    /// Advances, and calls `progress` several times a second with the generations done so far.
    pub fn advance_with_progress(
        &mut self,
        generations: u64,
        mut progress: impl FnMut(u64),
    ) -> Result<()> {
        let start = self.generation();
        self.advance_observed(generations, |simulation, _| {
            progress(simulation.generation() - start);
            Ok(())
        })
    }

    /// Starts a time series, changes its spacing, or with `None` ends it. It needs
    /// [`Settings::count_births`](crate::Settings::count_births).
    ///
    /// [`Simulation::advance_observed`] then gives a row for the generation at which the series
    /// starts, for each multiple of `every`, and for the generation at which each call ends.
    ///
    /// ```
    /// use parlife_core::{Error, Grid, Rule, Settings, Simulation};
    ///
    /// let settings = Settings { count_births: true, ..Settings::default() };
    /// let mut blinker = Simulation::new(Grid::PLANE, Rule::LIFE, &settings)?;
    /// blinker.set_centred([(0, 0), (1, 0), (2, 0)])?;
    /// blinker.set_series(2.try_into().ok())?;
    /// let mut lines = Vec::new();
    /// blinker.advance_observed(5, |_, rows| {
    ///     lines.extend(rows.iter().map(|row| row.to_string()));
    ///     Ok::<_, Error>(())
    /// })?;
    /// assert_eq!(lines, ["0,3,0,0,0", "2,3,4,4,0", "4,3,4,4,0", "5,3,2,2,0"]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn set_series(&mut self, every: Option<NonZeroU64>) -> Result<()> {
        if every.is_some() && self.state.ledger.is_none() {
            refuse!(Invalid, "a series needs births to be counted");
        }
        self.series = every.map(|every| {
            let mut series = self.series.unwrap_or(Series::new(every));
            series.every = every;
            series
        });
        Ok(())
    }

    /// Advances, and calls `observe` several times a second with the simulation and the new rows
    /// of its series. An error from `observe` stops the run at that generation, and leaves the
    /// simulation fit to go on. On a cluster, all ranks are called at the same generations.
    ///
    /// If memory runs out, `observe` gets the rows up to the last generation that was reached
    /// before the error is returned.
    pub fn advance_observed<E: From<Error>>(
        &mut self,
        generations: u64,
        mut observe: impl FnMut(&Self, &[Row]) -> Result<(), E>,
    ) -> Result<(), E> {
        let end = self.state.prepare_to_advance(generations)?;
        self.search = None;
        if let Some(row) = self.opening_row(end) {
            observe(self, &[row])?;
        }
        self.run_to(end, &mut observe)
    }

    /// A row for the present generation, if the series starts here, or ends here and has none yet.
    fn opening_row(&mut self, end: u64) -> Option<Row> {
        let generation = self.generation();
        let series = self.series.as_mut()?;
        if let Some(last) = series.last_row
            && (generation < end || last.generation == generation)
        {
            return None;
        }
        Some(series.add_row(
            generation,
            self.state.population(),
            self.state.totals()?,
            None,
        ))
    }

    /// Runs slice after slice, up to generation `end`.
    pub(super) fn run_to<E: From<Error>>(
        &mut self,
        end: u64,
        observe: &mut impl FnMut(&Self, &[Row]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut pace = Pace::default();
        let mut detector = None;
        while self.generation() < end {
            self.skip_repeats(end);
            if !self.needs_detector() {
                detector = None;
            } else if detector.is_none() {
                detector = self.new_detector(end);
            }

            let start = self.generation();
            let next_look = detector.as_ref().map_or(end, |detector| detector.due);
            let stop = self.end_of_slice(&mut pace, end).min(next_look);
            let (rows, time) = self.run_slice(stop, end)?;
            observe(self, &rows)?;
            self.state.cells.check_sound()?;

            if let Some(detector) = &mut detector
                && detector.due == self.generation()
            {
                self.repeat = detector.look(&mut self.state, end)?;
            }
            if self.generation() < end {
                // All ranks must choose the same slices.
                let longest_time = self.cluster().all_reduce(time, Duration::max);
                pace.record(self.generation() - start, longest_time);
            }
        }
        Ok(())
    }

    /// A search goes back and forth, and gives no rows.
    fn active_series(&self) -> Option<&Series> {
        if self.search.is_some() {
            return None;
        }
        self.series.as_ref()
    }

    /// Whether there is anything to gain by looking for a repeat.
    fn needs_detector(&self) -> bool {
        self.repeat.is_none()
            && self.search.is_none()
            && !self.state.cells.engine().skips_repeats()
            && !self.active_series().is_some_and(Series::has_close_rows)
    }

    fn new_detector(&self, end: u64) -> Option<RepeatDetector> {
        let stride = self.state.stride_for_looks();
        let start = match self.active_series() {
            Some(_) => self.generation().next_multiple_of(stride),
            None => self.generation(),
        };
        RepeatDetector::new(start, end, stride)
    }

    /// Skips as many repeats as fit before the next row, and leaves at least a generation to run.
    fn skip_repeats(&mut self, end: u64) {
        let Some(repeat) = self.repeat else { return };
        let limit = match self.active_series() {
            Some(series) => series.blind_until(self.generation(), end),
            None => end - 1,
        };
        let count = (limit - self.generation()) / repeat.generations;
        self.state.count(
            count * repeat.generations,
            repeat.births * u128::from(count),
        );
    }

    /// The furthest generation that the engine and the series allow the next slice to reach.
    fn end_of_slice(&self, pace: &mut Pace, end: u64) -> u64 {
        let start = self.generation();
        let engine = self.state.cells.engine();
        let (stride, for_series) = match self.active_series() {
            Some(series) => {
                let stride = engine.stride_with_samples(series.every);
                (stride, series.furthest_stop(start, end, stride))
            }
            None => (engine.stride(), end),
        };
        let paced = start.saturating_add(pace.next_slice(stride, engine.skips_repeats()));
        let has_close_rows = self.active_series().is_some_and(Series::has_close_rows);
        let takes_no_time = engine.skips_repeats() && !has_close_rows;
        let for_engine = if engine.meets_deadlines() || takes_no_time {
            end
        } else {
            paced
        };
        end.min(for_engine).min(for_series)
    }

    /// Advances up to generation `stop` at most, in a run that goes on to `end`. Gives the new rows,
    /// and the time that this rank took.
    fn run_slice(&mut self, stop: u64, end: u64) -> Result<(Vec<Row>, Duration)> {
        let start = self.generation();
        let ledger = self.state.ledger;
        let series = self.active_series();
        let sample_at = series.map_or(Vec::new(), |series| series.sample_at(start, stop, end));
        let meets_deadlines = self.state.cells.engine().meets_deadlines();
        let request = Request {
            generations: stop - start,
            sample_at: &sample_at,
            sample_spacing: series.map(|series| series.every),
            generations_after: match &self.search {
                Some(search) => search.likely_generations_after(stop),
                None => end - stop,
            },
            deadline: meets_deadlines.then(|| Instant::now() + SLICE_TIME),
        };
        let (tally, time) = self.state.advance(request)?;

        let mut rows = Vec::new();
        if let (Some(series), Some(ledger)) = (&mut self.series, ledger)
            && tally.generations > 0
        {
            let generations = sample_at.iter().map(|generation| start + generation);
            let totals =
                |sample: Sample| ledger.totals_at(ledger.births + sample.births, sample.population);
            rows = series.rows(
                start..self.state.generation,
                generations.zip(tally.samples),
                totals,
            );
        }
        Ok((rows, time))
    }
}
