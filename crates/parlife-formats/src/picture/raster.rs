//! Counting the live cells of each dot, a row of dots at a time.

use parlife_model::quadtree::{AreaCounter, LEAF_SIDE};
use parlife_model::{CellSource, Quadtree, Rect, Result, Span, low_bits};

use super::shading::Shading;
use super::view::{Count, View};

/// Takes each row of dots from top to bottom: its number, and its counts.
pub(super) type RowSink<'a> = dyn FnMut(usize, &[Count]) -> Result<()> + 'a;

/// The number of live cells in each dot of a [`View`].
pub struct Raster {
    view: View,
    /// Row by row.
    counts: Vec<Count>,
}

impl Raster {
    /// Counts a simulation's cells. This takes four bytes a dot.
    pub fn of(cells: &impl CellSource, view: View) -> Result<Self> {
        let (across, down) = view.dots();
        let mut counts = Vec::with_capacity(across * down);
        count_rows(cells, view, &mut |_, row| {
            counts.extend_from_slice(row);
            Ok(())
        })?;
        Ok(Self { view, counts })
    }

    /// Each row's number and counts.
    pub(super) fn rows(&self) -> impl Iterator<Item = (usize, &[Count])> {
        let (across, _) = self.view.dots();
        self.counts.chunks(across.max(1)).enumerate()
    }

    /// The shade of each dot, row by row, up to [`BRIGHTEST`](super::BRIGHTEST). It is 0 only for
    /// an empty dot. Shades are relative to the picture's own densities.
    pub fn shades(&self) -> Vec<u8> {
        let mut shading = Shading::new(self.view);
        for (row, counts) in self.rows() {
            shading.measure(row, counts);
        }
        self.rows()
            .flat_map(|(row, counts)| shading.shades(row, counts))
            .collect()
    }
}

/// Gives `sink` the counts of a simulation's cells.
pub(super) fn count_rows(
    cells: &impl CellSource,
    view: View,
    sink: &mut RowSink<'_>,
) -> Result<()> {
    let has_large_dots = view.x.cells.max(view.y.cells) >= LEAF_SIDE as u64;
    if has_large_dots && let Some(tree) = cells.held_tree()? {
        return count_rows_of_tree(&tree, view, sink);
    }
    let mut counter = RowCounter::new(view, sink);
    cells.for_each_span(view.area, &mut |span| counter.add_span(span))?;
    counter.finish()
}

/// The time depends on the dots and the tree's nodes, and not on its cells.
fn count_rows_of_tree(tree: &Quadtree, view: View, sink: &mut RowSink<'_>) -> Result<()> {
    let (across, down) = view.dots();
    let mut counter = AreaCounter::new(tree);
    let mut counts = vec![0; across];
    for row in 0..down {
        let y = view.area.y + row as u64 * view.y.cells;
        let height = view.y.cells.min(view.area.bottom() - y);
        let area = Rect {
            y,
            height,
            ..view.area
        };
        counts.fill(0);
        counter.count_columns(area, view.x.cells, &mut counts);
        // Most dots are empty, and converting so wide a number is slow.
        let round = |&count: &u128| if count == 0 { 0.0 } else { count as Count };
        sink(row, &Vec::from_iter(counts.iter().map(round)))?;
    }
    Ok(())
}

/// Counts cells that come from top to bottom, and passes each row of dots on once it is complete.
pub(super) struct RowCounter<'a, 'b> {
    view: View,
    row: usize,
    /// They are exact for as many cells as spans can bring.
    counts: Vec<f64>,
    rounded: Vec<Count>,
    sink: &'a mut RowSink<'b>,
}

impl<'a, 'b> RowCounter<'a, 'b> {
    pub(super) fn new(view: View, sink: &'a mut RowSink<'b>) -> Self {
        let (across, _) = view.dots();
        Self {
            view,
            row: 0,
            counts: vec![0.0; across],
            rounded: vec![0.0; across],
            sink,
        }
    }

    /// Adds counts, each with its column, to the row of dots that holds the cells at `y`.
    pub(super) fn add_dots(
        &mut self,
        y: u64,
        dots: impl Iterator<Item = (usize, Count)>,
    ) -> Result<()> {
        self.move_to_cell_row(y)?;
        for (column, count) in dots {
            self.counts[column] += f64::from(count);
        }
        Ok(())
    }

