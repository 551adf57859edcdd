//! Showing the ships' cells to whoever reads the block, without landing them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use parlife_model::{Rect, Result, Span, SpanSink};

use super::{Fleet, Flight, Ship, ShipRow};
use crate::kernel::Row;
use crate::tiles::board::Board;

impl Fleet {
    /// Each ship's bounds and population.
    pub(in crate::tiles) fn parts(&self) -> impl Iterator<Item = (Rect, u64)> {
        self.flights().map(|flight| {
            let rows = flight.course.frames[0].figure.0;
            (
                flight.bounds(0),
                rows.iter().map(|row| u64::from(row.count_ones())).sum(),
            )
        })
    }

    /// The cells of all ships, in no set order.
    pub(in crate::tiles) fn rows(&self) -> impl Iterator<Item = ShipRow> {
        self.flights().flat_map(|flight| flight.rows())
    }

    /// Gives the cells of the ship whose bounds are `part`, or returns `None` if there is none.
    /// The fleet must not fly afterwards.
    pub(in crate::tiles) fn take(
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
    pub(in crate::tiles) fn read_with(
        &self,
        board: &Board,
        area: Rect,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        let mut cells = CellsInOrder::new(self, area)
            .filter(|&(y, x)| area.contains(x, y))
            .peekable();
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

/// A cell as `(y, x)`, and the index of its ship.
type ShipCell = (u64, u64, usize);

/// The cells of some ships as `(y, x)`, in that order. It holds one cell of each ship at a time.
struct CellsInOrder<'a> {
    fleet: &'a Fleet,
    /// The first cells of the ships that have not been reached, with the next at the end.
    ahead: Vec<ShipCell>,
    /// The next cell of each ship that has.
    reached: BinaryHeap<Reverse<ShipCell>>,
}

impl<'a> CellsInOrder<'a> {
    /// For the ships that overlap `area`.
    fn new(fleet: &'a Fleet, area: Rect) -> Self {
        let is_near = |flight: &Flight<'_>| flight.bounds(0).intersection(area).is_some();
        let mut ahead = Vec::with_capacity(fleet.flights().filter(is_near).count());
        for (index, flight) in fleet.flights().enumerate() {
            if is_near(&flight)
                && let Some((y, x)) = flight.first_cell_from(flight.ship.y, flight.ship.x)
            {
                ahead.push((y, x, index));
            }
        }
        ahead.sort_unstable_by_key(|&(y, x, _)| Reverse((y, x)));
        Self {
            fleet,
            ahead,
            reached: BinaryHeap::new(),
        }
    }
}

impl Iterator for CellsInOrder<'_> {
    type Item = (u64, u64);

    fn next(&mut self) -> Option<Self::Item> {
        let is_next = |first: &mut ShipCell| {
            self.reached
                .peek()
                .is_none_or(|Reverse(next)| *first < *next)
        };
        if let Some(first) = self.ahead.pop_if(is_next) {
            self.reached.push(Reverse(first));
        }
        let mut next = self.reached.peek_mut()?;
        let Reverse((y, x, index)) = *next;
        let flight = self.fleet.catalogue.flight(self.fleet.ships[index]);
        if let Some((later_y, later_x)) = flight.first_cell_from(y, x + 1) {
            *next = Reverse((later_y, later_x, index));
        } else {
            PeekMut::pop(next);
        }
        Some((y, x))
    }
}

impl Flight<'_> {
    /// Its first live cell as `(y, x)` in reading order, from a place in or just right of its bounds.
    fn first_cell_from(self, y: u64, x: u64) -> Option<(u64, u64)> {
        let rows = &self.course.frames[0].figure.0;
        let mut wanted = u16::MAX << (x - self.ship.x);
        for (y, row) in (y..).zip(&rows[(y - self.ship.y) as usize..]) {
            if row & wanted != 0 {
                return Some((y, self.ship.x + u64::from((row & wanted).trailing_zeros())));
            }
            wanted = u16::MAX;
        }
        None
    }
}
