//! Making a tree from spans.

use rustc_hash::FxHashMap;

use super::builder::TreeBuilder;
use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, NodeId, Point, Square};
use super::tree::Quadtree;
use crate::{Result, Span, SpanSink};

/// The level of a tree that holds any grid, wherever in it the centre is.
const TOP_LEVEL: u32 = 63;

impl Quadtree {
    /// The cells that `source` gives, in any order, as [`Quadtree::centred_on`] would have them.
    /// `centre` must have grid coordinates. It takes at most `max_memory` bytes to make.
    pub fn from_spans(
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        centre: Point,
        max_memory: u64,
    ) -> Result<Self> {
        let mut collector = SpanCollector::new(centre, max_memory);
        source(&mut |span| collector.add(span))?;
        collector.finish()
    }
}

/// Does what [`Quadtree::from_spans`] does, for a caller that is handed the spans.
pub struct SpanCollector {
    builder: TreeBuilder,
    /// An empty square around any grid. Places count from its corner.
    top: Square,
    strips: Strips,
}

impl SpanCollector {
    /// One that has no cell yet.
    pub fn new(centre: Point, max_memory: u64) -> Self {
        Self {
            builder: TreeBuilder::new(max_memory),
            top: Square::around(centre, TOP_LEVEL, EMPTY),
            strips: Strips::default(),
        }
    }

    /// Adds a span's live cells.
    pub fn add(&mut self, span: Span<'_>) -> Result<()> {
        let before = self.strips.bytes();
        self.strips.add(Span {
            x: (i128::from(span.x) - self.top.corner.x) as u64,
            y: (i128::from(span.y) - self.top.corner.y) as u64,
            ..span
        });
        self.builder.reserve(self.strips.bytes() - before)
    }

    /// The tree of all the cells.
    pub fn finish(mut self) -> Result<Quadtree> {
        let mut nodes = self.builder.add_leaves(self.strips)?;
        nodes.sort_unstable_by_key(|&(place, _)| place);
        // The nodes of a branch are neighbours in Z-order, whose last two bits tell the quarter.
        for level in LEAF_LEVEL + 1..=TOP_LEVEL {
            let mut branches = Vec::with_capacity(nodes.len() / 2);
            for siblings in nodes.chunk_by(|a, b| a.0 / 4 == b.0 / 4) {
                let mut quarters = [EMPTY; 4];
                for &(place, node) in siblings {
                    quarters[(place % 4) as usize] = node;
                }
                let branch = self.builder.add_branch(level, quarters)?;
                branches.push((siblings[0].0 / 4, branch));
            }
            nodes = branches;
        }
        let node = nodes.first().map_or(EMPTY, |&(_, node)| node);
        let root = self.builder.trim(Square { node, ..self.top })?;
        self.builder.finish(root)
    }
}

impl TreeBuilder {
    /// Returns the leaves that have live cells, each with its place in Z-order.
    fn add_leaves(&mut self, strips: Strips) -> Result<Vec<(u128, NodeId)>> {
        let reserved = strips.bytes();
        drop(strips.numbers);
        let mut leaves = Vec::new();
        for ((column, row), words) in strips.list {
            for part in 0..4 {
                let leaf = words.map(|word| (word >> (LEAF_SIDE as u64 * part)) as u16);
                let node = self.add_leaf(leaf)?;
                if node != EMPTY {
                    leaves.push((spread(4 * column + part) | spread(row) << 1, node));
                }
            }
        }
        self.release(reserved);
        Ok(leaves)
    }

    /// The smallest branch with the same centre and the same live cells.
    fn trim(&mut self, mut root: Square) -> Result<Square> {
        while root.level > LEAF_LEVEL + 1 {
            let mut inner = [EMPTY; 4];
            for (index, quarter) in root.quarters(self).into_iter().enumerate() {
                let mut parts = quarter.quarters(self).map(|part| part.node);
                // The part that touches the centre is the opposite one.
                inner[index] = std::mem::replace(&mut parts[3 - index], EMPTY);
                if parts != [EMPTY; 4] {
                    return Ok(root);
                }
            }
            let margin = root.side() / 4;
            root = Square {
                level: root.level - 1,
                node: self.add_branch(root.level - 1, inner)?,
                corner: root.corner.moved(margin, margin),
            };
        }
        Ok(root)
    }
}

/// Puts a zero above each bit.
fn spread(bits: u64) -> u128 {
    [32, 16, 8, 4, 2, 1]
        .into_iter()
        .fold(bits.into(), |bits: u128, width| {
            // Runs of `width` ones and as many zeros.
            let mask = u128::MAX / ((1 << width) + 1);
            (bits | bits << width) & mask
        })
}

/// A strip's column divided by 64, and its row divided by 16.
type Place = (u64, u64);

/// Live cells in *strips* of four leaves side by side, in the order in which they came.
#[derive(Default)]
struct Strips {
    list: Vec<(Place, [u64; LEAF_SIDE])>,
    numbers: FxHashMap<Place, usize>,
    /// The strip after the one last written to. In sorted rows that is mostly the next one wanted.
    next: usize,
}

impl Strips {
    /// The strip, and its entry in the map or later its four leaves with their places.
    const BYTES_PER_STRIP: usize =
        size_of::<(Place, [u64; LEAF_SIDE])>() + 4 * size_of::<(u128, NodeId)>();

    fn bytes(&self) -> usize {
        self.list.len() * Self::BYTES_PER_STRIP
    }

    fn add(&mut self, span: Span<'_>) {
        let (row, y) = (span.y / LEAF_SIDE as u64, span.y as usize % LEAF_SIDE);
        // A span need not start at a multiple of 64, so it may reach into one more word.
        for column in (span.x / 64..).take(span.bits.len() + 1) {
            let word = span.word_at(64 * column);
            if word != 0 {
                self.strip((column, row))[y] |= word;
            }
        }
    }

    #[inline]
    fn strip(&mut self, place: Place) -> &mut [u64; LEAF_SIDE] {
        let number = match self.list.get(self.next) {
            Some((found, _)) if *found == place => self.next,
            _ => *self.numbers.entry(place).or_insert_with(|| {
                self.list.push((place, [0; LEAF_SIDE]));
                self.list.len() - 1
            }),
        };
        self.next = number + 1;
        &mut self.list[number].1
    }
}
