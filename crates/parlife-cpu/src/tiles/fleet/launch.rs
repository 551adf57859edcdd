//! Finding ships in the tiles and taking them out.

use parlife_model::{Rect, Result};

use super::catalogue::{Frame, LONGEST, MARGIN, TOUCH};
use super::{Fleet, Flight, MOST_SHIPS, Ship};
use crate::kernel::Direction;
use crate::tiles::board::{Board, Slot};

/// A tile with more live cells than this is quicker to visit than its ships would be to check.
const CROWD: u64 = 72;

impl Fleet {
    /// Launches ships from the tiles from `awake[first]` on that are beside empty space, and lists
    /// the tiles that it edits.
    ///
    /// A tile is given up at its first object that is no ship. That keeps the search cheap, and
    /// such a tile would be likely to stay awake anyway.
    pub(in crate::tiles) fn launch(
        &mut self,
        board: &mut Board,
        first: usize,
        edited: &mut Vec<Slot>,
    ) {
        for index in first..board.awake.len() {
            let (slot, mut row) = (board.awake[index], 0);
            if !board.lacks_a_neighbour(slot) || board.cells(slot).population(board.isa) > CROWD {
                continue;
            }
            while self.ships.len() < MOST_SHIPS
                && let Some((x, y)) = board.first_cell(slot, &mut row)
                && let Some(ship) = self.ship_at(board, x, y)
                && !board.is_busy_ahead(slot, self.catalogue.flight(ship))
            {
                let bounds = self.catalogue.flight(ship).bounds(0);
                for slot in board.slots_in(bounds) {
                    board.erase(slot, bounds);
                    edited.push(slot);
                }
                self.add(ship);
            }
        }
    }

    /// Lands the ships over tiles that other cells keep awake, which would carry them for nothing.
    pub(in crate::tiles) fn land_on_busy_tiles(
        &mut self,
        board: &mut Board,
        edited: &mut Vec<Slot>,
    ) -> Result<()> {
        let is_over_busy_tile = |&index: &usize| {
            let ship = self.ships[index];
            let slot = board.slots.get(&board.tiling.position(ship.x, ship.y));
            slot.is_some_and(|&slot| board.is_busy(slot))
        };
        let landing: Vec<usize> = (0..self.ships.len()).filter(is_over_busy_tile).collect();
        self.cruising = 0;
        for index in landing.into_iter().rev() {
            self.land(index, board, edited)?;
        }
        Ok(())
    }

    /// The ship that has a live cell at `x`, `y`, if that cell belongs to one.
    fn ship_at(&mut self, board: &Board, x: u64, y: u64) -> Option<Ship> {
        if !board.has_room_for_plot(x, y) {
            return None;
        }
        let mut bounds = Rect {
            x: MARGIN,
            y: MARGIN,
            width: 1,
            height: 1,
        };
        let plot = board.plot((x - MARGIN, y - MARGIN), bounds.grown(LONGEST - 1 + TOUCH))?;
        while let Some(wider) = plot
            .bounds(bounds.grown(TOUCH))
            .filter(|&wider| wider != bounds)
        {
            bounds = Some(wider).filter(|wider| wider.width.max(wider.height) <= LONGEST)?;
        }
        let class = self
            .catalogue
            .identify(self.kernel, Frame::cut(&plot, bounds)?.figure)?;
        let (x, y) = (x + bounds.x - MARGIN, y + bounds.y - MARGIN);
        board
            .has_room_for_plot(x, y)
            .then_some(Ship { x, y, class })
    }
}

impl Board {
    fn is_busy(&self, slot: Slot) -> bool {
        self.is_awake(slot) && !self.cells(slot).is_empty()
    }

    /// Whether a ship in this tile heads for a busy one, where it would soon land again.
    fn is_busy_ahead(&self, slot: Slot, flight: Flight<'_>) -> bool {
        let step = flight.heading().map(i8::signum).into();
        let ahead = Direction::ALL
            .into_iter()
            .find(|direction| direction.offset() == step);
        ahead
            .and_then(|direction| self.neighbour(slot, direction))
            .is_some_and(|slot| self.is_busy(slot))
    }
}
