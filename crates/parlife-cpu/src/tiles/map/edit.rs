//! Editing the tiles' cells. Each edit wakes its tiles, and leaves their borders to be published.

use parlife_model::{Rect, Result, Soup};
use parlife_simd::{Isa, Word};

use super::portion::Portion;
use super::record::{Contents, Header, Slot};
use super::store::{Budget, TileMap};
use super::workers::TileTask;
use crate::kernel::{Bit, Cells, HALO, RowCutter, Shape, ShapeTask};
use crate::tiles::tiling::{Position, Tiling, region};

/// The most cells that [`TileMap::set_cells`] takes.
pub(crate) const CELLS_AT_ONCE: usize = 64;

impl TileMap {
    /// Brings to life up to [`CELLS_AT_ONCE`] single cells.
    pub(crate) fn set_cells(&mut self, cells: &[(u64, u64)]) -> Result<()> {
        let mut places = [(0, Bit::default()); CELLS_AT_ONCE];
        for (place, &(x, y)) in places.iter_mut().zip(cells) {
            let (position, bit) = self.locate(x, y);
            *place = (self.slot_to_edit(position)?, bit);
        }
        // Cells in random order miss the cache. In a loop this short, the misses overlap.
        for &(slot, bit) in &places[..cells.len()] {
            self.cells_mut(slot).set(bit);
        }
        Ok(())
    }

    /// Kills a tile's cells inside `area`.
    pub(crate) fn clear(&mut self, slot: Slot, area: Rect) {
        let tile = self.area(slot);
        let Some(part) = tile.intersection(area) else {
            return;
        };
        self.wake(slot);
        let shape = self.tiling.shape;
        self.cells_mut(slot).clear(shape, &region(part, tile));
    }

    /// Stores and wakes every tile of the block.
    pub(crate) fn store_all(&mut self) -> Result<()> {
        self.add_slots_for_all()?;
        for position in self.tiling.positions(self.tiling.block()) {
            self.slot_to_edit(position)?;
        }
        Ok(())
    }

    /// Brings to life a soup's cells all over the block.
    pub(crate) fn fill(&mut self, soup: Soup) -> Result<()> {
        self.has_unpublished_edits = true;
        self.store_all()?;
        let slots: Vec<Slot> = self.own_slots().collect();
        let task = Fill {
            soup,
            isa: self.kernel.isa,
            tiling: &self.tiling,
            headers: &self.headers,
        };
        let all = Portion::new(&slots, &mut self.contents);
        self.workers.run(&task, all, self.tiling.cost());
        Ok(())
    }

    /// A map with the same cells in its block, all of them awake, and with no ghosts.
    pub(crate) fn copy_block(&self) -> Result<Self> {
        let mut copy = self.empty_like(self.tiling, Budget::new(self.budget.limit));
        copy.has_unpublished_edits = true;
        for slot in self.own_slots() {
            if self.keeps_empty_tiles || !self.cells(slot).is_empty() {
                let new = copy.slot_to_edit(self.headers[slot as usize].position)?;
                copy.cells_mut(new).copy_from(self.cells(slot));
            }
        }
        Ok(copy)
    }

    #[inline]
    pub(super) fn slot_to_edit(&mut self, position: Position) -> Result<Slot> {
        let slot = self.find_or_add(position)?;
        self.wake(slot);
        Ok(slot)
    }
}

/// Generates a soup in place.
struct Fill<'a> {
    soup: Soup,
    isa: Isa,
    tiling: &'a Tiling,
    headers: &'a [Header],
}

impl TileTask for Fill<'_> {
    type Preview = ();

    fn preview(&self, _: Slot, _: &Contents) {}

    fn run(&self, mut portion: Portion<'_>, (): (), _: usize) {
        let shape = self.tiling.shape;
        for &slot in portion.slots {
            let local = self.tiling.area(self.headers[slot as usize].position);
            let task = FillTile {
                soup: self.soup,
                area: self.tiling.to_grid(local),
                cells: &mut portion.contents(slot).tile.cells,
            };
            shape.run(self.isa, task);
        }
    }
}

struct FillTile<'a> {
    soup: Soup,
    /// In grid coordinates.
    area: Rect,
    cells: &'a mut Cells,
}

impl ShapeTask for FillTile<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self, shape: Shape) {
        const AT_ONCE: usize = 8;

        let area = self.area;
        let own = region(area, area);
        let first_word = area.x / 64;
        let words = (area.right().div_ceil(64) - first_word) as usize;
        // A word for the halo, and then enough for the widest tile wherever it starts.
        let mut bits = [0; 1 + Shape::MOST_PLANES + AT_ONCE];
        let origin = 64 + (area.x % 64) as usize - HALO;
        let mut cutter = RowCutter::new();
        cutter.fit(shape, &own.columns);
        for (y, grid_y) in own.rows.zip(area.y..) {
            for start in (0..words).step_by(AT_ONCE) {
                let cells = self
                    .soup
                    .words::<AT_ONCE>(first_word + start as u64, grid_y);
                bits[1 + start..][..AT_ONCE].copy_from_slice(&cells);
            }
            if let Some(row) = cutter.cut(shape, &bits, origin) {
                self.cells.insert_row::<W>(shape, y, row);
            }
        }
    }
}
