//! When the engine launches ships and lands them.

use super::CpuEngine;
use super::board::Slot;
use crate::Result;

/// A glider crosses half a small tile in this many passes.
const PASSES_BETWEEN_SEARCHES: u64 = 16;

/// While loading, ships are launched after every so many new tiles, whose memory the next ones reuse.
const TILES_BETWEEN_SEARCHES: usize = 2048;

/// When the tiles are next searched for ships.
#[derive(Default)]
pub(super) struct Searches {
    /// While advancing: the passes to go.
    passes: u64,
    /// While loading, and only then: how many of the awake tiles have been searched.
    tiles: Option<usize>,
}

impl CpuEngine {
    /// Readies the fleet for a pass, and returns the tiles that this edited.
    pub(super) fn dispatch_ships(&mut self) -> Result<Vec<Slot>> {
        let mut edited = Vec::new();
        let Self {
            board,
            fleet,
            searches,
            ..
        } = self;
        if searches.passes == 0 && !board.keeps_empty_tiles {
            fleet.launch(board, 0, &mut edited);
            fleet.land_on_busy_tiles(board, &mut edited)?;
            board.reserve(fleet.bytes())?;
            fleet.clear_the_way(board, &mut edited)?;
            fleet.open_lanes(board, PASSES_BETWEEN_SEARCHES);
            searches.passes = PASSES_BETWEEN_SEARCHES;
        } else {
            fleet.clear_the_way(board, &mut edited)?;
        }
        searches.passes = searches.passes.saturating_sub(1);
        Ok(edited)
    }

    /// Lands the ships before a run of insertions, so that its end has only its own to check.
    #[inline]
    pub(super) fn begin_loading(&mut self) -> Result<()> {
        if self.searches.tiles.is_none() {
            self.board.reserve(0)?;
            self.fleet.land_all(&mut self.board)?;
            self.searches = Searches {
                passes: 0,
                tiles: Some(self.board.awake.len()),
            };
        }
        Ok(())
    }

    #[inline]
    pub(super) fn launch_while_loading(&mut self) -> Result<()> {
        let is_due =
            |&searched: &usize| self.board.awake.len() >= searched + TILES_BETWEEN_SEARCHES;
        if let Some(searched) = self.searches.tiles.filter(is_due)
            && !self.board.keeps_empty_tiles
        {
            self.fleet
                .launch(&mut self.board, searched, &mut Vec::new());
            self.board.drop_void_tiles(searched);
            self.searches.tiles = Some(self.board.awake.len());
            self.board.reserve(self.fleet.bytes())?;
        }
        Ok(())
    }

    /// Cells may have been inserted on a ship after its launch. They must not be counted twice.
    pub(super) fn end_loading(&mut self) -> Result<()> {
        if self.searches.tiles.take().is_some() {
            self.fleet.clear_the_way(&mut self.board, &mut Vec::new())?;
        }
        Ok(())
    }
}
