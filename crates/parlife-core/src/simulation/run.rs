//! The run loop.

use std::num::NonZeroU64;
use std::time::Duration;

use parlife_cluster::Stretch;
use parlife_model::engine::{Request, Sample};
use parlife_model::{Error, MAX_GENERATIONS, Result, Totals, refuse};

use super::HALO;
use super::lookout::Lookout;
use super::series::Series;
use super::{Row, Simulation};

/// How long the run loop aims to go between calls of its observer.
const SLICE: Duration = Duration::from_millis(50);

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
        let start = self.generation;
        self.advance_observed(generations, |simulation, _| {
            progress(simulation.generation - start);
            Ok(())
        })
    }

    /// Starts a time series, changes its spacing, or with `None` ends it. It needs
    /// [`Settings::count_births`](super::Settings::count_births).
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
        if every.is_some() && self.births.is_none() {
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
        let end = self.end_of(generations)?;
        self.search = None;
        if let Some(row) = self.opening_row(end) {
            observe(self, &[row])?;
        }
        self.run_to(end, &mut observe)
    }

    /// Prepares to advance by `generations`, and gives the generation after them.
    pub(super) fn end_of(&mut self, generations: u64) -> Result<u64> {
        if generations > MAX_GENERATIONS.saturating_sub(self.generation) {
            refuse!(Limit, "the generation count is above the limit of 2^63 - 1");
        }
        self.end_edit();
        Ok(self.generation + generations)
    }

    /// A row for the present generation, if the series starts here, or ends here and has none yet.
    fn opening_row(&mut self, end: u64) -> Option<Row> {
        let generation = self.generation;
        if self
            .series?
            .last_row
            .is_some_and(|last| generation < end || last.generation == generation)
        {
            return None;
        }
        let (population, totals) = (self.population(), self.totals()?);
        Some(
            self.series
                .as_mut()?
                .add_row(generation, population, totals, None),
        )
    }

    /// Runs in slices that double or halve until each takes about as long as [`SLICE`].
    pub(super) fn run_to<E: From<Error>>(
        &mut self,
        end: u64,
        observe: &mut impl FnMut(&Self, &[Row]) -> Result<(), E>,
    ) -> Result<(), E> {
        let unit = self.active_series().map_or(HALO, Series::unit);
        let mut lookout = match self.active_series() {
            // Rows this close leave nothing to skip.
            Some(series) if series.has_close_rows() => None,
            Some(_) => Some(Lookout::new(self.generation.next_multiple_of(HALO), end)),
            None => Some(Lookout::new(self.generation, end)),
        };
        lookout.take_if(|_| self.lap.is_some() || self.search.is_some());
        let (mut pace, mut settled) = (unit, false);
        while self.generation < end {
            self.skip_laps(end);
            pace = pace.min(self.share.longest_stretch());
            let start = self.generation;
            let for_series = self
                .active_series()
                .map_or(end, |series| series.furthest_stop(start, end));
            let for_lookout = lookout.as_ref().map_or(end, |lookout| lookout.due);
            let stop = start
                .saturating_add(pace)
                .min(for_series)
                .min(for_lookout)
                .min(end);

            let (rows, stretch) = self.run_slice(stop, end)?;
            observe(self, &rows)?;
            self.share.conclude(&stretch)?;

            // A settled grid is skipped by its engines, without a copy.
            lookout.take_if(|_| stretch.settled && self.series.is_none());
            if let Some(lookout) = lookout.as_mut().filter(|lookout| lookout.due == stop) {
                self.lap = lookout.look(self, end)?;
            }
            if settled && !stretch.settled {
                pace = unit;
            } else if stretch.time >= SLICE {
                pace = ((stop - start) / 2).max(1).next_multiple_of(unit);
            } else if stop - start == pace && pace < MAX_GENERATIONS / 2 {
                pace *= 2;
            }
            settled = stretch.settled;
        }
        Ok(())
    }

    /// A search goes back and forth, and gives no rows.
    fn active_series(&self) -> Option<&Series> {
        self.series.as_ref().filter(|_| self.search.is_none())
    }

    /// Skips as many laps as fit before the next row, and leaves at least a generation to run.
    fn skip_laps(&mut self, end: u64) {
        let Some(lap) = self.lap else { return };
        let limit = self
            .active_series()
            .map_or(end - 1, |series| series.blind_until(self.generation, end));
        let laps = (limit - self.generation) / lap.generations;
        self.generation += laps * lap.generations;
        self.births = self
            .births
            .map(|births| births + u128::from(laps) * lap.births);
    }

    /// Advances in one go, with a census at each of the generations `at`, which count from now.
    /// It stops early if memory runs out, which [`Share::conclude`](crate::cluster::Share::conclude) then reports.
    pub(super) fn step(&mut self, generations: u64, at: &[u64]) -> Result<Stretch> {
        let stretch = self.share.advance(Request {
            generations,
            sample_at: at,
            sample_spacing: self.active_series().map(|series| series.every),
            deadline: None,
        })?;
        self.births = self.births.map(|births| births + stretch.births);
        self.generation += stretch.generations;
        Ok(stretch)
    }

    fn run_slice(&mut self, stop: u64, end: u64) -> Result<(Vec<Row>, Stretch)> {
        let (start, births, seeded) = (
            self.generation,
            self.births.unwrap_or_default(),
            self.seeded,
        );
        let moments = self
            .active_series()
            .map(|series| series.moments(start, stop, end))
            .unwrap_or_default();
        let stretch = self.step(stop - start, &moments)?;
        if stretch.generations == 0 {
            return Ok((Vec::new(), stretch));
        }

        let censuses = moments.into_iter().zip(stretch.samples.iter().copied());
        let totals =
            |census: Sample| Totals::new(seeded, births + census.births, census.population);
        let rows = self
            .series
            .as_mut()
            .map(|series| series.rows((start, self.generation, end), censuses, totals));
        Ok((rows.unwrap_or_default(), stretch))
    }
}
