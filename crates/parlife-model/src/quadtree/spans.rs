//! A tree's cells, row by row.

use super::nodes::{EMPTY, LEAF_LEVEL, LEAF_SIDE, NodeId, Nodes, Square};
use crate::{Rect, Result, Span, SpanSink, low_bits};

/// The most words in a span that a tree gives.
const LONGEST_SPAN: usize = 64;

/// The most nodes in a band that is read as a whole. A line of cells can cross far more.
const WIDEST_BAND: usize = if cfg!(test) { 8 } else { 1 << 16 };

/// Gives the live cells under `root` that lie in `area`, sorted by y and then x, in spans that are
/// not empty. The time depends on those cells, however large the rest of the tree is.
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
        if band.len() > WIDEST_BAND {
            return self.read_row_by_row(level, top, band);
        }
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

    /// Reads a band once for each of its rows that has live cells. One row can be read in pieces.
    fn read_row_by_row(&mut self, level: u32, top: i128, band: &[(i128, NodeId)]) -> Result<()> {
        let (nodes, area) = (self.nodes, self.area);
        let in_band = band.iter().map(|&(_, node)| node).collect();
        for_each_live_row(nodes, level, top, in_band, area, &mut |y| {
            self.area = Rect {
                y,
                height: 1,
                ..area
            };
            let mut pieces = band.chunks(WIDEST_BAND);
            pieces.try_for_each(|piece| self.read(level, top, piece))
        })?;
        self.area = area;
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

/// Calls `visit` with each row of `area` in which any of a band's nodes has a live cell, from the
/// top down. Where the nodes lie does not matter, so each is looked at once.
fn for_each_live_row(
    nodes: &impl Nodes,
    level: u32,
    top: i128,
    mut band: Vec<NodeId>,
    area: Rect,
    visit: &mut dyn FnMut(u64) -> Result<()>,
) -> Result<()> {
    let rows = top.max(area.y.into())..(top + (1 << level)).min(area.bottom().into());
    band.retain(|&node| node != EMPTY);
    if band.is_empty() || rows.is_empty() {
        return Ok(());
    }
    band.sort_unstable();
    band.dedup();
    if level == LEAF_LEVEL {
        let is_live = |y: &i128| {
            band.iter()
                .any(|&node| nodes.leaf(node)[(y - top) as usize] != 0)
        };
        return rows.filter(is_live).try_for_each(|y| visit(y as u64));
    }
    for (half, top) in [([0, 1], top), ([2, 3], top + (1 << (level - 1)))] {
        let branches = band.iter().map(|&node| nodes.quarters(level, node));
        let below = branches.flat_map(|quarters| half.map(|index| quarters[index]));
        for_each_live_row(nodes, level - 1, top, below.collect(), area, visit)?;
    }
    Ok(())
}
