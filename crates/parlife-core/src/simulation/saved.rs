//! All that must be kept of a simulation for it to go on later, and putting that back.

use std::collections::BTreeSet;
use std::sync::Arc;

use parlife_model::{Result, Totals, U256, wide_integer};
use serde::{Deserialize, Serialize};

use super::cell_set::CellSet;
use super::handle::Simulation;
use super::ledger::Ledger;
use super::repeats::{History, Search};
use super::series::Series;
use super::state::Bookmark;

/// The state of a simulation, apart from its grid, its rule and its cells.
///
/// The cells go beside it in one set, or in two if a search is unfinished: those at which the
/// search began, and then those of `generation`. Checkpoints store the series and the search field
/// for field, so their fields must stay.
pub(crate) struct SavedState {
    pub(crate) generation: u64,
    pub(crate) population: u128,
    /// `None` when births are not counted.
    pub(crate) totals: Option<Totals>,
    pub(crate) series: Option<Series>,
    pub(crate) search: Option<SavedSearch>,
}

/// Where a search for the cycle began, and what it has seen since.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSearch {
    generation: u64,
    #[serde(default, with = "wide_integer::optional")]
    births: Option<U256>,
    hashes: History,
    populations: BTreeSet<u128>,
}

impl SavedSearch {
    /// Has the search start again from where it began.
    pub(crate) fn forget_progress(&mut self) {
        self.hashes = History::default();
        self.populations.clear();
    }
}

impl Simulation {
    /// Fails if an error has cost the cells. Collective.
    pub(crate) fn saved_state(&self) -> Result<SavedState> {
        self.state.cells.check_intact()?;
        let (generation, population, births) = match self.copy_of_cap() {
            Some(copy) => (copy.generation, copy.population, copy.births),
            None => (self.generation(), self.population(), self.state.births()),
        };
        let totals = match (self.state.ledger, births) {
            (Some(ledger), Some(births)) => Some(ledger.totals_at(births, population)),
            _ => None,
        };
        let search = self.search.as_ref().map(|search| SavedSearch {
            generation: search.start.generation,
            births: search.start.births,
            hashes: search.history.clone(),
            populations: search.populations.clone(),
        });
        Ok(SavedState {
            generation,
            population,
            totals,
            series: self.series,
            search,
        })
    }

    /// Gives the sets of cells that go with [`Simulation::saved_state`]. Their spans are sorted by y
    /// and then x. Collective.
    pub(crate) fn for_each_saved_set(
        &self,
        mut save: impl FnMut(CellSet<'_>) -> Result<()>,
    ) -> Result<()> {
        let cells = &self.state.cells;
        if let Some(search) = &self.search {
            save(cells.snapshot_to_save(&search.start.cells))?;
        }
        match self.copy_of_cap() {
            Some(copy) => save(cells.snapshot_to_save(&copy.cells)),
            None => save(cells.to_save()?),
        }
    }

    /// What is saved in place of the present generation, by a search that has looked past its cap.
    fn copy_of_cap(&self) -> Option<Arc<Bookmark>> {
        self.search.as_ref()?.at_cap.upgrade()
    }

    /// Puts a state into a new simulation. Each call of `load_next` loads a set of cells. Collective.
    pub(crate) fn restore(
        &mut self,
        saved: SavedState,
        mut load_next: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        load_next(self)?;
        if let Some(search) = saved.search {
            // A search needs room for three copies.
            let start = Bookmark {
                generation: search.generation,
                births: search.births,
                ..self.state.bookmark(3)?
            };
            self.state.cells.replace(|_| Ok(()))?;
            load_next(self)?;
            self.search = Some(Search {
                history: search.hashes,
                populations: search.populations,
                ..Search::new(start)
            });
        }
        self.state.generation = saved.generation;
        self.series = saved.series;
        if let Some(totals) = saved.totals {
            self.state.ledger = Some(Ledger::starting_from(totals, saved.population));
        }
        Ok(())
    }
}

impl SavedState {
    /// Whether a run could have reached it.
    pub(crate) fn is_possible(&self) -> bool {
        let Totals { births, deaths } = self.totals.unwrap_or_default();
        let totals_fit = deaths < U256::MAX / 2 && births <= deaths + self.population;
        totals_fit
            && self.series.is_none_or(|series| self.admits_series(series))
            && self
                .search
                .as_ref()
                .is_none_or(|search| self.admits_search(search))
    }

    fn admits_series(&self, series: Series) -> bool {
        let Some(totals) = self.totals else {
            return false;
        };
        series
            .last_row
            .is_none_or(|row| row.generation <= self.generation)
            && series.totals.births <= totals.births
            && series.totals.deaths <= totals.deaths
    }

    fn admits_search(&self, search: &SavedSearch) -> bool {
        let births_fit = match (search.births, self.totals) {
            (Some(births), Some(totals)) => births <= totals.births,
            (None, None) => true,
            _ => false,
        };
        let first_hashed = search.hashes.generations().next();
        search.generation <= self.generation
            && births_fit
            && first_hashed.is_none_or(|first| first == search.generation)
            && search.hashes.generations().is_sorted_by(|a, b| a < b)
    }
}
