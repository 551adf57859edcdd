//! Storing and dropping tiles, within the memory limit.

use std::iter::Sum;
use std::sync::Mutex;

use parlife_model::{Error, Rect, Result};
use rustc_hash::FxHashMap;

use super::record::{Contents, Header, MISSING, Slot, Status};
use super::workers::Workers;
use crate::kernel::{Border, Cells, Direction, Kernel, Scratch, Shape, TileSamples};
use crate::tiles::lanes::Lanes;
use crate::tiles::sums::SampleSums;
use crate::tiles::tiling::{Position, Scale, Tiling};

/// An engine's memory limit, and the parts of it that are not for tiles. All are in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) limit: u64,
    /// For the ships, and for cells that wait to be stored.
    beside_tiles: u64,
    /// For what the engine does not own, such as copies of its cells.
    pub(crate) outside: u64,
}

impl Budget {
    pub(crate) fn new(limit: u64) -> Self {
        Self {
            limit,
            beside_tiles: 0,
            outside: 0,
        }
    }
}

/// The tiles of a block that matter, and which of them are awake.
///
/// A visit's result depends only on the tile's cells, its halo and the number of generations. So
/// a tile that a visit left unchanged, and whose neighbours' borders did not change either, would
/// repeat that visit for ever. It *sleeps* until a neighbour disturbs it, and its births are
/// added for each pass without a look. A sleeping tile whose cells and halo are all dead is
/// dropped: a missing tile is an empty one asleep.
///
/// Each stored tile has a *slot*, its index in three vectors:
///
/// ```text
/// slots      position ──► slot
/// headers    [slot]       place, border, the neighbours' slots     all threads read them in a pass
/// contents   [slot]       cells, next border, last outcome         each thread has its own share
/// statuses   [slot]       awake or asleep                          changed between passes
/// ```
///
/// So a pass needs no locks, and follows slots from tile to tile with no look-up.
pub(crate) struct TileMap {
    pub(crate) tiling: Tiling,
    pub(crate) kernel: Kernel,
    /// Under a B0 rule an empty tile does not stay empty, so none may be dropped.
    pub(crate) keeps_empty_tiles: bool,
    pub(crate) budget: Budget,
    pub(crate) lanes: Lanes,
    /// Whether awake tiles may hold cells that their borders do not show yet.
    pub(crate) has_unpublished_edits: bool,

    pub(super) slots: FxHashMap<Position, Slot>,
    pub(super) headers: Vec<Header>,
    pub(super) contents: Vec<Contents>,
    pub(super) statuses: Vec<Status>,
    /// Slots of dropped tiles. Their buffers are clear and ready for use.
    free: Vec<Slot>,
    /// The bytes of the buffers that have been freed, as the map is taken apart.
    freed_bytes: u64,
    bytes_a_tile: u64,

    /// The tiles that the next pass visits.
    pub(super) awake: Vec<Slot>,
    /// The births in one pass, summed over every tile's latest visit.
    pub(super) births: u64,
    /// What the tiles that are [`Status::AsleepAndSampled`] add to the samples of a pass.
    pub(super) sleeping_sums: SampleSums,
    /// Parts of the block's border that changed since it was last sent.
    pub(super) unsent: Vec<Rect>,

    pub(super) workers: Workers,
    /// One for each thread, made when it is first needed.
    pub(super) scratch: Box<[Mutex<Option<Box<Scratch>>>]>,
}

impl TileMap {
    pub(crate) fn new(
        tiling: Tiling,
        kernel: Kernel,
        threads: usize,
        budget: Budget,
        keeps_empty_tiles: bool,
    ) -> Self {
        let workers = Workers::new(threads);
        Self {
            tiling,
            kernel,
            keeps_empty_tiles,
            budget,
            lanes: Lanes::default(),
            has_unpublished_edits: false,
            slots: FxHashMap::default(),
            headers: Vec::new(),
            contents: Vec::new(),
            statuses: Vec::new(),
            free: Vec::new(),
            freed_bytes: 0,
            bytes_a_tile: Self::bytes_for(&tiling, 1) as u64,
            awake: Vec::new(),
            births: 0,
            sleeping_sums: SampleSums::default(),
            unsent: Vec::new(),
            scratch: (0..workers.threads()).map(|_| Mutex::new(None)).collect(),
            workers,
        }
    }

    /// An empty map for the same run.
    pub(crate) fn empty_like(&self, tiling: Tiling, budget: Budget) -> Self {
        let threads = self.workers.threads();
        let mut map = Self::new(
            tiling,
            self.kernel.clone(),
            threads,
            budget,
            self.keeps_empty_tiles,
        );
        map.workers = self.workers.clone();
        map
    }

