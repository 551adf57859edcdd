//! Which rank owns which cells.

use std::ops::Range;

use parlife_model::Rect;
use serde::{Deserialize, Serialize};

/// Work to be shared out, taken to be spread evenly over a rectangle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mass {
    pub(crate) area: Rect,
    pub(crate) weight: f64,
}

fn masses_within(block: Rect, masses: &[Mass]) -> Vec<Mass> {
    let clip = |mass: &Mass| {
        let area = mass.area.intersection(block)?;
        Some(Mass {
            area,
            weight: mass.weight * (area.cells() as f64 / mass.area.cells() as f64),
        })
    };
    masses.iter().filter_map(clip).collect()
}

/// A division of the grid into one rectangular block for each rank, by recursive bisection.
///
/// The ranks are split into two halves, as nearly equal as their number allows, and the grid is
/// cut straight across so that each half gets its part of the weight. Then each side is divided in
/// the same way. This works for any number of ranks, keeps the blocks near to square where the
/// work is, and puts ranks with near numbers, which tend to share a node, next to each other.
///
/// ```text
/// +-------+-----+-----+      Five ranks. The first cut leaves two fifths of the weight
/// |   0   |     2     |      on its left, for ranks 0 and 1.
/// |       +-----+-----+
/// +-------+     |     |
/// |   1   |  3  |  4  |
/// +-------+-----+-----+
/// ```
///
/// A block may be empty, when there are more ranks than cells.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    blocks: Vec<Rect>,
}

impl Partition {
    /// Blocks of the same size, to within a row and a column.
    pub(crate) fn even(area: Rect, ranks: usize) -> Self {
        Self::weighted(area, ranks, &[])
    }

    /// Everything on rank 0.
    pub(crate) fn on_root(area: Rect, ranks: usize) -> Self {
        let nothing = Rect {
            x: area.right(),
            width: 0,
            ..area
        };
        let mut blocks = vec![nothing; ranks];
        blocks[0] = area;
        Self { blocks }
    }

    /// Blocks of the same weight.
    pub(crate) fn weighted(area: Rect, ranks: usize, masses: &[Mass]) -> Self {
        let mut blocks = Vec::with_capacity(ranks);
        bisect(area, ranks, masses, &mut blocks);
        Self { blocks }
    }

    pub(crate) fn block(&self, rank: usize) -> Option<Rect> {
        Some(self.blocks[rank]).filter(|block| block.cells() > 0)
    }

    /// The ranks that have cells, and their blocks.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (usize, Rect)> {
        (0..self.blocks.len()).filter_map(|rank| Some((rank, self.block(rank)?)))
    }

    /// The rank that owns a cell of the grid, and its block.
    pub(crate) fn owner(&self, x: u64, y: u64) -> (usize, Rect) {
        // The first block of the second half starts at the corner where the cut does.
        let mut first = 0;
        let mut ranks = self.blocks.len();
        while ranks > 1 {
            let corner = self.blocks[first + ranks / 2];
            if x >= corner.x && y >= corner.y {
                first += ranks / 2;
                ranks -= ranks / 2;
            } else {
                ranks /= 2;
            }
        }
        (first, self.blocks[first])
    }

    /// The most weight in any one block.
    pub(crate) fn heaviest(&self, masses: &[Mass]) -> f64 {
        heaviest(&self.blocks, masses)
    }
}

/// `blocks` are all the pieces of one rectangle. Halving them keeps this from taking a time
/// of blocks times masses.
fn heaviest(blocks: &[Rect], masses: &[Mass]) -> f64 {
    let masses = masses_within(blocks[0].union(blocks[blocks.len() - 1]), masses);
    match blocks.split_at(blocks.len() / 2) {
        ([], _) => masses.iter().map(|mass| mass.weight).sum(),
        (first, second) => heaviest(first, &masses).max(heaviest(second, &masses)),
    }
}

fn bisect(area: Rect, ranks: usize, masses: &[Mass], blocks: &mut Vec<Rect>) {
    if ranks == 1 || area.cells() == 0 {
        blocks.extend(std::iter::repeat_n(area, ranks));
        return;
    }
    let mut masses = masses_within(area, masses);
    if masses.is_empty() {
        masses.push(Mass { area, weight: 1.0 });
    }
    let columns = Profile::new(&masses, |area| area.x..area.right());
    let rows = Profile::new(&masses, |area| area.y..area.bottom());
    let fraction = (ranks / 2) as f64 / ranks as f64;
    // Cutting across the direction in which the weight is spread widest makes the shorter cut.
    // But a level cut may be a little longer, since rows are quicker to trade than columns.
    let is_wide = columns.spread() > rows.spread() + rows.spread() / 4;
    let mut halves = [area; 2];
    if area.height == 1 || (area.width > 1 && is_wide) {
        let x = columns.quantile(fraction);
        halves[0].width = x - area.x;
        halves[1].x = x;
        halves[1].width = area.right() - x;
    } else {
        let y = rows.quantile(fraction);
        halves[0].height = y - area.y;
        halves[1].y = y;
        halves[1].height = area.bottom() - y;
    }
    bisect(halves[0], ranks / 2, &masses, blocks);
    bisect(halves[1], ranks - ranks / 2, &masses, blocks);
}

