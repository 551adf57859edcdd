//! Filling the margin around a block: from other blocks' borders, and from its own far side.

use std::ops::Range;

use parlife_model::engine::{Exchange, Patch};
use parlife_model::{Rect, Result, Span};

use super::rectangles::{difference, rect, union};
use super::subdomain::{Extent, Subdomain};
use crate::frame::Frame;
use crate::kernels::write::Placement;

/// The patches that the last exchange brought, each with the parts of the margin that it fills.
#[derive(Default)]
pub(super) struct Halo {
    patches: Vec<(Patch, Vec<Placement>)>,
}

impl Halo {
    /// A rectangle around the live cells.
    pub(super) fn bounds(&self) -> Option<Rect> {
        let mut bounds = None;
        for (patch, placements) in &self.patches {
            let live_rows = rows(patch, (0, 0)).filter_map(Span::live_part);
            let Some(live) = live_rows.reduce(Rect::union) else {
                continue;
            };
            for Placement { part, corner } in placements {
                bounds = union(bounds, moved(live, *corner).intersection(*part));
            }
        }
        bounds
    }
}

impl Subdomain {
    /// Starts sending the block's border to the other blocks, and gives it.
    ///
    /// Every rank runs this engine, and sends all of its border that has live cells, changed or not.
    /// So no rank has to remember the last halo.
    pub(super) fn send_border(
        &self,
        frame: Option<&Frame>,
        exchange: &mut dyn Exchange,
    ) -> Result<Vec<Patch>> {
        let border = match frame {
            Some(frame) => self.border(frame)?,
            None => Vec::new(),
        };
        exchange.send(&border)?;
        Ok(border)
    }

    /// Waits for the other blocks' borders, and gives the halo.
    pub(super) fn receive_halo(
        &self,
        exchange: &mut dyn Exchange,
        own_border: Vec<Patch>,
    ) -> Result<Halo> {
        let mut halo = Halo::default();
        // Around a torus, the halo of a block that is nearly as long as the grid is partly its own border.
        for patch in exchange.receive()?.into_iter().chain(own_border) {
            let placements = self.placements(patch.area);
            if !placements.is_empty() {
                halo.patches.push((patch, placements));
            }
        }
        Ok(halo)
    }

    /// Wherever a rectangle of the grid shows up in the halo.
    fn placements(&self, area: Rect) -> Vec<Placement> {
        let with_halo = rect(self.x.halo(), self.y.halo());
        let sides = difference(with_halo, self.block);
        let mut placements = Vec::new();
        for right in self.x.offsets() {
            for down in self.y.offsets() {
                let corner = (area.x.wrapping_add(right), area.y.wrapping_add(down));
                let image = moved(area, (right, down));
                let parts = sides.iter().filter_map(|side| side.intersection(image));
                placements.extend(parts.map(|part| Placement { part, corner }));
            }
        }
        placements
    }

    /// The patches of the block's border that have live cells.
    fn border(&self, frame: &Frame) -> Result<Vec<Patch>> {
        let mut border = Vec::new();
        for side in self.border_sides() {
            let Some(side) = side.intersection(frame.area) else {
                continue;
            };
            frame.read(side, &mut |patch| {
                if patch.bits.iter().any(|&word| word != 0) {
                    border.push(patch);
                }
                Ok(())
            })?;
        }
        Ok(border)
    }

    /// Replaces all that is stale in a frame.
    pub(super) fn renew_margin(&self, frame: &Frame, halo: &Halo) -> Result<()> {
        if self.has_neighbours() {
            for side in difference(frame.area, self.block) {
                frame.clear(side)?;
            }
            for (patch, placements) in &halo.patches {
                frame.paste(patch, placements)?;
            }
        }
        self.wrap_around(frame)
    }

    /// Renews the margins that are copies of the block's own far sides.
    pub(super) fn wrap_around(&self, frame: &Frame) -> Result<()> {
        let area = frame.area;
        for (columns, x) in wrappings(self.x, area.x..area.right()) {
            frame.copy(rect(columns, area.y..area.bottom()), frame, (x, area.y))?;
        }
        for (rows, y) in wrappings(self.y, area.y..area.bottom()) {
            frame.copy(rect(area.x..area.right(), rows), frame, (area.x, y))?;
        }
        Ok(())
    }
}

/// What is left at coordinates from 0 on of a rectangle, after a move that may have wrapped round.
fn moved(area: Rect, (right, down): (u64, u64)) -> Rect {
    let visible = |start: u64, length| {
        let [start, end] = [start, start.wrapping_add(length)].map(|at| (at as i64).max(0) as u64);
        start..end
    };
    rect(
        visible(area.x.wrapping_add(right), area.width),
        visible(area.y.wrapping_add(down), area.height),
    )
}

/// The rows of a patch whose corner is moved to `(x, y)`.
pub(super) fn rows(patch: &Patch, (x, y): (u64, u64)) -> impl Iterator<Item = Span<'_>> {
    (0..patch.area.height).map(move |row| Span {
        x,
        y: y.wrapping_add(row),
        bits: patch.row(row),
    })
}

/// The copies that repeat a block all along `frame`, each as its destination and the start of its source.
/// A frame that lacks part of the margin needs none, because no live cell is near the seam.
fn wrappings(extent: Extent, frame: Range<u64>) -> Vec<(Range<u64>, u64)> {
    let mut copies = Vec::new();
    let with_margin = extent.with_margin();
    if !extent.wraps_onto_itself() || frame.start > with_margin.start || frame.end < with_margin.end
    {
        return copies;
    }
    let mut done = extent.block();
    let period = done.end - done.start;
    // Each round copies from as many whole turns away as are done, so a thin torus needs few.
    while done != frame {
        let distance = (done.end - done.start) / period * period;
        let start = done.start.saturating_sub(distance).max(frame.start);
        let end = (done.end + distance).min(frame.end);
        copies.push((start..done.start, start + distance));
        copies.push((done.end..end, done.end - distance));
        done = start..end;
    }
    copies.retain(|(part, _)| !part.is_empty());
    copies
}
