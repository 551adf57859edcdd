//! Deciding where the cuts should go, and when moving them pays.

use std::cmp::Ordering;

use parlife_model::Rect;
use parlife_model::engine::Part;

use super::bisection::{Mass, Partition};
use crate::ranks::Cluster;

/// A partition stays unless its heaviest block is this much heavier than the best one's.
const TOLERANCE: f64 = 1.08;

/// What a stored cell that sleeps costs in a pass, against one that is computed.
const SLEEPING_COST: f64 = 1.0 / 64.0;

/// Moving the cuts takes as long as this many cell updates for each byte that a rank stores.
const MOVE_COST: u128 = 1024;

/// Weighs the time lost to imbalance against the time that a move would take.
///
/// Nobody knows how long an imbalance will last, so this plays it like renting skis: look for
/// better cuts once the loss so far equals the price. That never costs more than twice what
/// hindsight would. Time is counted in cell updates, so a slow core is not taken for imbalance.
#[derive(Default)]
pub(crate) struct Imbalance {
    lost: u128,
    is_worth_a_move: bool,
}

impl Imbalance {
    /// Records a round of the run, in which the busiest rank made `excess` more updates than the
    /// average. The fullest rank stores `bytes`.
    pub(crate) fn record(&mut self, excess: u128, bytes: u64) {
        // A pattern of a tile or two is no faster for being cut up, so the cuts need not chase it.
        const FEW_TILES: u64 = 128 << 10;

        self.lost += excess;
        self.is_worth_a_move = bytes > FEW_TILES && self.lost >= MOVE_COST * u128::from(bytes);
    }

    /// Whether to look for better cuts now. If so, the loss counts from 0 again.
    pub(crate) fn take_move(&mut self) -> bool {
        if !self.is_worth_a_move {
            return false;
        }
        *self = Self::default();
        true
    }
}

impl Cluster {
    /// Better cuts than `present` for the cells that all ranks hold, if there are any. The cells
    /// need not be where `present` puts them. This rank has used `memory` of `max_memory`. Collective.
    pub(crate) fn better_partition(
        &self,
        area: Rect,
        present: &Partition,
        parts: &[Part],
        memory: u64,
        max_memory: u64,
    ) -> Option<Partition> {
        let mean_memory = self.sum(memory as f64) / self.ranks as f64;
        let fullness = mean_memory / self.all_reduce(max_memory, u64::min) as f64;
        let own_masses = self.thin_out(self.weigh(parts, fullness));
        let choose = |masses_by_rank: Vec<Vec<Mass>>| {
            let masses = masses_by_rank.concat();
            let best = Partition::weighted(area, self.ranks, &masses);
            let is_better = present.heaviest(&masses) > TOLERANCE * best.heaviest(&masses);
            is_better.then_some(best)
        };
        self.broadcast(self.gather(own_masses).map(choose))
    }

    /// The weights of this rank's parts. Those of all ranks add up to between a half and 1.
    ///
    /// Time follows the awake area. But a pattern's thin fringe should not count as much as its
    /// body, so the live cells weigh as much again, and less as they fall asleep.
    ///
    /// The fuller the memory, the more a sleeping part weighs. So the rank that gets all the
    /// sleeping parts gets no more than about half of what it can hold, or else an equal share.
    /// From a quarter full to half full, bytes take over as the only measure.
    fn weigh(&self, parts: &[Part], fullness: f64) -> Vec<Mass> {
        let sleeping_weight = (2.0 * fullness).clamp(SLEEPING_COST, 1.0);
        let by_bytes = (4.0 * fullness - 1.0).clamp(0.0, 1.0);
        let activity = |part: &Part| if part.awake { 1.0 } else { sleeping_weight };
        let total =
            |measure: &dyn Fn(&Part) -> f64| self.sum(parts.iter().map(measure).sum::<f64>());
        let bytes = total(&|part| part.bytes as f64).max(1.0);
        let area = total(&|part| activity(part) * part.area.cells() as f64);
        let population = total(&|part| part.population as f64).max(1.0);
        let mass = |part: &Part| {
            let area_share = part.area.cells() as f64 / area;
            let population_share = part.population as f64 / population;
            let time_share = activity(part) * area_share.midpoint(population_share);
            let memory_share = part.bytes as f64 / bytes;
            Mass {
                area: part.area,
                weight: (1.0 - by_bytes) * time_share + by_bytes * memory_share,
            }
        };
        parts.iter().map(mass).collect()
    }

