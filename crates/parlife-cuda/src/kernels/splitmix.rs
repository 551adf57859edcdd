//! The generator behind soups.

use parlife_model::splitmix::{ROUNDS, STEP};

use crate::ptx::Long;

/// Output `index` of SplitMix64 seeded with `seed`.
pub(super) fn splitmix<'a>(seed: Long<'a>, index: Long<'a>) -> Long<'a> {
    let mut state = seed + (index + 1) * STEP;
    for (shift, factor) in ROUNDS {
        state = (state ^ state >> u64::from(shift)) * factor;
    }
    state
}
