//! Keeping the totals of births and deaths.

use parlife_model::{Totals, U256};

/// The births and deaths of a run.
///
/// Engines count only births. Between two edits, every cell that was alive or was born, and is not
/// alive now, has died. So deaths follow from the totals and the population at the last edit. While
/// the cells are being edited the totals stand still, so cells that are put in or taken out by hand
/// are neither births nor deaths.
#[derive(Clone, Copy, Default)]
pub(super) struct Ledger {
    /// The births so far.
    pub(super) births: U256,
    /// The totals at the last edit.
    baseline: Totals,
    /// The population after it, or `None` while edits go on.
    baseline_population: Option<u128>,
}

impl Ledger {
    /// For a run that has come so far.
    pub(super) fn starting_from(totals: Totals, population: u128) -> Self {
        Self {
            births: totals.births,
            baseline: totals,
            baseline_population: Some(population),
        }
    }

    /// The totals at a generation since the last edit, given its births so far and its population.
    pub(super) fn totals_at(&self, births: U256, population: u128) -> Totals {
        let Some(baseline_population) = self.baseline_population else {
            return self.baseline;
        };
        let gains = self.baseline.deaths + baseline_population + births;
        let deaths = gains.saturating_sub(self.baseline.births + population);
        Totals { births, deaths }
    }

    /// Stops the totals for an edit. `population` is called only for the first of several.
    pub(super) fn pause(&mut self, population: impl FnOnce() -> u128) {
        if self.baseline_population.is_some() {
            self.baseline = self.totals_at(self.births, population());
            self.baseline_population = None;
        }
    }

    /// Starts them again for an advance. `population` is called only after an edit.
    pub(super) fn unpause(&mut self, population: impl FnOnce() -> u128) {
        self.baseline_population.get_or_insert_with(population);
    }
}
