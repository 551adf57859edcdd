//! Landing the ships that could not fly a pass undisturbed.

use parlife_model::{Rect, Result};

use super::catalogue::{MARGIN, REACH, TOUCH};
use super::{Fleet, Flight};
use crate::kernel::HALO;
use crate::kernel::Kernel;
use crate::tiles::board::{Board, Slot};

/// With more landings than this, it is quicker to check every ship again than to pick those nearby.
const FEW_LANDINGS: usize = 16;

impl Fleet {
    /// Lands ships until none would touch another or the tiles' cells in the next pass, and lists
    /// the tiles that it edits.
    pub(in crate::tiles) fn clear_the_way(
        &mut self,
        board: &mut Board,
        edited: &mut Vec<Slot>,
    ) -> Result<()> {
        let mut blocked = self.blocked_by_ships(self.first_to_check(board));
        let mut landed: Vec<Rect> = Vec::new();
        // A ship that lands changes what the tiles will do, and so may block those around it.
        loop {
            let check_all = !(1..=FEW_LANDINGS).contains(&landed.len());
            for (index, &ship) in self
                .ships
                .iter()
                .enumerate()
                .skip(self.first_to_check(board))
            {
                let flight = self.catalogue.flight(ship);
                let in_reach =
                    |bounds: &Rect| bounds.grown(REACH).intersection(flight.track()).is_some();
                if (check_all || landed.iter().any(in_reach)) && board.blocks(self.kernel, flight) {
                    blocked.push(index);
                }
            }
            if blocked.is_empty() {
                return Ok(());
            }
            blocked.sort_unstable();
            blocked.dedup();
            landed.clear();
            while let Some(index) = blocked.pop() {
                landed.push(self.land(index, board, edited)?);
            }
        }
    }

    fn first_to_check(&self, board: &Board) -> usize {
        if board.lanes.are_closed() {
            0
        } else {
            self.cruising
        }
    }

    /// The indices of the ships from `first` on whose bounds would come within [`TOUCH`] of another's.
    fn blocked_by_ships(&mut self, first: usize) -> Vec<usize> {
        let Self {
            ships,
            catalogue,
            squares,
            ..
        } = self;
        if ships.len() < first + 2 {
            return Vec::new();
        }
        let touch = |a: Rect, b: Rect| a.grown(TOUCH).intersection(b).is_some();
        let mut blocked = Vec::new();
        squares.reset(ships.len() - first);
        for (index, &ship) in ships.iter().enumerate().skip(first) {
            let own = catalogue.flight(ship);
            squares.enter(index, own.track().grown(TOUCH / 2), |other_index| {
                let other = catalogue.flight(ships[other_index]);
                if touch(own.track(), other.track())
                    && (0..HALO)
                        .any(|generation| touch(own.bounds(generation), other.bounds(generation)))
                {
                    blocked.extend([index, other_index]);
                }
            });
        }
        blocked
    }
}

impl Board {
    /// Whether a ship is too near the block's edge, or the tiles' cells would come within [`TOUCH`] of it.
    #[inline]
    fn blocks(&self, kernel: Kernel, Flight { ship, course }: Flight<'_>) -> bool {
        if !self.has_room_for_plot(ship.x, ship.y) {
            return true;
        }
        self.plot(
            (ship.x - MARGIN, ship.y - MARGIN),
            course.track.grown(REACH),
        )
        .is_some_and(|mut plot| {
            course.frames[..HALO as usize].iter().any(|frame| {
                let touches = plot.rows(frame.bounds.grown(TOUCH)).any(|row| row != 0);
                kernel.step(&mut plot);
                touches
            })
        })
    }
}
