//! A tree's cells, row by row.

use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, NodeId, Nodes, Square};
use crate::{Rect, Result, Span, SpanSink, low_bits};

/// The most words in a span that a tree gives.
const LONGEST_SPAN: usize = 64;

/// Gives the live cells under `root` that lie in `area`, sorted by y and then x, in spans that are
/// not empty. The time and the memory depend on those cells, however large the rest of the tree is.
pub fn for_each_span(
    nodes: &impl Nodes,
    root: Square,
    area: Rect,
    sink: &mut SpanSink<'_>,
) -> Result<()> {
    if root.node == EMPTY || !root.meets(area) {
        return Ok(());
    }
    let mut reader = BandReader {
        nodes,
        area,
        sink,
        strips: Vec::new(),
    };
    reader.read(root.level, root.corner.y, &[(root.corner.x, root.node)])
}

/// Sixteen rows of 64 cells, from a column that is a multiple of 64.
struct Strip {
    x: i128,
    rows: [u64; LEAF_SIDE],
}

/// Reads *bands*: the nodes of one level that lie side by side, each with its first column. A band
/// lists only those that have live cells and meet the area.
struct BandReader<'a, 's, N> {
    nodes: &'a N,
    area: Rect,
    sink: &'a mut SpanSink<'s>,
    strips: Vec<Strip>,
}

impl<N: Nodes> BandReader<'_, '_, N> {
    fn read(&mut self, level: u32, top: i128, band: &[(i128, NodeId)]) -> Result<()> {
        if level == LEAF_LEVEL {
            self.gather_strips(band);
            return self.give_rows(top);
        }
        let half = 1 << (level - 1);
        let (left, right) = (i128::from(self.area.x), i128::from(self.area.right()));
        let mut below = Vec::with_capacity(2 * band.len());
        for (first_quarter, top) in [(0, top), (2, top + half)] {
            if top + half <= i128::from(self.area.y) || top >= i128::from(self.area.bottom()) {
                continue;
            }
            below.clear();
            for &(x, node) in band {
                let quarters = self.nodes.quarters(level, node);
                for (x, node) in [x, x + half].into_iter().zip(&quarters[first_quarter..]) {
                    if *node != EMPTY && x + half > left && x < right {
                        below.push((x, *node));
                    }
                }
            }
            if !below.is_empty() {
                self.read(level - 1, top, &below)?;
            }
        }
        Ok(())
    }

    /// Joins a band of leaves into strips, without the columns that are outside the area.
    fn gather_strips(&mut self, band: &[(i128, NodeId)]) {
        self.strips.clear();
        for &(x, node) in band {
            let leaf = self.nodes.leaf(node).map(u64::from);
            let shift = (x & 63) as usize;
            self.add_to_strip(x & !63, leaf.map(|row| row << shift));
            if shift + LEAF_SIDE > 64 {
                self.add_to_strip((x & !63) + 64, leaf.map(|row| row >> (64 - shift)));
            }
        }
        for strip in &mut self.strips {
            let before = |column: u64| low_bits((i128::from(column) - strip.x).clamp(0, 64) as u64);
            let inside = before(self.area.right()) & !before(self.area.x);
            strip.rows = strip.rows.map(|row| row & inside);
        }
    }

    fn add_to_strip(&mut self, x: i128, rows: [u64; LEAF_SIDE]) {
        match self.strips.last_mut() {
            Some(last) if last.x == x => {
                last.rows = std::array::from_fn(|y| last.rows[y] | rows[y])
            }
            _ => self.strips.push(Strip { x, rows }),
        }
    }

    fn give_rows(&mut self, top: i128) -> Result<()> {
        let first = top.max(self.area.y.into());
        let end = (top + LEAF_SIDE as i128).min(self.area.bottom().into());
        let mut words = [0; LONGEST_SPAN];
        for y in first..end {
            let row = (y - top) as usize;
            let neighbours = self.strips.chunk_by(|left, right| left.x + 64 == right.x);
            let live = neighbours.flat_map(|run| run.split(|strip| strip.rows[row] == 0));
            for strips in live.flat_map(|run| run.chunks(LONGEST_SPAN)) {
                for (word, strip) in words.iter_mut().zip(strips) {
                    *word = strip.rows[row];
                }
                (self.sink)(Span {
                    x: strips[0].x as u64,
                    y: y as u64,
                    bits: &words[..strips.len()],
                })?;
            }
        }
        Ok(())
    }
}
