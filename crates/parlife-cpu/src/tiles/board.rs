//! The stored tiles of a block, and which of them are awake.
//!
//! A visit's result depends only on the tile's cells, its ring and the number of generations. So
//! a tile that a visit left unchanged, and whose neighbours' rims did not change either, would
//! repeat that visit for ever. It *sleeps* until a neighbour disturbs it, and its births are
//! added for each pass without a look. A sleeping tile whose cells and ring are all dead is
//! dropped: a missing tile is an empty one asleep.
//!
//! Each tile has a *slot*, its index in several vectors. They are apart so that a pass can share
//! all `faces` among threads while each thread holds its own `bodies`.

use std::sync::{Mutex, OnceLock};

use parlife_model::{CellHash, Rect, Result};
use parlife_simd::Isa;
use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::census::Sums;
use super::fleet::Lanes;
use super::pass::Crew;
use super::tiling::{Position, Tiling};
use crate::kernel::{Cells, Direction, HALO, Outcome, Region, Rim, Scratch, Size, Tile};

pub(super) type Slot = u32;

/// The slot of a neighbour that is not stored.
pub(super) const MISSING: Slot = Slot::MAX;

/// What a pass reads of a tile.
pub(super) struct Face {
    pub(super) position: Position,
    pub(super) size: Size,
    pub(super) rim: Rim,
    /// The neighbours' slots, by direction.
    pub(super) links: [Slot; 8],
    pub(super) inside: Option<Region>,
    /// Whether a neighbour is a ghost, so that a visit must wait for the halo.
    pub(super) by_halo: bool,
}

/// What a pass changes in a tile.
pub(super) struct Body {
    pub(super) tile: Tile,
    pub(super) outcome: Outcome,
    /// This tile's share of [`Board::births`].
    births: u32,
    /// Kept while the tile sleeps.
    hash: OnceLock<CellHash>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Asleep,
    /// Asleep, and its counts are part of [`Board::sleeping`].
    Counted,
    Awake,
    /// Just visited, and about to sleep unless something wakes it.
    Drowsy,
    /// Part of the halo, or an unused slot.
    Inert,
}

pub(super) struct Board {
    pub(super) tiling: Tiling,
    pub(super) isa: Isa,
    pub(super) faces: Vec<Face>,
    pub(super) bodies: Vec<Body>,
    states: Vec<State>,
    pub(super) slots: FxHashMap<Position, Slot>,
    /// Slots of dropped tiles. Their buffers are clear and ready for use.
    pub(super) free: Vec<Slot>,
    /// How many slots have lost their buffers, as the board is taken apart.
    pub(super) drained: usize,
    /// The tiles that the next pass visits.
    pub(super) awake: Vec<Slot>,
    /// The births in one pass, summed over every tile's latest visit.
    pub(super) births: u64,
    /// What the sleeping tiles add to a census, as far as they have been counted.
    pub(super) sleeping: Sums,
    /// Parts of the block's rim, in local coordinates, that changed since it was last sent.
    pub(super) unsent: Vec<Rect>,
    /// Places where ships count on no tile being stored.
    pub(super) lanes: Lanes,
    /// Under a B0 rule an empty tile does not stay empty, so none may be dropped.
    pub(super) keeps_empty_tiles: bool,
    pub(super) budget: Budget,
    /// One for each thread, made when it is first needed.
    pub(super) scratch: Box<[Mutex<Option<Scratch>>]>,
}

impl Board {
    pub(super) fn new(
        tiling: Tiling,
        crew: &Crew,
        budget: Budget,
        keeps_empty_tiles: bool,
    ) -> Self {
        Self {
            tiling,
            isa: crew.kernel.isa(),
            faces: Vec::new(),
            bodies: Vec::new(),
            states: Vec::new(),
            slots: FxHashMap::default(),
            free: Vec::new(),
            drained: 0,
            awake: Vec::new(),
            births: 0,
            sleeping: Sums::default(),
            unsent: Vec::new(),
            lanes: Lanes::default(),
            keeps_empty_tiles,
            budget,
            scratch: (0..crew.workers.threads())
                .map(|_| Mutex::new(None))
                .collect(),
        }
    }

