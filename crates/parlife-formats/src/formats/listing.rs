//! `listing` and `summary`: a run's statistics, with and without its live cells.

use parlife_model::{Result, refuse};

use crate::encode::pairs::PairEncoder;
use crate::metadata::description::Description;

pub(crate) fn begin(description: &Description) -> Result<PairEncoder> {
    let Description {
        grid,
        cycles,
        population,
        totals,
        ..
    } = *description;
    let Some(totals) = totals else {
        refuse!(
            UnfitFormat,
            "a summary shows births and deaths, which were not counted"
        )
    };
    let summary = format!(
        "Simulated {cycles} cycles on {grid}\n\
         {population} cells alive at end\n\
         Total cell deaths: {}\n\
         Total cell births: {}\n",
        totals.deaths, totals.births
    );
    Ok(PairEncoder::with_commas(grid).followed_by(summary))
}
