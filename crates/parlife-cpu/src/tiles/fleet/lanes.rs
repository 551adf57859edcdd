//! Sparing most ships the check before each pass.
//!
//! A *lane* is the place of a missing tile in the block, where all ships have one heading. These
//! keep their distances, so a ship that has only lanes ahead of it *cruises* unchecked until the next
//! search. A tile that appears in a lane closes all of them.

use parlife_model::Rect;
use rustc_hash::FxHashMap;

use super::catalogue::REACH;
use super::{Fleet, Flight, Heading};
use crate::tiles::board::Board;
use crate::tiles::tiling::Position;

/// The heading in each lane. While they are being laid out, `None` marks a place that cannot be one.
#[derive(Default)]
pub(in crate::tiles) struct Lanes {
    headings: FxHashMap<Position, Option<Heading>>,
    /// The most places that the map has had room for.
    capacity: usize,
}

impl Lanes {
    /// The map has a byte of its own for each entry, and keeps an eighth of them free.
    const BYTES_A_LANE: usize = (size_of::<(Position, Option<Heading>)>() + 1) * 8 / 7 + 1;

    pub(in crate::tiles) fn bytes(&self) -> u64 {
        (self.capacity * Self::BYTES_A_LANE) as u64
    }

    /// Takes note of a new tile.
    pub(in crate::tiles) fn give_way_to(&mut self, position: Position) {
        if self.headings.contains_key(&position) {
            self.headings.clear();
        }
    }

    pub(super) fn are_closed(&self) -> bool {
        self.headings.is_empty()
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
    pub(in crate::tiles) fn open_lanes(&mut self, board: &mut Board, passes: u64) {
        let tiling = board.tiling;
        let mut lanes = std::mem::take(&mut board.lanes).headings;
        // The map may have room for twice its entries, and leaves as much behind as it grows. All
        // that gets half of the spare memory at most.
        let affordable = board.spare() / (8 * Lanes::BYTES_A_LANE) as u64;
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
                // Once the memory is used up, places that have not come up yet get no lane.
                let is_full = lanes.len() as u64 >= affordable;
                if let Some(lane) = lanes.get_mut(&position) {
                    *lane = lane.filter(|&other| other == heading);
                } else if !is_full {
                    lanes.insert(position, is_remote(position).then_some(heading));
                }
            }
        }
        let capacity = lanes.capacity();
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
        board.lanes = Lanes {
            headings: lanes,
            capacity,
        };
    }
}
