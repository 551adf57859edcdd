//! Readying the ships for a pass, and landing those that could not fly it undisturbed.

use parlife_model::{Rect, Result};

use super::bitboard::Bitboard;
use super::catalogue::{MARGIN, PASS, REACH, TOUCH};
use super::list::Ships;
use super::ship::{Flight, has_room_to_fly};
use crate::tiles::map::{Slot, TileMap};

/// A glider crosses half a small tile in this many passes.
const PASSES_BETWEEN_SEARCHES: u64 = 16;

/// With more landings than this, it is quicker to check every ship again than to pick those nearby.
const FEW_LANDINGS: usize = 16;

impl Ships {
    /// Launches and lands ships before a pass, and returns the tiles that this edited.
    pub(crate) fn prepare_pass(&mut self, map: &mut TileMap) -> Result<Vec<Slot>> {
        let mut edited = Vec::new();
        if self.passes_to_search == 0 && !map.keeps_empty_tiles {
            self.launch(map, 0, &mut edited);
            self.land_on_busy_tiles(map, &mut edited)?;
            map.reserve(self.bytes())?;
            self.clear_the_way(map, &mut edited)?;
            self.open_lanes(map);
            self.passes_to_search = PASSES_BETWEEN_SEARCHES;
        } else {
            self.clear_the_way(map, &mut edited)?;
        }
        self.passes_to_search = self.passes_to_search.saturating_sub(1);
        Ok(edited)
    }

    /// Lands ships until none would touch another or the tiles' cells in the next pass, and lists
    /// the tiles that it edits.
    pub(crate) fn clear_the_way(
        &mut self,
        map: &mut TileMap,
        edited: &mut Vec<Slot>,
    ) -> Result<()> {
        let mut blocked = self.blocked_by_ships(self.first_to_check(map));
        let mut landed: Vec<Rect> = Vec::new();
        // A ship that lands changes what the tiles will do, and so may block those around it.
        loop {
            let checks_all = landed.is_empty() || landed.len() > FEW_LANDINGS;
            for index in self.first_to_check(map)..self.len() {
                let flight = self.flight(index);
                let is_in_reach = |bounds: &Rect| are_within(REACH, *bounds, flight.envelope());
                let is_in_doubt = checks_all || landed.iter().any(is_in_reach);
                if is_in_doubt && is_blocked_by_tiles(map, flight) {
                    blocked.push(index);
                }
            }
            if blocked.is_empty() {
                return Ok(());
            }
            blocked.sort_unstable();
            blocked.dedup();
            landed.clear();
            // From the last on, since a landing moves the last ship.
            while let Some(index) = blocked.pop() {
                landed.push(self.land(index, map, edited)?);
            }
        }
    }

    fn first_to_check(&self, map: &TileMap) -> usize {
        if map.lanes.are_closed() {
            0
        } else {
            self.cruising
        }
    }

    /// The indices of the ships from `first` on whose bounds would come within [`TOUCH`] of another's.
    fn blocked_by_ships(&mut self, first: usize) -> Vec<usize> {
        let mut blocked = Vec::new();
        if self.len() < first + 2 {
            return blocked;
        }
        self.squares.reset(self.len() - first);
        for index in first..self.len() {
            let flight = self.list[index].flight(&self.catalogue);
            let area = flight.envelope().grown(TOUCH / 2);
            self.squares.enter(index, area, |other| {
                if would_touch(flight, self.list[other].flight(&self.catalogue)) {
                    blocked.extend([index, other]);
                }
            });
        }
        blocked
    }

    /// Lets those ships cruise that can until the next search. The way must be clear for the first pass.
    fn open_lanes(&mut self, map: &mut TileMap) {
        let mut lanes = std::mem::take(&mut map.lanes);
        let tiling = &map.tiling;
        let route = |flight: Flight<'_>| tiling.positions(flight.route(PASSES_BETWEEN_SEARCHES));
        // Tiles appear beside stored ones all the time, so lanes there would not last.
        let is_remote = |position| {
            if tiling.is_ghost(position) {
                return false;
            }
            let mut around = tiling.positions(tiling.area(position).grown(1));
            around.all(|near| map.find(near).is_none())
        };
        let routes = self.flights().flat_map(|flight| {
            let heading = flight.heading();
            route(flight).map(move |position| (position, heading))
        });
        lanes.lay_out(routes, is_remote, map.spare());

        self.cruising = 0;
        for index in 0..self.len() {
            if route(self.flight(index)).all(|position| lanes.contains(position)) {
                self.list.swap(index, self.cruising);
                self.cruising += 1;
            }
        }
        map.lanes = lanes;
    }
}

#[inline]
fn are_within(distance: u64, one: Rect, other: Rect) -> bool {
    one.grown(distance).intersection(other).is_some()
}

/// Whether the bounds of two ships come within [`TOUCH`] of each other in the next pass.
#[inline]
fn would_touch(one: Flight<'_>, other: Flight<'_>) -> bool {
    let touch_after = |time| are_within(TOUCH, one.bounds_after(time), other.bounds_after(time));
    are_within(TOUCH, one.envelope(), other.envelope()) && (0..PASS).any(touch_after)
}

/// Whether a ship is too near the block's edge, or the tiles' cells would come within [`TOUCH`] of it.
#[inline]
fn is_blocked_by_tiles(map: &TileMap, flight: Flight<'_>) -> bool {
    let Flight { x, y, trajectory } = flight;
    if !has_room_to_fly(&map.tiling, x, y) {
        return true;
    }
    let in_reach = trajectory.envelope.grown(REACH);
    let Some(others) = &mut Bitboard::from_tiles(map, x - MARGIN, y - MARGIN, in_reach) else {
        return false;
    };
    for (generation, phase) in trajectory.phases[..PASS as usize].iter().enumerate() {
        if generation > 0 {
            others.step(&map.kernel);
        }
        if others.rows(phase.bounds.grown(TOUCH)).any(|row| row != 0) {
            return true;
        }
    }
    false
}