/// Masses projected on one axis.
struct Profile(Vec<(Range<u64>, f64)>);

impl Profile {
    fn new(masses: &[Mass], extent: impl Fn(Rect) -> Range<u64>) -> Self {
        Self(
            masses
                .iter()
                .map(|mass| (extent(mass.area), mass.weight))
                .collect(),
        )
    }

    /// The weight before the middle of the line of cells at `position`.
    fn weight_before(&self, position: u64) -> f64 {
        let part = |(extent, weight): &(Range<u64>, f64)| match position.checked_sub(extent.start) {
            Some(lines) => {
                weight * ((lines as f64 + 0.5) / (extent.end - extent.start) as f64).min(1.0)
            }
            None => 0.0,
        };
        self.0.iter().map(part).sum()
    }

    /// The cut that comes nearest to leaving `fraction` of the weight before it.
    fn quantile(&self, fraction: f64) -> u64 {
        let target = fraction * self.0.iter().map(|(_, weight)| weight).sum::<f64>();
        let extents = self.0.iter().map(|(extent, _)| extent);
        let mut low = extents
            .clone()
            .map(|extent| extent.start)
            .min()
            .unwrap_or(0);
        let mut high = extents.map(|extent| extent.end).max().unwrap_or(0);
        while low < high {
            let middle = low.midpoint(high);
            if self.weight_before(middle) < target {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The width of most of the weight. A few far outliers do not count.
    fn spread(&self) -> u64 {
        self.quantile(0.8) - self.quantile(0.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn areas() -> impl Iterator<Item = Rect> {
        let sides = [1, 2, 3, 7, 12, 100, 101, 1009];
        sides.into_iter().flat_map(move |width| {
            sides.map(|height| Rect {
                x: 0,
                y: 0,
                width,
                height,
            })
        })
    }

    #[test]
    fn even_blocks_tile_the_grid_and_differ_by_a_row_and_a_column() {
        for (area, ranks) in
            areas().flat_map(|area| (1..=40).chain([97, 256]).map(move |ranks| (area, ranks)))
        {
            let partition = Partition::even(area, ranks);
            assert_eq!(
                partition
                    .blocks()
                    .map(|(_, block)| block.cells())
                    .sum::<u128>(),
                area.cells()
            );
            for (rank, block) in partition.blocks() {
                for (x, y) in [(block.x, block.y), (block.right() - 1, block.bottom() - 1)] {
                    assert_eq!(partition.owner(x, y), (rank, block));
                }
                let error = (block.cells() as f64 - area.cells() as f64 / ranks as f64).abs();
                assert!(
                    error <= (block.width + block.height + 1) as f64,
                    "{block:?} of {area:?} on {ranks}"
                );
            }
        }
    }

    #[test]
    fn cuts_are_short() {
        let side = 10_000;
        for ranks in [4, 7, 16, 61, 1000] {
            let partition = Partition::even(
                Rect {
                    x: 0,
                    y: 0,
                    width: side,
                    height: side,
                },
                ranks,
            );
            let length: u64 = partition
                .blocks()
                .map(|(_, block)| block.width + block.height)
                .sum();
            let squares = 2.0 * side as f64 * (ranks as f64).sqrt();
            assert!(length as f64 <= 1.07 * squares, "{length} on {ranks} ranks");
        }
    }

    #[test]
    fn cuts_follow_the_weight_and_ignore_outliers() {
        let plane = parlife_model::Grid::PLANE.area();
        let tall = Mass {
            area: Rect {
                x: 1 << 61,
                y: 77,
                width: 1000,
                height: 9000,
            },
            weight: 1.0,
        };
        let outlier = Mass {
            area: Rect {
                x: 5,
                y: 5,
                width: 10,
                height: 10,
            },
            weight: 0.01,
        };
        let partition = Partition::weighted(plane, 5, &[tall, outlier]);
        assert!(partition.heaviest(&[tall, outlier]) < 1.01 * 1.01 / 5.0);
        assert!(
            partition
                .blocks()
                .all(|(_, block)| block.width == plane.width),
            "{partition:?}"
        );
    }
}
