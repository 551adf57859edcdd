//! Whether two things that move steadily will ever meet.

use crate::geometry::{Bounds, Cell};

/// How something repeats: after `period` generations it is the same, and has moved by `displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Motion {
    pub(crate) period: u64,
    pub(crate) displacement: Cell,
}

impl Motion {
    pub(crate) const STILL: Self = Self {
        period: 1,
        displacement: Cell::ZERO,
    };

    pub(crate) fn is_stationary(self) -> bool {
        self.displacement == Cell::ZERO
    }

    /// How far it gains on `other` in the product of their periods.
    fn gain_on(self, other: Self) -> Cell {
        self.displacement * other.period as i64 - other.displacement * self.period as i64
    }

    pub(crate) fn has_velocity_of(self, other: Self) -> bool {
        self.gain_on(other) == Cell::ZERO
    }
}

/// A box that slides at a constant velocity, from now on.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub(crate) bounds: Bounds,
    pub(crate) motion: Motion,
}

impl Track {
    pub(crate) fn stationary(bounds: Bounds) -> Self {
        Self {
            bounds,
            motion: Motion::STILL,
        }
    }

    /// Whether the boxes are ever within `distance` of each other on both axes at once.
    pub(crate) fn meets(&self, other: &Self, distance: i64) -> bool {
        // They meet while this one has gained between `least` and `most` on the other.
        let target = other.bounds.grown(distance);
        let least = target.min - self.bounds.max;
        let most = target.max - self.bounds.min;
        let gain = self.motion.gain_on(other.motion);
        let (Some(across), Some(down)) = (
            Interval::of_overlap(least.x, most.x, gain.x),
            Interval::of_overlap(least.y, most.y, gain.y),
        ) else {
            return false;
        };
        across.starts_before_end_of(down) && down.starts_before_end_of(across)
    }
}

/// The times from `start / rate` to `end / rate`. With a rate of 0 it is all time.
#[derive(Clone, Copy)]
struct Interval {
    start: i128,
    end: i128,
    rate: i128,
}

impl Interval {
    /// When `rate × time` is from `least` to `most`, unless that is never again.
    fn of_overlap(least: i64, most: i64, rate: i64) -> Option<Self> {
        let (start, end) = if rate < 0 {
            (-most, -least)
        } else {
            (least, most)
        };
        let is_to_come = end >= 0 && (rate != 0 || start <= 0);
        is_to_come.then(|| Self {
            start: start.into(),
            end: end.into(),
            rate: rate.abs().into(),
        })
    }

    fn starts_before_end_of(self, other: Self) -> bool {
        self.start * other.rate <= other.end * self.rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(x: i64, y: i64, displacement: Cell) -> Track {
        Track {
            bounds: Bounds::of_cell(Cell::new(x, y)).grown(1),
            motion: Motion {
                period: 4,
                displacement,
            },
        }
    }

    #[test]
    fn meeting_agrees_with_sliding_the_boxes() {
        let ways = Cell::ZERO.neighbourhood();
        for (first_way, second_way) in ways.into_iter().flat_map(|a| ways.map(|b| (a, b))) {
            for place in 0..625 {
                let start = Cell::new(place % 25 - 12, place / 25 - 12);
                // In half cells, which is as fine as these velocities need.
                let expected = (0..80).any(|time| {
                    let apart = start * 2 + (second_way - first_way) * time;
                    apart.x.abs().max(apart.y.abs()) <= 2 * (2 + 2)
                });
                let second = track(start.x, start.y, second_way);
                assert_eq!(track(0, 0, first_way).meets(&second, 2), expected);
            }
        }
    }
}
