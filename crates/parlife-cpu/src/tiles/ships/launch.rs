//! Finding ships in the tiles and taking them out.

use parlife_model::{Rect, Result};

use super::bitboard::Bitboard;
use super::catalogue::{LONGEST, MARGIN, Phase, TOUCH};
use super::list::Ships;
use super::ship::{Flight, Ship, has_room_to_fly};
use crate::kernel::Direction;
use crate::tiles::map::{Slot, TileMap};

/// A tile with more live cells than this is quicker to visit than its ships would be to check.
const CROWD: u64 = 72;

/// Further ships stay in the tiles, so that 32 bits can number the places of all.
const MOST_SHIPS: usize = 1 << 29;

impl Ships {
    /// Launches ships from the tiles from `awake[first]` on that are beside empty space, and lists
    /// the tiles that it edits.
    pub(crate) fn launch(&mut self, map: &mut TileMap, first: usize, edited: &mut Vec<Slot>) {
        for index in first..map.awake().len() {
            let slot = map.awake()[index];
            if map.lacks_a_neighbour(slot) && map.population(slot) <= CROWD {
                self.launch_from(map, slot, edited);
            }
        }
    }

    /// A tile is given up at its first object that is no ship. That keeps the search cheap, and
    /// such a tile would be likely to stay awake anyway.
    fn launch_from(&mut self, map: &mut TileMap, slot: Slot, edited: &mut Vec<Slot>) {
        let mut unsearched = map.area(slot);
        while self.len() < MOST_SHIPS
            && let Some((x, y)) = first_cell(map, slot, unsearched)
            && let Some(ship) = self.ship_at(map, x, y)
        {
            let flight = ship.flight(&self.catalogue);
            if is_busy_ahead(map, slot, flight) {
                return;
            }
            for slot in map.slots_in(flight.bounds()) {
                map.clear(slot, flight.bounds());
                edited.push(slot);
            }
            self.add(ship);
            unsearched.height = unsearched.bottom() - y;
            unsearched.y = y;
        }
    }

    /// The ship that has a live cell at `x`, `y`, if that cell belongs to one.
    fn ship_at(&mut self, map: &TileMap, x: u64, y: u64) -> Option<Ship> {
        if !has_room_to_fly(&map.tiling, x, y) {
            return None;
        }
        let mut bounds = Rect::cell(MARGIN, MARGIN);
        let nearby = bounds.grown(LONGEST - 1 + TOUCH);
        let bitboard = Bitboard::from_tiles(map, x - MARGIN, y - MARGIN, nearby)?;
        // The object grows until nothing else touches it.
        loop {
            let wider = bitboard.bounds(bounds.grown(TOUCH))?;
            if wider == bounds {
                break;
            }
            if wider.width.max(wider.height) > LONGEST {
                return None;
            }
            bounds = wider;
        }
        let pattern = Phase::cut_out(&bitboard, bounds)?.pattern;
        let ship = Ship {
            x: x + bounds.x - MARGIN,
            y: y + bounds.y - MARGIN,
            entry: self.catalogue.identify(pattern, &map.kernel)?,
        };
        has_room_to_fly(&map.tiling, ship.x, ship.y).then_some(ship)
    }

    /// Lands the ships over tiles that other cells keep awake, which would carry them for nothing.
    pub(super) fn land_on_busy_tiles(
        &mut self,
        map: &mut TileMap,
        edited: &mut Vec<Slot>,
    ) -> Result<()> {
        let mut landing = Vec::new();
        for (index, ship) in self.list.iter().enumerate() {
            if let Some(slot) = map.find(map.tiling.position(ship.x, ship.y))
                && is_busy(map, slot)
            {
                landing.push(index);
            }
        }
        self.cruising = 0;
        for index in landing.into_iter().rev() {
            self.land(index, map, edited)?;
        }
        Ok(())
    }
}

/// The first live cell in some whole rows of a tile, in reading order.
fn first_cell(map: &TileMap, slot: Slot, rows: Rect) -> Option<(u64, u64)> {
    let mut first = None;
    map.scan_tile(slot, rows, |row| {
        first = row.extent().map(|columns| (columns.start, row.y));
        false
    });
    first
}

fn is_busy(map: &TileMap, slot: Slot) -> bool {
    map.is_awake(slot) && !map.cells(slot).is_empty()
}

/// Whether a ship in this tile heads for a busy one, where it would soon land again.
fn is_busy_ahead(map: &TileMap, slot: Slot, flight: Flight<'_>) -> bool {
    let (right, down) = flight.heading();
    let offset = (right.signum(), down.signum());
    Direction::ALL
        .into_iter()
        .find(|direction| direction.offset() == offset)
        .and_then(|direction| map.neighbour(slot, direction))
        .is_some_and(|ahead| is_busy(map, ahead))
}