    /// How this map's block would be cut at some scale.
    pub(in crate::tiles) fn tiling_at(&self, scale: Scale) -> Tiling {
        let for_one_thread = self.tiling.at_scale(scale, 1);
        let tiles = for_one_thread.count().min(MISSING.into()) as usize;
        if !self.workers.is_worth_sharing(tiles, for_one_thread.cost()) {
            return for_one_thread;
        }
        // Smaller tiles for more threads only save time, and their halos take memory.
        let for_all = self.tiling.at_scale(scale, self.workers.threads());
        let has_room = Self::check_room_for_all(&for_all, self.budget.limit / 2).is_ok();
        if has_room { for_all } else { for_one_thread }
    }

    /// The number of stored tiles, ghosts included.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// The slot of a tile, if it is stored.
    #[inline]
    pub(crate) fn find(&self, position: Position) -> Option<Slot> {
        self.slots.get(&position).copied()
    }

    /// The slot of a tile, which is created empty and asleep if it is not stored.
    #[inline]
    pub(super) fn find_or_add(&mut self, position: Position) -> Result<Slot> {
        match self.find(position) {
            Some(slot) => Ok(slot),
            None => self.add(position),
        }
    }

    fn add(&mut self, position: Position) -> Result<Slot> {
        let slot = match self.free.pop() {
            Some(slot) => slot,
            None => self.add_slot()?,
        };
        self.slots.insert(position, slot);
        self.lanes.give_way_to(position);

        let tiling = &self.tiling;
        let around = Direction::ALL.map(|direction| tiling.neighbour(position, direction));
        let neighbours = around.map(|place| place.and_then(|place| self.find(place)));
        let header = &mut self.headers[slot as usize];
        header.position = position;
        header.size = tiling.size(position);
        header.neighbours = neighbours.map(|slot| slot.unwrap_or(MISSING));
        header.is_beside_ghost = around.iter().flatten().any(|&place| tiling.is_ghost(place));
        if tiling.is_ghost(position) {
            header.in_grid = None;
        } else {
            header.in_grid = tiling.in_grid(position);
            self.statuses[slot as usize] = Status::Asleep;
        }
        self.point_neighbours_at(slot, slot);
        Ok(slot)
    }

    fn add_slot(&mut self) -> Result<Slot> {
        self.make_room(1)?;
        let shape = self.tiling.shape;
        Ok(self.push_slot(Header::new(shape), Contents::new(shape)))
    }

    /// Sees to it that there is a slot for every tile of the block.
    pub(super) fn add_slots_for_all(&mut self) -> Result<()> {
        let missing = self.slots_missing_for(self.tiling.block());
        self.make_room(missing)?;
        let shape = self.tiling.shape;
        let make_one = || (Header::new(shape), Contents::new(shape));
        let made = self.workers.make(missing, shape.cost(), make_one);
        let first = self.headers.len() as Slot;
        for (header, contents) in made.into_iter().flatten() {
            self.push_slot(header, contents);
        }
        // Free slots are taken from the end.
        self.free.extend((first..self.headers.len() as Slot).rev());
        Ok(())
    }

    fn push_slot(&mut self, header: Header, contents: Contents) -> Slot {
        let slot = self.headers.len() as Slot;
        self.headers.push(header);
        self.contents.push(contents);
        self.statuses.push(Status::NeverVisited);
        slot
    }

    /// Drops a tile whose cells and border are clear.
    pub(super) fn remove(&mut self, slot: Slot) {
        self.point_neighbours_at(slot, MISSING);
        self.slots.remove(&self.headers[slot as usize].position);
        self.statuses[slot as usize] = Status::NeverVisited;
        self.free.push(slot);
    }

    /// Frees a tile's buffers. It must not be read or visited afterwards.
    pub(crate) fn free_buffers(&mut self, slot: Slot) {
        self.contents[slot as usize].tile = Default::default();
        self.headers[slot as usize].border = Default::default();
        self.freed_bytes += buffer_bytes(self.tiling.shape) as u64;
    }

    /// Sets what the neighbours of `slot` have for it.
    fn point_neighbours_at(&mut self, slot: Slot, target: Slot) {
        let neighbours = self.headers[slot as usize].neighbours;
        for (direction, neighbour) in Direction::ALL.into_iter().zip(neighbours) {
            if let Some(header) = self.headers.get_mut(neighbour as usize) {
                header.neighbours[direction.opposite() as usize] = target;
            }
        }
    }

    /// The stored tiles of the block itself, without the ghosts.
    pub(crate) fn own_slots(&self) -> impl Iterator<Item = Slot> {
        let slots = 0..self.statuses.len() as Slot;
        slots.filter(|&slot| self.statuses[slot as usize] != Status::NeverVisited)
    }

    /// The sum of `measure` over those.
    pub(crate) fn sum<T: Sum + Send>(&self, measure: impl Fn(Slot) -> T + Sync) -> T {
        let slots: Vec<Slot> = self.own_slots().collect();
        self.workers.sum(&slots, self.tiling.cost(), measure)
    }

