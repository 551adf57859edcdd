//! Trading cells with other blocks: the block's border goes out as patches, and patches come into ghost tiles.

use parlife_model::engine::{Exchange, Patch};
use parlife_model::{Rect, Result, Span};

use super::record::Slot;
use super::store::TileMap;
use super::writer::SpanWriter;
use crate::kernel::Cells;
use crate::tiles::cuts::Image;
use crate::tiles::tiling::region;

impl TileMap {
    /// Whether the block's border changed since it was last sent.
    pub(crate) fn has_unsent_border(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// Starts sending the parts of the block's border that changed since the last call, and returns them.
    pub(super) fn send_border(&mut self, exchange: &mut dyn Exchange) -> Result<Vec<Patch>> {
        let mut border = Vec::with_capacity(self.unsent.len());
        for area in std::mem::take(&mut self.unsent) {
            border.push(self.patch(area)?);
        }
        exchange.send(&border)?;
        Ok(border)
    }

    fn patch(&self, area: Rect) -> Result<Patch> {
        let mut patch = Patch::empty(self.tiling.to_grid(area));
        if area.width <= Cells::NARROW as u64 {
            for slot in self.slots_in(area) {
                let tile = self.area(slot);
                let part = tile.intersection(area).expect("the tile is in the area");
                let cells = self.cells(slot);
                let rows = cells.read_narrow(self.tiling.shape, &region(part, tile));
                // A narrow patch has one word for each row.
                let words = &mut patch.bits[(part.y - area.y) as usize..];
                for (word, row) in words.iter_mut().zip(rows) {
                    *word |= u64::from(row) << (part.x - area.x);
                }
            }
        } else {
            self.read(area, &mut |span| {
                let row = patch.row_mut(span.y - area.y);
                for (word, x) in row.iter_mut().zip((area.x..).step_by(64)) {
                    *word |= span.word_at(x);
                }
                Ok(())
            })?;
        }
        Ok(patch)
    }

    /// Waits for the other blocks' patches, overwrites the halo wherever they show up in it, and
    /// wakes the tiles that this disturbs.
    pub(super) fn receive_halo(
        &mut self,
        exchange: &mut dyn Exchange,
        own_border: &[Patch],
    ) -> Result<()> {
        let mut ghosts = Vec::new();
        // Around a torus, the halo of a block that is nearly as long as the grid is partly its own border.
        for patch in exchange.receive()?.iter().chain(own_border) {
            let across = self.tiling.x.images(patch.area.x, patch.area.width);
            for rows in self.tiling.y.images(patch.area.y, patch.area.height) {
                for columns in across.clone() {
                    self.overwrite_ghosts(&PatchImage::new(patch, columns, &rows), &mut ghosts)?;
                }
            }
        }
        self.publish_ghosts(ghosts)
    }

    /// Copies an image into the ghosts that it overlaps, and lists these.
    fn overwrite_ghosts(&mut self, image: &PatchImage<'_>, ghosts: &mut Vec<Slot>) -> Result<()> {
        let shape = self.tiling.shape;
        for position in self.tiling.positions(image.area) {
            if !self.tiling.is_ghost(position) {
                continue;
            }
            let slot = self.find_or_add(position)?;
            let tile = self.area(slot);
            let part = tile
                .intersection(image.area)
                .expect("the tile is in the area");
            if image.patch.area.width <= Cells::NARROW as u64 {
                let cells = self.cells_mut(slot);
                cells.write_narrow(shape, &region(part, tile), image.narrow_rows(part));
            } else {
                self.clear(slot, part);
                let mut writer = SpanWriter::default();
                for y in part.y..part.bottom() {
                    let row = Rect {
                        y,
                        height: 1,
                        ..part
                    };
                    writer.write(self, image.row(y), row)?;
                }
                writer.flush(self)?;
            }
            ghosts.push(slot);
        }
        Ok(())
    }

    /// Shows the block what some ghosts now hold.
    fn publish_ghosts(&mut self, mut ghosts: Vec<Slot>) -> Result<()> {
        self.publish(&mut ghosts)?;
        for slot in ghosts {
            if self.cells(slot).is_empty() {
                self.remove(slot);
            }
        }
        Ok(())
    }

    /// Takes over the trade from a map with other tiles, whose cells and halo were written into this one.
    pub(crate) fn take_over_exchange(&mut self, old: &mut Self) -> Result<()> {
        let stored = self.slots.iter();
        let ghosts = stored.filter(|&(&position, _)| self.tiling.is_ghost(position));
        self.publish_ghosts(ghosts.map(|(_, &slot)| slot).collect())?;
        self.unsent = std::mem::take(&mut old.unsent);
        Ok(())
    }
}

/// A patch, in one of the places where it shows up in the block or its halo.
struct PatchImage<'a> {
    patch: &'a Patch,
    /// The part that shows.
    area: Rect,
    // The patch's top-left corner, which wraps around if it is before the halo's start.
    x: u64,
    y: u64,
}

impl<'a> PatchImage<'a> {
    fn new(patch: &'a Patch, columns: Image, rows: &Image) -> Self {
        let area = Rect {
            x: columns.local.start,
            y: rows.local.start,
            width: columns.local.end - columns.local.start,
            height: rows.local.end - rows.local.start,
        };
        Self {
            patch,
            area,
            x: area.x.wrapping_sub(columns.first - patch.area.x),
            y: area.y.wrapping_sub(rows.first - patch.area.y),
        }
    }

    /// The rows of a narrow patch from the top-left corner of `part` on.
    fn narrow_rows(&self, part: Rect) -> impl Iterator<Item = u16> {
        let first_column = part.x.wrapping_sub(self.x);
        let words = &self.patch.bits[part.y.wrapping_sub(self.y) as usize..];
        words.iter().map(move |word| (word >> first_column) as u16)
    }

    #[inline]
    fn row(&self, y: u64) -> Span<'a> {
        Span {
            x: self.x,
            y,
            bits: self.patch.row(y.wrapping_sub(self.y)),
        }
    }
}
