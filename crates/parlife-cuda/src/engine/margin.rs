//! Filling the margin around a block: from other blocks' rims, and from its own far side.

use std::ops::Range;

use parlife_model::engine::{Exchange, Patch};
use parlife_model::{Rect, Result, Span};

use super::site::{HALO, Line, Site, rect};
use crate::frame::Frame;
use crate::kernels::Placement;

/// The patches that the last exchange brought, each with the parts of the margin that it fills.
#[derive(Default)]
pub(super) struct Halo(Vec<(Patch, Vec<Placement>)>);

impl Halo {
    /// A rectangle around the live cells.
    pub(super) fn bounds(&self) -> Option<Rect> {
        let parts = self.0.iter().filter_map(|(patch, placements)| {
            let live = rows(patch, (0, 0))
                .filter_map(|row| row.live_part())
                .reduce(Rect::union)?;
            Some(
                placements
                    .iter()
                    .filter_map(move |at| moved(live, at.corner).intersection(at.part)),
            )
        });
        parts.flatten().reduce(Rect::union)
    }
}

impl Site {
    /// Trades rims with the other blocks, and gives the halo.
    ///
    /// Every rank runs this engine, and sends all of its rim that has live cells, changed or not.
    /// So no rank has to remember the last halo.
    pub(super) fn trade(&self, frame: Option<&Frame>, exchange: &mut dyn Exchange) -> Result<Halo> {
        let rim = frame.map_or(Ok(Vec::new()), |frame| self.rim(frame))?;
        exchange.send(rim.clone())?;
        // Around a torus, the halo of a block that is nearly as long as the grid is partly its own rim.
        let patches = exchange.receive()?.into_iter().chain(rim);
        let placed = patches.filter_map(|patch| {
            let placements = self.placements(patch.area);
            (!placements.is_empty()).then_some((patch, placements))
        });
        Ok(Halo(placed.collect()))
    }

    /// Wherever a rectangle of the grid shows up in the halo.
    fn placements(&self, area: Rect) -> Vec<Placement> {
        let (mut placements, sides) = (
            Vec::new(),
            difference(rect(self.x.halo(), self.y.halo()), self.block),
        );
        for (right, down) in self
            .x
            .offsets()
            .flat_map(|x| self.y.offsets().map(move |y| (x, y)))
        {
            let corner = (area.x.wrapping_add(right), area.y.wrapping_add(down));
            let parts = sides
                .iter()
                .filter_map(|side| side.intersection(moved(area, (right, down))));
            placements.extend(parts.map(|part| Placement { part, corner }));
        }
        placements
    }

    fn rim(&self, frame: &Frame) -> Result<Vec<Patch>> {
        let inner = |line: Line| {
            let (Range { start, end }, depth) = (line.block(), if line.shared { HALO } else { 0 });
            start + depth..end - depth
        };
        let mut rim = Vec::new();
        let sides = difference(self.block, rect(inner(self.x), inner(self.y)));
        for side in sides
            .into_iter()
            .filter_map(|side| side.intersection(frame.area))
        {
            frame.read(side, &mut |patch| {
                if patch.bits.iter().any(|&word| word != 0) {
                    rim.push(patch);
                }
                Ok(())
            })?;
        }
        Ok(rim)
    }

    /// Replaces all that is stale in a frame.
    pub(super) fn renew_margin(&self, frame: &Frame, halo: &Halo) -> Result<()> {
        let area = frame.area;
        if self.has_neighbours() {
            difference(area, self.block)
                .into_iter()
                .try_for_each(|side| frame.clear(side))?;
            halo.0
                .iter()
                .try_for_each(|(patch, placements)| frame.paste(patch, placements))?;
        }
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
    let rows = patch
        .bits
        .chunks_exact(patch.area.width.div_ceil(64) as usize);
    rows.zip(0..).map(move |(bits, row)| Span {
        x,
        y: y.wrapping_add(row),
        bits,
    })
}

/// The copies that repeat a block all along `frame`, each as its destination and the start of its source.
/// A frame that lacks part of the margin needs none, because no live cell is near the seam.
fn wrappings(line: Line, frame: Range<u64>) -> Vec<(Range<u64>, u64)> {
    let (mut copies, mut done, reach) = (Vec::new(), line.block(), line.reach());
    if !line.loops() || frame.start > reach.start || frame.end < reach.end {
        return copies;
    }
    let period = done.end - done.start;
    // Each round copies from as many whole turns away as are done, so a thin torus needs few.
    while done != frame {
        let distance = (done.end - done.start) / period * period;
        let wider = done.start.saturating_sub(distance).max(frame.start)
            ..(done.end + distance).min(frame.end);
        copies.push((wider.start..done.start, wider.start + distance));
        copies.push((done.end..wider.end, done.end - distance));
        done = wider;
    }
    copies.retain(|(part, _)| !part.is_empty());
    copies
}

/// Up to four rectangles that make up what of `area` is not in `hole`.
fn difference(area: Rect, hole: Rect) -> Vec<Rect> {
    let Some(hole) = hole.intersection(area) else {
        return vec![area];
    };
    let (across, beside) = (area.x..area.right(), hole.y..hole.bottom());
    let sides = [
        rect(across.clone(), area.y..hole.y),
        rect(area.x..hole.x, beside.clone()),
        rect(hole.right()..area.right(), beside),
        rect(across, hole.bottom()..area.bottom()),
    ];
    sides.into_iter().filter(|side| side.cells() > 0).collect()
}
