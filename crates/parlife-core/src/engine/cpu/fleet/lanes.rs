//! Sparing most ships the check before each pass.
//!
//! A *lane* is the place of a missing tile in the block, where all ships have one heading. These
//! keep their distances, so a ship that has only lanes ahead of it *cruises* unchecked until the next
//! search. A tile that appears in a lane closes all of them.

use rustc_hash::FxHashMap;

use super::catalogue::REACH;
use super::{Fleet, Flight, Heading};
use crate::Rect;
use crate::engine::cpu::board::Board;
use crate::engine::cpu::tiling::Position;

/// The heading in each lane. While they are being laid out, `None` marks a place that cannot be one.
#[derive(Default)]
pub(in crate::engine::cpu) struct Lanes(FxHashMap<Position, Option<Heading>>);

impl Lanes {
    /// A lone ship needs about three lanes.
    pub(super) const BYTES_A_SHIP: usize = 3 * size_of::<(Position, Option<Heading>)>();

    /// Takes note of a new tile.
    pub(in crate::engine::cpu) fn give_way_to(&mut self, position: Position) {
        if self.0.contains_key(&position) {
            self.0.clear();
        }
    }

    pub(super) fn are_closed(&self) -> bool {
        self.0.is_empty()
    }
}

impl Flight<'_> {
    /// The rectangle around all that is in its reach in the next so many passes.
    fn route(self, passes: u64) -> Rect {
        let [right, down] = self.heading().map(|step| i64::from(step) * passes as i64);
        let now = self.track().grown(REACH);
        now.union(Rect {
            x: now.x.saturating_add_signed(right),
            y: now.y.saturating_add_signed(down),
            ..now
        })
    }
}

impl Fleet {
    /// Lets those ships cruise that can for so many passes. The way must be clear for the first.
    pub(in crate::engine::cpu) fn open_lanes(&mut self, board: &mut Board, passes: u64) {
        let (tiling, Lanes(mut lanes)) = (board.tiling, std::mem::take(&mut board.lanes));
        // Tiles appear beside stored ones all the time, so lanes there would not last.
        let is_remote = |position| {
            !tiling.is_ghost(position)
                && tiling
                    .positions(tiling.area(position).grown(1))
                    .all(|near| !board.slots.contains_key(&near))
        };
        lanes.clear();
        for flight in self.flights() {
            let heading = flight.heading();
            for position in tiling.positions(flight.route(passes)) {
                let lane = lanes
                    .entry(position)
                    .or_insert_with(|| is_remote(position).then_some(heading));
                *lane = lane.filter(|&other| other == heading);
            }
        }
        lanes.retain(|_, heading| heading.is_some());
        self.cruising = 0;
        for index in 0..self.ships.len() {
            let route = self.catalogue.flight(self.ships[index]).route(passes);
            if tiling
                .positions(route)
                .all(|position| lanes.contains_key(&position))
            {
                self.ships.swap(index, self.cruising);
                self.cruising += 1;
            }
        }
        board.lanes = Lanes(lanes);
    }
}
