//! Trading cells with other blocks: the rim goes out as patches, and patches come into ghost tiles.

use parlife_model::engine::{Exchange, Patch};
use parlife_model::{Rect, Result, Span};

use super::board::{Board, Slot};
use super::pass::Crew;
use super::rows::{clip, region, row_of};
use crate::kernel::Cells;

impl Board {
    /// Starts sending the parts of the block's rim that changed since the last call, and returns them.
    pub(super) fn send_rim(&mut self, exchange: &mut dyn Exchange) -> Result<Vec<Patch>> {
        let rim: Vec<Patch> = std::mem::take(&mut self.unsent)
            .into_iter()
            .map(|area| self.patch(area))
            .collect::<Result<_>>()?;
        exchange.send(rim.clone())?;
        Ok(rim)
    }

    fn patch(&self, area: Rect) -> Result<Patch> {
        let words = area.width.div_ceil(64) as usize;
        let mut bits = vec![0; words * area.height as usize];
        if area.width <= Cells::STRIP as u64 {
            for slot in self.slots_in(area) {
                let tile = self.area(slot);
                let Some(part) = tile.intersection(area) else {
                    continue;
                };
                self.cells(slot).read_strip(
                    self.tiling.shape,
                    &region(part, tile),
                    |row, cells| {
                        bits[(tile.y + row as u64 - area.y) as usize] |=
                            u64::from(cells) << (part.x - area.x);
                    },
                );
            }
        } else {
            self.read(area, &mut |span| {
                let row = &mut bits[words * (span.y - area.y) as usize..][..words];
                for (word, x) in row.iter_mut().zip((area.x..).step_by(64)) {
                    *word |= span.word_at(x);
                }
                Ok(())
            })?;
        }
        Ok(Patch {
            area: self.tiling.to_grid(area),
            bits,
        })
    }

    /// Waits for the other blocks' patches, overwrites the halo wherever they show up in it, and
    /// wakes the tiles that this disturbs.
    pub(super) fn receive_halo(
        &mut self,
        crew: &Crew,
        exchange: &mut dyn Exchange,
        own_rim: &[Patch],
    ) -> Result<()> {
        let mut ghosts = Vec::new();
        // Around a torus, the halo of a block that is nearly as long as the grid is partly its own rim.
        for patch in exchange.receive()?.iter().chain(own_rim) {
            let columns = self.tiling.x.images(patch.area.x, patch.area.width);
            for (y, rows) in self.tiling.y.images(patch.area.y, patch.area.height) {
                for (x, columns) in columns.clone() {
                    let (width, height) = (columns.end - columns.start, rows.end - rows.start);
                    let image = Rect {
                        x: columns.start,
                        y: rows.start,
                        width,
                        height,
                    };
                    self.overwrite_ghosts(patch, (x, y), image, &mut ghosts)?;
                }
            }
        }
        self.publish_ghosts(crew, ghosts)
    }

    /// Copies the patch's cells from `first` on to the local area `image`, where that is halo.
    fn overwrite_ghosts(
        &mut self,
        patch: &Patch,
        first: (u64, u64),
        image: Rect,
        ghosts: &mut Vec<Slot>,
    ) -> Result<()> {
        let (tiling, words) = (self.tiling, patch.area.width.div_ceil(64) as usize);
        let patch_x = image.x.wrapping_sub(first.0 - patch.area.x);
        for position in tiling
            .positions(image)
            .filter(|&position| tiling.is_ghost(position))
        {
            let (slot, area) = (self.slot(position)?, tiling.area(position));
            let Some(part) = area.intersection(image) else {
                continue;
            };
            let cells = &mut self.bodies[slot as usize].tile.cells;
            let (region, skipped) = (
                region(part, area),
                (first.1 - patch.area.y + part.y - image.y) as usize,
            );
            let span = |row: usize| {
                let bits = &patch.bits[words * (skipped + row - region.rows.start)..][..words];
                Span {
                    x: patch_x,
                    y: area.y + row as u64,
                    bits,
                }
            };
            if part.width <= Cells::STRIP as u64 {
                cells.write_strip(tiling.shape, &region, |row| {
                    span(row).word_at(part.x) as u16
                });
            } else {
                for row in region.rows.clone() {
                    let (mut flips, old) = (
                        row_of(span(row), area),
                        cells.row(self.isa, tiling.shape, row).unwrap_or_default(),
                    );
                    flips.iter_mut().zip(old).for_each(|(new, old)| *new ^= old);
                    if let Some(flips) = clip(flips, area, part) {
                        cells.flip_row(tiling.shape, row, &flips);
                    }
                }
            }
            ghosts.push(slot);
        }
        Ok(())
    }

    /// Shows the block what some ghost tiles now hold.
    pub(super) fn publish_ghosts(&mut self, crew: &Crew, mut ghosts: Vec<Slot>) -> Result<()> {
        self.publish(crew, &mut ghosts)?;
        for slot in ghosts {
            if self.bodies[slot as usize].tile.cells.is_empty() {
                self.remove(slot);
            }
        }
        Ok(())
    }
}
