//! `listing` and `summary`: a run's statistics, with and without its live cells.

use parlife_model::{Result, refuse};

use crate::formats::pairs::{self, PairEncoder};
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
    let mut encoder = pairs::begin(description);
    encoder.closing = format!(
        "Simulated {cycles} cycles on {grid}\n\
         {population} cells alive at end\n\
         Total cell deaths: {}\n\
         Total cell births: {}\n",
        totals.deaths, totals.births
    );
    Ok(encoder)
}
