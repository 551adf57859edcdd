//! When a running engine launches ships and lands them.

use parlife_model::Result;

use super::TiledEngine;
use super::board::Slot;

/// A glider crosses half a small tile in this many passes.
const PASSES_BETWEEN_SEARCHES: u64 = 16;

impl TiledEngine {
    /// Readies the fleet for a pass, and returns the tiles that this edited.
    pub(super) fn dispatch_ships(&mut self) -> Result<Vec<Slot>> {
        let mut edited = Vec::new();
        let Self {
            board,
            fleet,
            passes_to_search,
            ..
        } = self;
        if *passes_to_search == 0 && !board.keeps_empty_tiles {
            fleet.launch(board, 0, &mut edited);
            fleet.land_on_busy_tiles(board, &mut edited)?;
            board.reserve(fleet.bytes())?;
            fleet.clear_the_way(board, &mut edited)?;
            fleet.open_lanes(board, PASSES_BETWEEN_SEARCHES);
            *passes_to_search = PASSES_BETWEEN_SEARCHES;
        } else {
            fleet.clear_the_way(board, &mut edited)?;
        }
        *passes_to_search = passes_to_search.saturating_sub(1);
        Ok(edited)
    }
}
