//! Recognising mistakes by making them.
//!
//! There are about a thousand, counting each way to share the grid. Those that need no run of their
//! own are all tried. The others are tried from the simplest on, until one reproduces the whole
//! output. Few of those are ever run: errors spread by at most a cell a generation, which rules out
//! most seams, and a partition is dropped at its first block that differs. What is run is kept for
//! the rest of the class.

mod parallel;
mod search;
mod serial;

use parlife_core::Result;

use self::search::Fit;
pub(crate) use self::search::{Case, Search};
use super::mistake::Mistake;

/// The mistakes that account for a submission better than the right solution does.
pub(crate) fn diagnose(mut search: Search<'_>) -> Result<Vec<Mistake>> {
    if search.best_fit() == Fit::Whole || search.case.submission.is_silent() {
        return Ok(Vec::new());
    }
    serial::slips(&mut search);
    serial::other_grids(&mut search)?;
    if search.has_right_cells() {
        parallel::one_rank_totals(&mut search)?;
    }
    // Almost any mistake can kill a small pattern, so an empty grid alone is no evidence.
    let submission = search.case.submission;
    let is_telling = submission.cells.population() > 0 || submission.states_totals();
    if search.may_have_wrong_cells() && is_telling {
        serial::wrapping_without_corners(&mut search)?;
        parallel::misprints(&mut search)?;
        parallel::dropped_rows(&mut search)?;
        serial::other_rules(&mut search)?;
        parallel::no_halo_exchange(&mut search)?;
        serial::in_place(&mut search)?;
        parallel::halos_without_corners(&mut search)?;
    }
    Ok(search.into_mistakes())
}
