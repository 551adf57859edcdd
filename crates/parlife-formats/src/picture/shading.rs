//! Shading dots by their counts.

use super::view::{Count, View, lit_dots};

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

/// What the shades of a picture depend on, which is gathered from all its rows before any is shaded.
///
/// Shades are relative to the picture's own densities, which may be 1 in 10^12 or vary by only
/// a percent. The mean and the deviation change smoothly, so an animation does not flicker.
pub(super) struct Shading {
    view: View,
    /// The dots that are not empty, the sum of their weights, and the sum of the weights' squares.
    lit: f64,
    sum: f64,
    squares: f64,
}

impl Shading {
    pub(super) fn new(view: View) -> Self {
        Self {
            view,
            lit: 0.0,
            sum: 0.0,
            squares: 0.0,
        }
    }

    /// Whether the rows must be measured first. Dots of one cell all have the same shade.
    pub(super) fn is_relative(&self) -> bool {
        self.view.x.cells > 1 || self.view.y.cells > 1
    }

    pub(super) fn measure(&mut self, row: usize, counts: &[Count]) {
        for (column, count) in lit_dots(counts) {
            let weight = self.weight(column, row, count);
            self.lit += 1.0;
            self.sum += weight;
            self.squares += weight * weight;
        }
    }

    /// The share of the measured dots that are not empty.
    pub(super) fn lit_share(&self) -> f64 {
        let (across, down) = self.view.dots();
        self.lit / (across * down) as f64
    }

    /// The shade of each dot of a row, up to [`BRIGHTEST`]. It is 0 only for an empty dot.
    pub(super) fn shades(&self, row: usize, counts: &[Count]) -> Vec<u8> {
        let shade = |brightness: f64| (brightness * f64::from(BRIGHTEST)).round() as u8;
        if !self.is_relative() {
            let live = shade(SINGLE_CELL);
            return counts
                .iter()
                .map(|&count| if count == 0.0 { 0 } else { live })
                .collect();
        }
        let mean = self.sum / self.lit;
        // The least deviation keeps rounding errors and an even texture from filling the palette.
        let deviation = (self.squares / self.lit - mean * mean)
            .max((mean / 100.0).powi(2))
            .sqrt();
        let usual = USUAL_WHEN_EMPTY + (USUAL_WHEN_FULL - USUAL_WHEN_EMPTY) * self.lit_share();
        let mut shades = vec![0; counts.len()];
        for (column, count) in lit_dots(counts) {
            let excess = self.weight(column, row, count) - mean;
            shades[column] = shade((usual + CONTRAST * excess / deviation).clamp(FAINTEST, 1.0));
        }
        shades
    }

    /// The square root of a dot's density, so that a few crowded dots do not drown the rest.
    fn weight(&self, column: usize, row: usize, count: Count) -> f64 {
        let View { area, x, y } = self.view;
        // The last dot of a row or a column may be cut short.
        let width = x.cells.min(area.width - column as u64 * x.cells);
        let height = y.cells.min(area.height - row as u64 * y.cells);
        (f64::from(count) / (width as f64 * height as f64)).sqrt()
    }
}
