//! Counting the live cells of each dot, and shading the dots by their counts.

use super::View;
use crate::span::low_bits;
use crate::{Result, Simulation, Span};

/// The shade of the densest dots. An empty dot has shade 0.
pub const BRIGHTEST: u8 = 29;

// Brightness runs from 0 for an empty dot to 1 for the brightest.
const SINGLE_CELL: f64 = 0.8;
const FAINTEST: f64 = 0.15;
/// A dot of the usual density is bright against empty space. In a full picture it is dim, so that
/// dense spots stand out.
const USUAL_WHEN_EMPTY: f64 = 0.76;
const USUAL_WHEN_FULL: f64 = 0.38;
/// How much brighter a dot is for each standard deviation that it is denser than usual.
const CONTRAST: f64 = 0.17;

/// The number of live cells in each dot of a [`View`].
pub struct Raster {
    view: View,
    /// Row by row. A count that saturates only loses contrast.
    counts: Vec<u32>,
}

impl Raster {
    /// Counts a simulation's cells. This takes four bytes a dot.
    pub fn of(simulation: &Simulation, view: View) -> Result<Self> {
        let mut raster = Self::empty(view);
        simulation.for_each_span(view.area, &mut |span| {
            raster.add_span(span);
            Ok(())
        })?;
        Ok(raster)
    }

    pub(super) fn empty(view: View) -> Self {
        let (across, down) = view.dots();
        Self {
            view,
            counts: vec![0; across * down],
        }
    }

    pub(super) fn view(&self) -> View {
        self.view
    }

    pub(super) fn counts(&self) -> &[u32] {
        &self.counts
    }

    /// Adds `cells` to the dot that holds the cell `x, y`.
    pub(super) fn add(&mut self, x: u64, y: u64, cells: u32) {
        if let Some(dot) = self.view.dot_at(x, y) {
            self.counts[dot] = self.counts[dot].saturating_add(cells);
        }
    }

    /// Adds a span whose live cells are in the view, taking a word or a dot at a time.
    fn add_span(&mut self, span: Span<'_>) {
        let (left, dot_width) = (self.view.area.x, self.view.x.cells);
        let Some(mut dot) = self.view.dot_at(left, span.y) else {
            return;
        };
        let mut dot_end = left.saturating_add(dot_width);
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
                self.counts[dot] = self.counts[dot].saturating_add(inside.count_ones());
                rest ^= inside;
            }
        }
    }

    /// The shade of each dot, row by row, up to [`BRIGHTEST`]. It is 0 only for an empty dot.
    ///
    /// Shades are relative to the picture's own densities, which may be 1 in 10^12 or vary by only
    /// a percent. The mean and the deviation change smoothly, so an animation does not flicker.
    pub fn shades(&self) -> Vec<u8> {
        let shade = |brightness: f64| (brightness * f64::from(BRIGHTEST)).round() as u8;
        if self.view.x.cells == 1 && self.view.y.cells == 1 {
            return self
                .counts
                .iter()
                .map(|&count| if count == 0 { 0 } else { shade(SINGLE_CELL) })
                .collect();
        }
        let (mut dots, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (_, weight) in self.weights() {
            (dots, sum, squares) = (dots + 1.0, sum + weight, squares + weight * weight);
        }
        let mean = sum / dots;
        // The least deviation keeps rounding errors and an even texture from filling the palette.
        let deviation = (squares / dots - mean * mean)
            .max((mean / 100.0).powi(2))
            .sqrt();
        let usual = USUAL_WHEN_EMPTY
            + (USUAL_WHEN_FULL - USUAL_WHEN_EMPTY) * dots / self.counts.len() as f64;
        let mut shades = vec![0; self.counts.len()];
        for (dot, weight) in self.weights() {
            shades[dot] =
                shade((usual + CONTRAST * (weight - mean) / deviation).clamp(FAINTEST, 1.0));
        }
        shades
    }

    /// The index and the weight of each dot that is not empty. The weight is the square root of
    /// the density, so that a few crowded dots do not drown the rest.
    fn weights(&self) -> impl Iterator<Item = (usize, f64)> {
        let (View { area, x, y }, (across, _)) = (self.view, self.view.dots());
        self.counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0)
            .map(move |(dot, &count)| {
                // The last dot of a row or a column may be cut short.
                let width = x.cells.min(area.width - (dot % across) as u64 * x.cells);
                let height = y.cells.min(area.height - (dot / across) as u64 * y.cells);
                (
                    dot,
                    (f64::from(count) / (width as f64 * height as f64)).sqrt(),
                )
            })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::Rect;
    use crate::picture::Scale;

    fn view(area: Rect, cells: u64) -> View {
        let scale = Scale { cells, pixels: 1 };
        View {
            area,
            x: scale,
            y: scale,
        }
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
            let (mut by_span, mut by_cell) = (Raster::empty(view), Raster::empty(view));
            by_span.add_span(span);
            span.columns().for_each(|x| by_cell.add(x, span.y, 1));
            prop_assert_eq!(by_span.counts, by_cell.counts);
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
            counts: vec![0, 1, 10_000, 5000, 2500],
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
