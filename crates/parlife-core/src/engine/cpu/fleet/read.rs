//! Showing the ships' cells to whoever reads the block, without landing them.

use super::{Fleet, Ship, ShipRow};
use crate::engine::cpu::board::Board;
use crate::kernel::Row;
use crate::{Rect, Result, Span, SpanSink};

impl Fleet {
    /// Each ship's bounds and population.
    pub(in crate::engine::cpu) fn parts(&self) -> impl Iterator<Item = (Rect, u64)> {
        self.flights().map(|flight| {
            let rows = flight.course.frames[0].figure.0;
            (
                flight.bounds(0),
                rows.iter().map(|row| u64::from(row.count_ones())).sum(),
            )
        })
    }

    /// The cells of all ships, in no set order.
    pub(in crate::engine::cpu) fn rows(&self) -> impl Iterator<Item = ShipRow> {
        self.flights().flat_map(|flight| flight.rows())
    }

    /// Gives the cells of the ship whose bounds are `part`, or returns `None` if there is none.
    /// The fleet must not fly afterwards.
    pub(in crate::engine::cpu) fn take(
        &mut self,
        part: Rect,
        sink: &mut SpanSink<'_>,
    ) -> Option<Result<()>> {
        let corner = |ship: &Ship| (ship.y, ship.x);
        if !std::mem::replace(&mut self.sorted, true) {
            self.ships.sort_unstable_by_key(corner);
        }
        let index = self
            .ships
            .binary_search_by_key(&(part.y, part.x), corner)
            .ok()?;
        let flight = self.catalogue.flight(self.ships[index]);
        (flight.bounds(0) == part).then(|| flight.rows().try_for_each(|row| sink(row.span())))
    }

    /// Gives the live cells of the tiles and the ships inside `area`, sorted by y and then x.
    pub(in crate::engine::cpu) fn read_with(
        &self,
        board: &Board,
        area: Rect,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        let near = self
            .flights()
            .filter(|flight| flight.bounds(0).intersection(area).is_some());
        let mut cells = Vec::new();
        for row in near.flat_map(|flight| flight.rows()) {
            cells.extend(
                row.span()
                    .columns()
                    .filter(|&x| area.contains(x, row.y))
                    .map(|x| (row.y, x)),
            );
        }
        cells.sort_unstable();
        let mut cells = cells.into_iter().peekable();
        board.read(area, &mut |span| {
            while let Some((y, x)) = cells.next_if(|&cell| cell < (span.y, span.x)) {
                sink(Span::cell(x, y))?;
            }
            if cells.peek().is_none_or(|&(y, _)| y != span.y) {
                return sink(span);
            }
            // A ship may fly between two cells of a tile's row.
            let (mut bits, end) = (
                Row::default(),
                span.extent().map_or(span.x, |columns| columns.end),
            );
            let bits = &mut bits[..span.bits.len()];
            bits.copy_from_slice(span.bits);
            while let Some((_, x)) = cells.next_if(|&cell| cell < (span.y, end)) {
                bits[(x - span.x) as usize / 64] |= 1 << ((x - span.x) % 64);
            }
            sink(Span { bits, ..span })
        })?;
        cells.try_for_each(|(y, x)| sink(Span::cell(x, y)))
    }
}
