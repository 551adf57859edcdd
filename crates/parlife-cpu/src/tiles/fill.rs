//! Generating a soup in place, each tile on the thread that first touches its memory.

use parlife_model::{Rect, Result, Soup, Span};
use parlife_simd::{Isa, Task, Word};

use super::board::{Board, Body, Face, Slot};
use super::pass::Crew;
use super::rows::{clip, row_of};
use super::tiling::Tiling;
use super::workers::{Job, Portion};
use crate::kernel::{Cells, Shape};

impl Board {
    /// Stores and wakes every tile of the block.
    pub(super) fn store_all(&mut self) -> Result<()> {
        for position in self.tiling.positions(self.tiling.block()) {
            let slot = self.slot(position)?;
            self.wake(slot);
        }
        Ok(())
    }

    /// Brings to life a soup's cells in every stored tile of the block.
    pub(super) fn fill(&mut self, crew: &Crew, soup: Soup) {
        let slots: Vec<Slot> = self.own_slots().collect();
        let job = Fill {
            soup,
            isa: self.isa,
            tiling: self.tiling,
            faces: &self.faces,
        };
        crew.workers.run(
            &job,
            Portion::new(&slots, &mut self.bodies),
            self.tiling.cost(),
        );
    }
}

struct Fill<'a> {
    soup: Soup,
    isa: Isa,
    tiling: Tiling,
    faces: &'a [Face],
}

impl Job for Fill<'_> {
    type Preview = ();

    fn preview(&self, _: Slot, _: &Body) {}

    fn run(&self, mut portion: Portion<'_>, (): (), _: usize) {
        for &slot in portion.slots {
            let area = self
                .tiling
                .to_grid(self.tiling.area(self.faces[slot as usize].position));
            let cells = &mut portion.body(slot).tile.cells;
            self.isa.run(FillTile {
                soup: self.soup,
                shape: self.tiling.shape,
                area,
                cells,
            });
        }
    }
}

/// A task only so that the compiler may use the instruction set's registers for it.
struct FillTile<'a> {
    soup: Soup,
    shape: Shape,
    area: Rect,
    cells: &'a mut Cells,
}

impl Task for FillTile<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self) {
        let Self {
            soup,
            shape,
            area,
            cells,
        } = self;
        for y in area.y..area.bottom() {
            // Eight words cover the widest tile, wherever it starts.
            let span = Span {
                x: area.x / 64 * 64,
                y,
                bits: &soup.words::<8>(area.x / 64, y),
            };
            if let Some(live) = clip(row_of(span, area), area, area) {
                cells.set_row(shape, (y - area.y) as usize, &live);
            }
        }
    }
}
