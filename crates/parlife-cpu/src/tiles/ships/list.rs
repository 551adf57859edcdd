//! All ships of a block: flying them, and putting them back in the tiles.

use parlife_model::{Rect, Result};

use super::catalogue::{Catalogue, PASS};
use super::ship::{Flight, Ship};
use super::squares::Squares;
use crate::kernel::Kernel;
use crate::tiles::map::{Slot, SpanWriter, TileMap};
use crate::tiles::sums::SampleSums;

/// The bytes that are kept at hand for each ship. They serve in turn for checking the ships' way,
/// for reading them in order, and for listing them when the cuts between ranks are planned.
const SCRATCH_A_SHIP: usize = 96;

/// The ships that fly outside a block's tiles.
///
/// A lone glider would keep a tile or two awake for ever. So small objects that reappear displaced
/// after a pass are *launched*: taken out of the tiles, and kept as a place and an entry in a
/// catalogue. The block's live cells are those of the tiles and those of the ships, and no cell is both.
///
/// Launching is a guess. What makes it safe is that before each pass, every ship that would touch
/// anything is *landed*, or put back in the tiles. The tiles and each of the other ships then
/// advance as if alone, and their counts add up.
///
/// Far from everything, that check is rare. A ship that has only [lanes](crate::tiles::lanes::Lanes)
/// ahead of it *cruises* unchecked until the tiles are next searched for ships.
#[derive(Default)]
pub(crate) struct Ships {
    pub(super) catalogue: Catalogue,
    pub(super) list: Vec<Ship>,
    /// How many of them, from the first on, need no check while the lanes are open.
    pub(super) cruising: usize,
    /// The passes until the tiles are next searched.
    pub(super) passes_to_search: u64,
    /// Whether they were put in reading order, to be taken away.
    pub(super) sorted: bool,
    pub(super) squares: Squares,
}

impl Ships {
    /// About what a ship adds to [`Ships::bytes`].
    pub(crate) const BYTES_A_SHIP: u64 = (size_of::<Ship>() + SCRATCH_A_SHIP) as u64;

    /// The same ships, for a copy of the tiles.
    pub(crate) fn copy(&self) -> Self {
        Self {
            catalogue: self.catalogue.clone(),
            list: self.list.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    /// The memory that the ships take, or may take at any time.
    #[inline]
    pub(crate) fn bytes(&self) -> u64 {
        let mut bytes = self.list.capacity() * size_of::<Ship>() + self.catalogue.bytes();
        if !self.sorted {
            bytes += self.list.len() * SCRATCH_A_SHIP;
        }
        bytes as u64
    }

    /// Frees what only a pass needs, so that the same memory can serve for reading the ships.
    pub(crate) fn free_scratch(&mut self) {
        self.squares.shrink();
    }

    pub(super) fn add(&mut self, ship: Ship) {
        if self.list.len() == self.list.capacity() {
            // Doubling would leave too much unused.
            self.list.reserve_exact(16 + self.list.len() / 4);
        }
        self.list.push(ship);
    }

    #[inline]
    pub(super) fn flight(&self, index: usize) -> Flight<'_> {
        self.list[index].flight(&self.catalogue)
    }

    pub(super) fn flights(&self) -> impl Iterator<Item = Flight<'_>> {
        self.list.iter().map(|ship| ship.flight(&self.catalogue))
    }

    /// Adds the ships' samples for the next pass.
    pub(crate) fn add_samples(&self, sums: &mut SampleSums) {
        for flight in self.flights() {
            sums.add(&flight.trajectory.samples);
        }
    }

    /// Advances ships whose way is clear by up to a full pass, and returns their births.
    pub(crate) fn fly(&mut self, generations: u64, kernel: &Kernel) -> u64 {
        let mut births = 0;
        for ship in &mut self.list {
            let flight = ship.flight(&self.catalogue);
            births += u64::from(flight.trajectory.samples[generations as usize - 1].births);
            let bounds = flight.bounds_after(generations);
            ship.x = bounds.x;
            ship.y = bounds.y;
            if generations != PASS {
                ship.entry = self.catalogue.successor(ship.entry, generations, kernel);
            }
        }
        births
    }

    /// Puts every ship back in the tiles, which are searched again before the next pass.
    pub(crate) fn land_all(&mut self, map: &mut TileMap) -> Result<()> {
        self.prepare_for_edit(map);
        for index in (0..self.len()).rev() {
            self.land(index, map, &mut Vec::new())?;
        }
        Ok(())
    }

    /// Leaves no ship in `area`. Those that lie wholly inside are dropped, and those that reach out
    /// of it are landed.
    pub(crate) fn vacate(&mut self, area: Rect, map: &mut TileMap) -> Result<()> {
        self.prepare_for_edit(map);
        for index in (0..self.len()).rev() {
            let bounds = self.flight(index).bounds();
            match bounds.intersection(area) {
                None => (),
                Some(inside) if inside == bounds => {
                    self.list.swap_remove(index);
                }
                Some(_) => {
                    self.land(index, map, &mut Vec::new())?;
                }
            }
        }
        Ok(())
    }

    fn prepare_for_edit(&mut self, map: &mut TileMap) {
        self.cruising = 0;
        self.passes_to_search = 0;
        map.has_unpublished_edits = true;
    }

    /// Puts one ship back in the tiles, lists these, and returns its bounds. The last ship takes its
    /// index. If memory runs out, nothing changes.
    pub(super) fn land(
        &mut self,
        index: usize,
        map: &mut TileMap,
        edited: &mut Vec<Slot>,
    ) -> Result<Rect> {
        let flight = self.flight(index);
        let bounds = flight.bounds();
        map.make_room_for(bounds)?;
        let mut writer = SpanWriter::default();
        flight.for_each_span(&mut |span| {
            let row = Rect {
                y: span.y,
                height: 1,
                ..bounds
            };
            writer.write(map, span, row)
        })?;
        writer.flush(map)?;
        edited.extend(map.slots_in(bounds));
        self.list.swap_remove(index);
        Ok(bounds)
    }
}
