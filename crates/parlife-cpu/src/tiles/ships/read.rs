//! Showing the ships' cells to whoever reads the block, without landing them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use parlife_model::{Rect, Result, Span, SpanSink, inspect_spans};

use super::list::Ships;
use super::ship::{Flight, Ship};
use crate::tiles::map::TileMap;

impl Ships {
    /// Each ship's bounds and population.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Rect, u64)> {
        self.flights()
            .map(|flight| (flight.bounds(), flight.present_phase().population().into()))
    }

    /// Calls `look` with the cells of all ships, in no set order.
    pub(crate) fn inspect(&self, mut look: impl FnMut(Span<'_>)) {
        for flight in self.flights() {
            inspect_spans(|sink| flight.for_each_span(sink), &mut look);
        }
    }

    /// Whether a ship has a live cell at `x`, `y`.
    pub(crate) fn is_alive(&self, x: u64, y: u64) -> bool {
        self.flights().any(|flight| {
            flight.bounds().contains(x, y) && flight.first_cell_from(y, x) == Some((y, x))
        })
    }

    /// Gives the cells of the ship whose bounds are `part`, and says whether there is one. The ships
    /// must not fly afterwards.
    pub(crate) fn take(&mut self, part: Rect, sink: &mut SpanSink<'_>) -> Result<bool> {
        let corner = |ship: &Ship| (ship.y, ship.x);
        if !self.sorted {
            self.list.sort_unstable_by_key(corner);
            self.sorted = true;
        }
        match self.list.binary_search_by_key(&(part.y, part.x), corner) {
            Ok(index) if self.flight(index).bounds() == part => {
                self.flight(index).for_each_span(sink)?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Gives the live cells of the tiles and the ships inside `area`, sorted by y and then x.
    pub(crate) fn read_with(
        &self,
        map: &TileMap,
        area: Rect,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        if self.is_empty() {
            return map.read(area, sink);
        }
        let mut cells = CellsInOrder::new(self, area)
            .filter(|&(y, x)| area.contains(x, y))
            .peekable();
        let mut merged = Vec::new();
        map.read(area, &mut |span| {
            while let Some((y, x)) = cells.next_if(|&cell| cell < (span.y, span.x)) {
                sink(Span::cell(x, y))?;
            }
            if cells.peek().is_none_or(|&(y, _)| y != span.y) {
                return sink(span);
            }
            // A ship may fly between two cells of the span.
            let end = span.extent().map_or(span.x, |columns| columns.end);
            merged.clear();
            merged.extend_from_slice(span.bits);
            while let Some((_, x)) = cells.next_if(|&cell| cell < (span.y, end)) {
                let offset = (x - span.x) as usize;
                merged[offset / 64] |= 1 << (offset % 64);
            }
            sink(Span {
                bits: &merged,
                ..span
            })
        })?;
        cells.try_for_each(|(y, x)| sink(Span::cell(x, y)))
    }
}

/// A live cell, and the index of its ship. The order is reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ShipCell {
    y: u64,
    x: u64,
    ship: usize,
}

/// The cells of some ships as `(y, x)`, in that order. It holds one cell of each ship at a time.
struct CellsInOrder<'a> {
    ships: &'a Ships,
    /// The first cells of the ships that have not been reached, with the next at the end.
    ahead: Vec<ShipCell>,
    /// The next cell of each ship that has.
    reached: BinaryHeap<Reverse<ShipCell>>,
}

impl<'a> CellsInOrder<'a> {
    /// For the ships that overlap `area`.
    fn new(ships: &'a Ships, area: Rect) -> Self {
        let overlaps = |flight: &Flight<'_>| flight.bounds().intersection(area).is_some();
        let mut ahead = Vec::with_capacity(ships.flights().filter(overlaps).count());
        for (ship, flight) in ships.flights().enumerate() {
            if overlaps(&flight)
                && let Some((y, x)) = flight.first_cell_from(flight.y, flight.x)
            {
                ahead.push(ShipCell { y, x, ship });
            }
        }
        ahead.sort_unstable_by_key(|cell| Reverse((cell.y, cell.x)));
        Self {
            ships,
            ahead,
            reached: BinaryHeap::new(),
        }
    }
}

impl Iterator for CellsInOrder<'_> {
    type Item = (u64, u64);

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(&first) = self.ahead.last()
            && self.reached.peek().is_none_or(|next| first < next.0)
        {
            self.ahead.pop();
            self.reached.push(Reverse(first));
        }
        let mut next = self.reached.peek_mut()?;
        let Reverse(cell) = *next;
        match self
            .ships
            .flight(cell.ship)
            .first_cell_from(cell.y, cell.x + 1)
        {
            Some((y, x)) => *next = Reverse(ShipCell { y, x, ..cell }),
            None => {
                PeekMut::pop(next);
            }
        }
        Some((cell.y, cell.x))
    }
}
