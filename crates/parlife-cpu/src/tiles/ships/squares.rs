//! Finding the ships that are close together.

use std::hash::BuildHasher;

use parlife_model::Rect;
use rustc_hash::FxBuildHasher;

/// It is longer than any ship's envelope, so a ship is in four squares at most.
const SIDE: u64 = 32;

/// Up to this many buckets are kept between advances.
const FEW_BUCKETS: usize = 1 << 14;

/// Ends a chain of links.
const END: u32 = u32::MAX;

/// The ships in each square of a grid, so that only those close together are compared.
///
/// It is a hash table with a chain of links from each bucket. Squares are known by their hashes
/// alone, so two may be taken for one, which only costs a comparison. It takes at most 80 bytes a ship.
#[derive(Default)]
pub(super) struct Squares {
    /// Each bucket's last link. There is a power of two of them.
    buckets: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    ship: u32,
    /// The half of the square's hash that did not choose the bucket.
    square: u32,
    /// The link before it in the bucket.
    earlier: u32,
}

impl Squares {
    /// Empties the squares, and makes room for so many ships.
    pub(super) fn reset(&mut self, ships: usize) {
        let buckets = (4 * ships).next_power_of_two();
        self.buckets.clear();
        self.buckets.reserve_exact(buckets);
        self.buckets.resize(buckets, END);
        self.links.clear();
        self.links.reserve_exact(4 * ships);
    }

    /// Frees the memory, unless it is little.
    pub(super) fn shrink(&mut self) {
        if self.buckets.capacity() > FEW_BUCKETS {
            *self = Self::default();
        }
    }

    /// Enters a ship in the squares under `area`, and calls `meet` with those that are there already.
    #[inline]
    pub(super) fn enter(&mut self, ship: usize, area: Rect, mut meet: impl FnMut(usize)) {
        let mask = self.buckets.len() - 1;
        for row in area.y / SIDE..area.bottom().div_ceil(SIDE) {
            for column in area.x / SIDE..area.right().div_ceil(SIDE) {
                let hash = FxBuildHasher.hash_one((column, row));
                let bucket = &mut self.buckets[hash as usize & mask];
                let new = Link {
                    ship: ship as u32,
                    square: (hash >> 32) as u32,
                    earlier: *bucket,
                };
                *bucket = self.links.len() as u32;
                self.links.push(new);

                let mut next = new.earlier;
                while let Some(link) = self.links.get(next as usize) {
                    if link.square == new.square && link.ship != new.ship {
                        meet(link.ship as usize);
                    }
                    next = link.earlier;
                }
            }
        }
    }
}