    /// The slot of a tile, which is created empty and asleep if it is not stored.
    #[inline]
    pub(super) fn slot(&mut self, position: Position) -> Result<Slot> {
        self.slots
            .get(&position)
            .copied()
            .map_or_else(|| self.add(position), Ok)
    }

    fn add(&mut self, position: Position) -> Result<Slot> {
        let slot = match self.free.pop() {
            Some(slot) => slot,
            None => self.grow(position)?,
        };
        self.slots.insert(position, slot);
        self.lanes.give_way_to(position);
        let (tiling, ghost) = (self.tiling, self.tiling.is_ghost(position));
        let around = Direction::ALL.map(|direction| tiling.neighbour(position, direction));
        let face = &mut self.faces[slot as usize];
        face.position = position;
        face.size = tiling.size(position);
        face.links = around.map(|other| {
            other
                .and_then(|other| self.slots.get(&other).copied())
                .unwrap_or(MISSING)
        });
        face.inside = if ghost { None } else { tiling.inside(position) };
        face.by_halo = around
            .into_iter()
            .flatten()
            .any(|other| tiling.is_ghost(other));
        self.states[slot as usize] = if ghost { State::Inert } else { State::Asleep };
        self.point_neighbours_at(slot, slot);
        Ok(slot)
    }

    fn grow(&mut self, position: Position) -> Result<Slot> {
        let (slot, shape) = (self.faces.len() as Slot, self.tiling.shape);
        self.make_room(1)?;
        let tile = Tile {
            cells: Cells::new(shape),
            next_rim: Rim::new(shape),
            counts: None,
        };
        self.bodies.push(Body {
            tile,
            outcome: Outcome::default(),
            births: 0,
            hash: OnceLock::new(),
        });
        let (size, rim, links) = (Size::default(), Rim::new(shape), [MISSING; 8]);
        self.faces.push(Face {
            position,
            size,
            rim,
            links,
            inside: None,
            by_halo: false,
        });
        self.states.push(State::Inert);
        Ok(slot)
    }

    /// Drops a tile whose cells and rim are clear.
    pub(super) fn remove(&mut self, slot: Slot) {
        self.point_neighbours_at(slot, MISSING);
        self.slots.remove(&self.faces[slot as usize].position);
        self.states[slot as usize] = State::Inert;
        self.free.push(slot);
    }

    /// Drops the tiles from `awake[first]` on that a visit would only find void.
    pub(super) fn drop_void_tiles(&mut self, first: usize) {
        for slot in self.awake.split_off(first) {
            let around = self.faces[slot as usize].links.into_iter().chain([slot]);
            let mut faces = around.filter_map(|slot| self.faces.get(slot as usize));
            if self.cells(slot).is_empty() && faces.all(|face| face.rim.is_clear()) {
                self.births -= u64::from(std::mem::take(&mut self.bodies[slot as usize].births));
                self.remove(slot);
            } else {
                self.awake.push(slot);
            }
        }
    }

    fn point_neighbours_at(&mut self, slot: Slot, target: Slot) {
        for (direction, link) in Direction::ALL
            .into_iter()
            .zip(self.faces[slot as usize].links)
        {
            if let Some(neighbour) = self.faces.get_mut(link as usize) {
                neighbour.links[direction.opposite() as usize] = target;
            }
        }
    }

    /// The stored tiles of the block itself, without the halo.
    pub(super) fn own_slots(&self) -> impl Iterator<Item = Slot> {
        (0..)
            .zip(&self.states)
            .filter_map(|(slot, &state)| (state != State::Inert).then_some(slot))
    }

    pub(super) fn neighbour(&self, slot: Slot, direction: Direction) -> Option<Slot> {
        Some(self.faces[slot as usize].links[direction as usize]).filter(|&link| link != MISSING)
    }

    pub(super) fn lacks_a_neighbour(&self, slot: Slot) -> bool {
        self.faces[slot as usize].links.contains(&MISSING)
    }

    pub(super) fn is_awake(&self, slot: Slot) -> bool {
        self.states[slot as usize] == State::Awake
    }

