//! The states beyond dead and alive, with which History and Super rules mark cells.

use parlife_model::{Result, refuse};

use crate::metadata::header::Header;

/// A cell that is never born and kills its neighbours. No other mark changes how a pattern evolves.
const BOUNDARY: u64 = 6;

/// The state that a letter from `A` to `X` stands for. Each prefix starts a new page of 24 states.
pub(crate) fn lettered_state(page: u8, letter: u8) -> u64 {
    24 * u64::from(page) + u64::from(letter - b'A') + 1
}

/// Whether a cell in this state is alive, as the odd states are. `spelling` is how the file gave it.
pub(crate) fn is_alive(state: u64, spelling: &[u8], header: &Header) -> Result<bool> {
    let means = || format!("'{}' means state {state}", spelling.escape_ascii());
    match header.states {
        2 if state >= 2 => refuse!(UnsupportedRule, "{}, but the rule has two states", means()),
        states if state >= states.into() => {
            refuse!(
                UnsupportedRule,
                "{}, but the rule has {states} states",
                means()
            )
        }
        _ if state == BOUNDARY => refuse!(
            UnsupportedRule,
            "{}, a boundary cell that kills its neighbours: parlife has only dead and live cells",
            means()
        ),
        _ => Ok(state % 2 == 1),
    }
}