    /// Thins out the masses so that rank 0 gets a bounded number. Along a space-filling curve, one
    /// stands in for each run of them whose weight comes to a grain.
    fn thin_out(&self, mut masses: Vec<Mass>) -> Vec<Mass> {
        let grain = 1.0 / (256 * self.ranks.max(64)) as f64;
        masses.sort_unstable_by(|a, b| z_order(a.area, b.area));
        // Ranks whose parts are interleaved pick theirs at different places along the curve.
        let mut owed = grain * (self.rank as f64 + 0.5) / self.ranks as f64;
        masses.retain_mut(|mass| {
            if mass.weight < grain {
                owed += mass.weight;
                if owed < grain {
                    return false;
                }
                owed -= grain;
                mass.weight = grain;
            }
            true
        });
        masses
    }
}

/// Compares two corners as if their coordinates' bits were interleaved.
fn z_order(a: Rect, b: Rect) -> Ordering {
    if (a.x ^ b.x).leading_zeros() < (a.y ^ b.y).leading_zeros() {
        a.x.cmp(&b.x)
    } else {
        a.y.cmp(&b.y)
    }
}

#[cfg(test)]
mod tests {
    use parlife_model::Result;

    use super::*;

    const GRID: Rect = Rect {
        x: 0,
        y: 0,
        width: 1 << 30,
        height: 1 << 30,
    };

    /// Plans for a square of 300 by 300 parts dealt round the ranks, and returns the most parts,
    /// awake and in all, that any rank gets when each has `room` for so many.
    fn most_parts(ranks: usize, room: u64, awake: impl Fn(Rect) -> bool) -> (usize, usize) {
        let area = |index: u64| Rect {
            x: index % 300 * 100,
            y: index / 300 * 100,
            width: 100,
            height: 100,
        };
        let parts: Vec<_> = (0..90_000)
            .map(area)
            .map(|area| Part {
                area,
                population: 9,
                awake: awake(area),
                bytes: 1,
            })
            .collect();
        let plans = Cluster::on_threads(ranks, |cluster| -> Result<_> {
            let own: Vec<_> = parts
                .iter()
                .copied()
                .skip(cluster.rank())
                .step_by(ranks)
                .collect();
            Ok(cluster.better_partition(
                GRID,
                &Partition::even(GRID, ranks),
                &own,
                own.len() as u64,
                room,
            ))
        });
        let partition = plans.into_iter().next().unwrap().unwrap().unwrap();
        let most = |counts: fn(&&Part) -> bool| {
            let count = |block: Rect| {
                parts
                    .iter()
                    .filter(counts)
                    .filter(|part| block.contains(part.area.x, part.area.y))
                    .count()
            };
            partition
                .blocks()
                .map(|(_, block)| count(block))
                .max()
                .unwrap()
        };
        (most(|part| part.awake), most(|_| true))
    }

    #[test]
    fn a_sample_is_enough_to_balance_many_parts() {
        assert!(most_parts(7, u64::MAX, |_| true).1 < 90_000 / 7 * 105 / 100);
    }

    #[test]
    fn work_is_shared_unless_the_sleeping_parts_would_not_fit() {
        let corner = |area: Rect| area.x < 10_000 && area.y < 10_000;
        let (awake, stored) = most_parts(4, u64::MAX, corner);
        assert!(
            awake < 10_000 / 4 * 120 / 100 && stored > 45_000,
            "{awake} awake of {stored}"
        );
        assert!(most_parts(4, 30_000, corner).1 < 30_000);
    }
}
