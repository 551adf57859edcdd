//! The hash of spans and of trees.

use std::fmt;

use super::weight::{MODULUS, ROW_DOWN, WORD_RIGHT, Weight, dot, first_powers};
use crate::quadtree::{LEAF_LEVEL, LEAF_SIDE, Quadtree};
use crate::{Grid, Span, splitmix};

/// A fingerprint that depends on the set of live cells alone.
///
/// It is the sum of aˣbʸ over the live cells, modulo a prime. So parts of a grid can be hashed in
/// any order, on any thread or rank, and their hashes added. Moving cells multiplies their hash by
/// a power, so a tree is hashed node by node, however often each is used. It catches accidents and
/// is no defence against forgery. `docs/checkpoint-format.md` has the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellHash(u64);

impl CellHash {
    /// The hash whose terms, those of [`CellHash::to_sum`], were added up elsewhere.
    pub fn from_sum(sum: u128) -> Self {
        Self((sum % u128::from(MODULUS)) as u64)
    }

    /// What [`CellHash::from_sum`] takes.
    pub fn to_sum(self) -> u128 {
        self.0.into()
    }

    /// The hash of the live cells of one span. For many, a [`CellHasher`] is faster.
    pub fn of(span: Span<'_>, grid: Grid) -> Self {
        let mut hasher = CellHasher::new(grid);
        hasher.add(span);
        hasher.finish()
    }

    /// The hash of a tree's live cells, in a time that depends on its number of nodes.
    pub fn of_tree(tree: &Quadtree, grid: Grid) -> Self {
        const ROWS: [Weight; LEAF_SIDE] = first_powers(ROW_DOWN);
        let root = tree.root();
        let quarters_by_level: Vec<_> = (LEAF_LEVEL..root.level)
            .map(|level| 1 << level)
            .map(|half| [(0, 0), (half, 0), (0, half), (half, half)])
            .map(|corners| corners.map(|(x, y)| Weight::of_move(x, y)))
            .collect();
        let from_corner = tree.fold(
            |leaf| dot(leaf.map(u64::from), &ROWS),
            |level, quarters| {
                dot(
                    quarters,
                    &quarters_by_level[(level - LEAF_LEVEL - 1) as usize],
                )
            },
        );
        Self(from_corner).moved(
            root.corner.x - i128::from(grid.x.zero()),
            root.corner.y - i128::from(grid.y.zero()),
        )
    }

    /// The hash of the same cells, so many to the right and down.
    pub fn moved(self, right: i128, down: i128) -> Self {
        Self(Weight::of_move(right, down).scale(self.0))
    }

    /// The 64 bits that are displayed.
    pub fn digest(self) -> u64 {
        splitmix(self.0, 0)
    }
}

/// Adds a set of other cells.
impl std::ops::AddAssign for CellHash {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        let sum = self.0 + other.0;
        self.0 = sum.min(sum.wrapping_sub(MODULUS));
    }
}

/// The hash of the union of disjoint sets.
impl std::iter::Sum for CellHash {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum += part;
            sum
        })
    }
}

/// Sixteen hexadecimal digits.
impl fmt::Display for CellHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.digest())
    }
}

/// Adds up the hashes of spans that share no cell. It is fastest when each lies near the last.
#[derive(Clone, Copy, Debug)]
pub struct CellHasher {
    sum: CellHash,
    /// Where the last span started, and the weight of that cell.
    x: u64,
    y: u64,
    weight: Weight,
}

impl CellHasher {
    /// One that has seen no cell of `grid`.
    pub fn new(grid: Grid) -> Self {
        Self {
            sum: CellHash::default(),
            x: grid.x.zero(),
            y: grid.y.zero(),
            weight: Weight::ONE,
        }
    }

    /// Adds a span's live cells.
    #[inline(always)]
    pub fn add(&mut self, span: Span<'_>) {
        const AT_ONCE: usize = 8;
        const WORDS: [Weight; AT_ONCE + 1] = first_powers(WORD_RIGHT);

        let right = span.x.wrapping_sub(self.x) as i64;
        let down = span.y.wrapping_sub(self.y) as i64;
        self.weight = self.weight.moved(right, down);
        self.x = span.x;
        self.y = span.y;

        let mut weight = self.weight;
        if let &[word] = span.bits {
            self.sum += CellHash(weight.scale(word));
            return;
        }
        for (index, words) in span.bits.chunks(AT_ONCE).enumerate() {
            if index > 0 {
                weight = weight.times(WORDS[AT_ONCE]);
            }
            self.sum += CellHash(weight.scale(dot(words.iter().copied(), &WORDS)));
        }
    }

    /// The hash of the cells so far.
    pub fn finish(&self) -> CellHash {
        self.sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Result;
    use crate::quadtree::Point;

    /// A term of the sum, straight from its definition.
    fn term(x: i64, y: i64) -> u128 {
        let p = u128::from(MODULUS);
        let power = |base: u128, exponent: i64| {
            let exponent = exponent.rem_euclid(MODULUS as i64 - 1);
            (0..61).rev().fold(1, |power, bit| {
                power * power % p * if exponent >> bit & 1 == 1 { base } else { 1 } % p
            })
        };
        power(2, x) * power(1_376_283_091_369_227_076, y) % p
    }

    #[test]
    fn spans_and_trees_give_the_sum_of_the_definition() -> Result<()> {
        let grid = Grid::PLANE;
        let origin = grid.x.origin();
        let mut words: Vec<u64> = (0..19).map(|index| splitmix(7, index)).collect();
        words[..8].fill(u64::MAX);
        let far = 1 << 60;
        let spans = [
            (0, 0, 1),
            (-77, 1, 19),
            (far, -far, 2),
            (5 - far, far, 9),
            (3, -1, 8),
        ]
        .map(|(x, y, length)| Span {
            x: origin.wrapping_add_signed(x),
            y: origin.wrapping_add_signed(y),
            bits: &words[..length],
        });
        let terms = |span: Span<'_>| -> u128 {
            let y = grid.y.centred(span.y);
            span.columns().map(|x| term(grid.x.centred(x), y)).sum()
        };
        let expected = CellHash::from_sum(spans.into_iter().map(terms).sum());

        let mut hasher = CellHasher::new(grid);
        for span in spans {
            hasher.add(span);
        }
        assert_eq!(hasher.finish(), expected);
        let one_by_one = spans.into_iter().map(|span| CellHash::of(span, grid));
        assert_eq!(one_by_one.sum::<CellHash>(), expected);

        let source = |sink: &mut crate::SpanSink<'_>| spans.into_iter().try_for_each(sink);
        let tree = Quadtree::from_spans(source, Point::centre_of(grid), 1 << 20)?;
        assert_eq!(CellHash::of_tree(&tree, grid), expected);
        assert_eq!(
            CellHash::of_tree(&tree.moved(-3, 9)?, grid),
            expected.moved(-3, 9)
        );
        Ok(())
    }
}