    /// A tile's hash, which `compute` gives if it is not known.
    pub(super) fn hash(&self, slot: Slot, compute: impl FnOnce() -> CellHash) -> CellHash {
        if self.is_awake(slot) {
            compute()
        } else {
            *self.bodies[slot as usize].hash.get_or_init(compute)
        }
    }

    #[inline]
    pub(super) fn wake(&mut self, slot: Slot) {
        match self.states[slot as usize] {
            State::Awake | State::Inert => return,
            State::Drowsy => (),
            asleep @ (State::Asleep | State::Counted) => {
                let body = &mut self.bodies[slot as usize];
                body.hash.take();
                if asleep == State::Counted {
                    self.sleeping.remove(&body.tile);
                }
                self.awake.push(slot);
            }
        }
        self.states[slot as usize] = State::Awake;
    }

    /// Wakes the tiles that fell asleep without a full census, so that they get one.
    pub(super) fn wake_uncounted(&mut self) {
        for slot in 0..self.states.len() as Slot {
            if self.states[slot as usize] == State::Asleep {
                self.wake(slot);
            }
        }
    }

    pub(super) fn wake_all(&mut self) {
        (0..self.states.len() as Slot).for_each(|slot| self.wake(slot));
    }

    /// Takes note of what the visits to all awake tiles did.
    pub(super) fn record_visits(&mut self) {
        for &slot in &self.awake {
            let body = &mut self.bodies[slot as usize];
            self.births = self.births - u64::from(body.births) + u64::from(body.outcome.births);
            body.births = body.outcome.births;
            if !body.outcome.changed {
                self.states[slot as usize] = State::Drowsy;
            }
        }
    }

    /// Decides which tiles the next pass visits, and stores those that are missing.
    pub(super) fn conclude_pass(&mut self) -> Result<()> {
        let mut visited = std::mem::take(&mut self.awake);
        for &slot in &visited {
            self.show_rim(slot)?;
        }
        visited.retain(|&slot| {
            if self.states[slot as usize] == State::Drowsy {
                self.put_to_sleep(slot);
            }
            self.is_awake(slot)
        });
        visited.append(&mut self.awake);
        self.awake = visited;
        Ok(())
    }

    fn put_to_sleep(&mut self, slot: Slot) {
        let Body { tile, outcome, .. } = &self.bodies[slot as usize];
        if outcome.void && !self.keeps_empty_tiles {
            self.remove(slot);
        } else if outcome.counted_all {
            self.sleeping.add(tile);
            self.states[slot as usize] = State::Counted;
        } else {
            self.states[slot as usize] = State::Asleep;
        }
    }

    /// Lets the neighbours see the rim that a visit published, and wakes those that it disturbs.
    pub(super) fn show_rim(&mut self, slot: Slot) -> Result<()> {
        let (face, body) = (
            &mut self.faces[slot as usize],
            &mut self.bodies[slot as usize],
        );
        std::mem::swap(&mut face.rim, &mut body.tile.next_rim);
        let (position, links, by_halo) = (face.position, face.links, face.by_halo);
        for direction in body.outcome.disturbed {
            let link = links[direction as usize];
            if link != MISSING && !by_halo {
                self.wake(link);
            } else if let Some(neighbour) = self.tiling.neighbour(position, direction) {
                if !self.tiling.is_ghost(neighbour) {
                    let neighbour = self.slot(neighbour)?;
                    self.wake(neighbour);
                } else if !self.tiling.is_ghost(position) {
                    self.unsent
                        .extend(side(self.tiling.area(position), direction));
                }
            }
        }
        Ok(())
    }
}

/// The cells of `area` within [`HALO`] of one side. A corner is part of two sides and needs no word of its own.
fn side(area: Rect, direction: Direction) -> Option<Rect> {
    let (width, height) = (area.width.min(HALO), area.height.min(HALO));
    match direction {
        Direction::North => Some(Rect { height, ..area }),
        Direction::South => Some(Rect {
            y: area.bottom() - height,
            height,
            ..area
        }),
        Direction::West => Some(Rect { width, ..area }),
        Direction::East => Some(Rect {
            x: area.right() - width,
            width,
            ..area
        }),
        _ => None,
    }
}
