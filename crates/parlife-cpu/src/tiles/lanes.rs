//! Empty stretches of a block where ships cannot meet anything.

use rustc_hash::FxHashMap;

use super::tiling::Position;

/// How far a ship moves right and down in a full pass.
pub(super) type Heading = (i8, i8);

/// A *lane* is the place of a missing tile, where all ships have one heading and so keep their distances.
///
/// The ships lay the lanes out, and rely on them. The map of tiles holds them, since it knows when
/// they fail: a tile that appears in a lane closes all of them.
#[derive(Default)]
pub(crate) struct Lanes {
    /// While the lanes are being laid out, `None` marks a place that cannot be one.
    headings: FxHashMap<Position, Option<Heading>>,
    /// The most places that the table has had room for.
    capacity: usize,
}

impl Lanes {
    /// The table has a byte of its own for each entry, and keeps an eighth of them free.
    const BYTES_A_LANE: usize = (size_of::<(Position, Option<Heading>)>() + 1) * 8 / 7 + 1;

    /// Replaces the lanes, given each place that a ship will pass and that ship's heading. Only places
    /// for which `is_safe` holds can be lanes. It takes at most half of the `spare` bytes.
    pub(super) fn lay_out(
        &mut self,
        routes: impl Iterator<Item = (Position, Heading)>,
        is_safe: impl Fn(Position) -> bool,
        spare: u64,
    ) {
        // The table may have room for twice its entries, and leaves as much behind as it grows.
        let affordable = spare / (8 * Self::BYTES_A_LANE) as u64;
        self.headings.clear();
        // Routes are nested loops, which run much faster this way than under `for`.
        routes.for_each(|(position, heading)| {
            let has_room = (self.headings.len() as u64) < affordable;
            if let Some(lane) = self.headings.get_mut(&position) {
                if *lane != Some(heading) {
                    *lane = None;
                }
            } else if has_room {
                let lane = is_safe(position).then_some(heading);
                self.headings.insert(position, lane);
            }
        });
        self.capacity = self.headings.capacity();
        self.headings.retain(|_, heading| heading.is_some());
    }

    #[inline]
    pub(super) fn bytes(&self) -> u64 {
        (self.capacity * Self::BYTES_A_LANE) as u64
    }

    #[inline]
    pub(super) fn contains(&self, position: Position) -> bool {
        self.headings.contains_key(&position)
    }

    /// Takes note of a new tile.
    pub(super) fn give_way_to(&mut self, position: Position) {
        if self.contains(position) {
            self.headings.clear();
        }
    }

    pub(super) fn are_closed(&self) -> bool {
        self.headings.is_empty()
    }
}