    /// The stored tiles that overlap `area`, in reading order.
    pub(crate) fn slots_in(&self, area: Rect) -> Vec<Slot> {
        let rows = self.tiling.y.indices(area.y, area.bottom());
        let columns = self.tiling.x.indices(area.x, area.right());
        let places =
            (rows.end() - rows.start() + 1).saturating_mul(columns.end() - columns.start() + 1);
        // Whichever is shorter: looking each place up, or going through all that is stored.
        if places <= self.len() as u64 {
            let positions = self.tiling.positions(area);
            return positions
                .filter_map(|position| self.find(position))
                .collect();
        }
        let mut found = Vec::new();
        for (&position, &slot) in &self.slots {
            if rows.contains(&position.row) && columns.contains(&position.column) {
                found.push((position, slot));
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, slot)| slot).collect()
    }

    pub(crate) fn neighbour(&self, slot: Slot, direction: Direction) -> Option<Slot> {
        let neighbour = self.headers[slot as usize].neighbours[direction as usize];
        (neighbour != MISSING).then_some(neighbour)
    }

    pub(crate) fn lacks_a_neighbour(&self, slot: Slot) -> bool {
        self.headers[slot as usize].neighbours.contains(&MISSING)
    }

    /// Where a stored tile's own cells are.
    #[inline]
    pub(crate) fn area(&self, slot: Slot) -> Rect {
        self.tiling.area(self.headers[slot as usize].position)
    }

    #[inline]
    pub(crate) fn cells(&self, slot: Slot) -> &Cells {
        &self.contents[slot as usize].tile.cells
    }

    #[inline]
    pub(super) fn cells_mut(&mut self, slot: Slot) -> &mut Cells {
        &mut self.contents[slot as usize].tile.cells
    }
}

/// Memory.
impl TileMap {
    /// The bytes that so many tiles take, with what the allocator and the table spend on them.
    pub(crate) fn bytes_for(tiling: &Tiling, tiles: u128) -> u128 {
        let records = size_of::<(Header, Contents)>() + 3 * size_of::<(Position, Slot)>();
        tiles.saturating_mul((buffer_bytes(tiling.shape) + records) as u128)
    }

    /// Refuses a tiling whose tiles would not all fit in `limit`.
    pub(crate) fn check_room_for_all(tiling: &Tiling, limit: u64) -> Result<()> {
        let needed = Self::bytes_for(tiling, tiling.count());
        let available = Self::bytes_for(tiling, MISSING.into()).min(limit.into());
        if needed > available {
            return Err(Error::memory(needed, available as u64));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn bytes_a_tile(&self) -> u64 {
        self.bytes_a_tile
    }

    /// The bytes of the stored tiles.
    #[inline]
    pub(crate) fn stored_bytes(&self) -> u64 {
        self.bytes_a_tile * self.len() as u64
    }

    /// The bytes of all slots, with the dropped tiles that wait to be used again.
    #[inline]
    pub(crate) fn slot_bytes(&self) -> u64 {
        self.bytes_a_tile * self.headers.len() as u64 - self.freed_bytes
    }

    /// The bytes of the slots and the lanes.
    #[inline]
    pub(crate) fn memory(&self) -> u64 {
        self.slot_bytes() + self.lanes.bytes()
    }

    fn used(&self) -> u64 {
        self.memory() + self.budget.beside_tiles + self.budget.outside
    }

    /// What is left of the limit.
    pub(crate) fn spare(&self) -> u64 {
        self.budget.limit.saturating_sub(self.used())
    }

    /// Keeps `bytes` of the limit for what is beside the tiles, or refuses if these have taken them.
    pub(crate) fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.budget.beside_tiles = bytes;
        self.make_room(0)
    }

    /// Refuses unless all tiles that overlap `area` can be stored.
    pub(crate) fn make_room_for(&mut self, area: Rect) -> Result<()> {
        self.make_room(self.slots_missing_for(area))
    }

    fn slots_missing_for(&self, area: Rect) -> usize {
        let positions = self.tiling.positions(area);
        let unstored = positions.filter(|&at| self.find(at).is_none()).count();
        unstored.saturating_sub(self.free.len())
    }

    /// Refuses unless so many more slots fit. Lanes only save time, so they make way.
    fn make_room(&mut self, slots: usize) -> Result<()> {
        let wanted = self.bytes_a_tile * slots as u64;
        if self.used() + wanted > self.budget.limit {
            self.lanes = Lanes::default();
        }
        let has_numbers_left = self.headers.len() + slots <= MISSING as usize;
        if self.used() + wanted > self.budget.limit || !has_numbers_left {
            return Err(Error::past_limit(self.budget.limit));
        }
        Ok(())
    }
}

/// What a tile has on the heap: its cells and two borders, each aligned, and its samples.
fn buffer_bytes(shape: Shape) -> usize {
    const ALIGNMENT: usize = 64;

    Cells::bytes(shape) + 2 * Border::bytes(shape) + 3 * ALIGNMENT + size_of::<TileSamples>()
}