    /// Adds a span whose live cells are in the view, taking a word or a dot at a time.
    fn add_span(&mut self, span: Span<'_>) -> Result<()> {
        self.move_to_cell_row(span.y)?;
        let dot_width = self.view.x.cells;
        let mut dot = 0;
        let mut dot_end = self.view.area.x.saturating_add(dot_width);
        for (&word, x) in span.bits.iter().zip((span.x..).step_by(64)) {
            let mut rest = word;
            while rest != 0 {
                let first = x + u64::from(rest.trailing_zeros());
                if first >= dot_end {
                    // The next dot is the usual case, and needs no division.
                    let skipped = if first - dot_end < dot_width {
                        1
                    } else {
                        1 + (first - dot_end) / dot_width
                    };
                    dot += skipped as usize;
                    dot_end += skipped * dot_width;
                }
                let inside = rest & low_bits(dot_end - x);
                self.counts[dot] += f64::from(inside.count_ones());
                rest ^= inside;
            }
        }
        Ok(())
    }

    /// Passes on the rows that are left.
    pub(super) fn finish(mut self) -> Result<()> {
        let (_, down) = self.view.dots();
        self.move_to(down)
    }

    fn move_to_cell_row(&mut self, y: u64) -> Result<()> {
        self.move_to(((y - self.view.area.y) / self.view.y.cells) as usize)
    }

    fn move_to(&mut self, row: usize) -> Result<()> {
        while self.row < row {
            for (rounded, count) in self.rounded.iter_mut().zip(&mut self.counts) {
                *rounded = std::mem::take(count) as Count;
            }
            (self.sink)(self.row, &self.rounded)?;
            self.row += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use parlife_model::quadtree::Point;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::picture::Scale;

    fn view(area: Rect, cells: u64) -> View {
        let scale = Scale { cells, pixels: 1 };
        View {
            area,
            x: scale,
            y: scale,
        }
    }

    fn counted(view: View, add: impl FnOnce(&mut RowCounter<'_, '_>) -> Result<()>) -> Vec<Count> {
        let mut counts = Vec::new();
        let mut keep = |_, row: &[Count]| {
            counts.extend_from_slice(row);
            Ok(())
        };
        let mut counter = RowCounter::new(view, &mut keep);
        add(&mut counter).unwrap();
        counter.finish().unwrap();
        counts
    }

    proptest! {
        #[test]
        fn a_span_counts_as_its_cells_do(
            bits in vec(prop_oneof![Just(0), any::<u64>(), (0..64).prop_map(|bit| 1u64 << bit)], 1..12),
            x in 100..300u64,
            cells in prop_oneof![1..200u64, Just(u64::MAX)],
        ) {
            let view = view(Rect { x: 100, y: 7, width: 1000, height: 5 }, cells);
            let span = Span { x, y: 10, bits: &bits };
            let by_span = counted(view, |counter| counter.add_span(span));
            let dots = span.columns().map(|x| (((x - view.area.x) / cells) as usize, 1.0));
            let by_cell = counted(view, |counter| counter.add_dots(span.y, dots));
            prop_assert_eq!(by_span.iter().map(|&count| count as u64).sum::<u64>(), span.population());
            prop_assert_eq!(&by_span, &by_cell);

            let tree = Quadtree::from_spans(|sink| sink(span), Point::default(), 1 << 20)?;
            let mut by_tree = Vec::new();
            count_rows_of_tree(&tree, view, &mut |_, row| {
                by_tree.extend_from_slice(row);
                Ok(())
            })?;
            prop_assert_eq!(by_tree, by_cell);
        }
    }

    #[test]
    fn shades_follow_density_and_hide_no_cell() {
        // The last dot is half as wide as the others.
        let view = view(
            Rect {
                x: 0,
                y: 0,
                width: 450,
                height: 100,
            },
            100,
        );
        let shades = Raster {
            view,
            counts: vec![0.0, 1.0, 10_000.0, 5000.0, 2500.0],
        }
        .shades();
        assert_eq!(shades[0], 0);
        assert!(
            0 < shades[1] && shades[1] < shades[3] && shades[3] < shades[2],
            "{shades:?}"
        );
        assert_eq!(shades[3], shades[4]);
    }
}
