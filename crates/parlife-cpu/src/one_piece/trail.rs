//! Snapshots that a run leaves behind, so that it can recognise a generation that it has seen.

use super::packing::State;

/// One generation of a run.
#[derive(Clone)]
pub struct Point {
    pub(super) state: State,
    /// Those since the start, or 0 if they are not counted.
    pub births: u128,
}

impl Point {
    pub(super) fn has_cells_of(&self, other: &Self) -> bool {
        bytemuck::cast_slice::<_, u8>(&self.state) == bytemuck::cast_slice::<_, u8>(&other.state)
    }
}

/// Snapshots of generations 0, `spacing`, 2 × `spacing` and so on.
///
/// When the trail is full, every other snapshot is dropped and the spacing doubles. So a fixed
/// amount of memory covers a run of any length. One trail serves run after run, because allocating
/// it takes longer than filling it.
#[derive(Default)]
pub(super) struct Trail {
    /// One for each fingerprint, and then some that are only kept for their memory.
    snapshots: Vec<Point>,
    fingerprints: Vec<u32>,
    spacing: u64,
}

impl Trail {
    /// The most snapshots.
    pub(super) const CAPACITY: usize = 64;

    /// Forgets the last run.
    pub(super) fn restart(&mut self, spacing: u64) {
        self.fingerprints.clear();
        self.spacing = spacing;
    }

    pub(super) fn spacing(&self) -> u64 {
        self.spacing
    }

    /// Generation `index × spacing`.
    pub(super) fn snapshot(&self, index: usize) -> &Point {
        &self.snapshots[index]
    }

    /// The index of the first snapshot that has the cells of `point`.
    #[inline]
    pub(super) fn find(&self, point: &Point, fingerprint: u32) -> Option<usize> {
        // Nearly always there is none, which this tells without a branch.
        let mut is_known = false;
        for &known in &self.fingerprints {
            is_known |= known == fingerprint;
        }
        if !is_known {
            return None;
        }
        let mut trail = self.fingerprints.iter().zip(&self.snapshots);
        trail.position(|(&known, snapshot)| known == fingerprint && snapshot.has_cells_of(point))
    }

    /// Takes a snapshot, if one is due.
    #[inline]
    pub(super) fn extend(&mut self, generation: u64, point: &Point, fingerprint: u32) {
        if generation != self.fingerprints.len() as u64 * self.spacing {
            return;
        }
        if self.fingerprints.len() == Self::CAPACITY {
            self.thin_out();
        }
        match self.snapshots.get_mut(self.fingerprints.len()) {
            Some(unused) => {
                unused.state.clone_from(&point.state);
                unused.births = point.births;
            }
            None => self.snapshots.push(point.clone()),
        }
        self.fingerprints.push(fingerprint);
    }

    fn thin_out(&mut self) {
        for kept in 0..Self::CAPACITY / 2 {
            self.snapshots.swap(kept, 2 * kept);
            self.fingerprints.swap(kept, 2 * kept);
        }
        self.fingerprints.truncate(Self::CAPACITY / 2);
        self.spacing *= 2;
    }
}

#[cfg(test)]
mod tests {
    use parlife_model::{Bitmap, Edges, Grid, Rule, Span};
    use parlife_simd::Isa;

    use super::*;
    use crate::one_piece::layout::Layout;
    use crate::one_piece::stepper::Stepper;

    const SPACING: u64 = 16;

    #[test]
    fn an_equal_fingerprint_is_no_match_without_equal_cells() {
        let grid = Grid::new(9, 9, Edges::Wrap).unwrap();
        let stepper = Stepper::new(Layout::of(grid, Isa::best()).unwrap(), Rule::LIFE);
        let [first, second] = [1, 2].map(|x| {
            let mut cells = Bitmap::new(grid.area());
            cells.insert(Span::cell(x, 0));
            Point {
                state: stepper.pack(&cells),
                births: 0,
            }
        });
        let mut trail = Trail::default();
        trail.restart(SPACING);
        trail.extend(0, &first, 7);
        assert_eq!(trail.find(&second, 7), None);
        trail.extend(SPACING, &second, 7);
        assert_eq!(trail.find(&second, 7), Some(1));
    }
}
