//! Telling by experiment whether a small object is a ship, and remembering how each one flies.

use parlife_model::Rect;
use rustc_hash::FxHashMap;

use super::bitboard::Bitboard;
use crate::kernel::{Kernel, TileSample, TileSamples};
use crate::tiles::cuts::HALO;

/// The generations in a full pass.
pub(super) const PASS: u64 = HALO;

/// Objects further apart than this share no neighbour, so each takes its next step as if alone.
pub(super) const TOUCH: u64 = 2;

/// A cell further than this from where a ship flies cannot touch it before the pass is over.
pub(super) const REACH: u64 = TOUCH + PASS - 1;

/// A ship starts this far from its bitboard's corner: room for it to move, and for all in its reach.
pub(super) const MARGIN: u64 = PASS + REACH;

/// The longest side of a ship.
pub(super) const LONGEST: u64 = Bitboard::SIDE - 2 * MARGIN;

/// An object's rows, pushed into the top-left corner.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Pattern(pub(super) [u16; LONGEST as usize]);

/// An object on a bitboard, in one generation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Phase {
    pub(super) pattern: Pattern,
    pub(super) bounds: Rect,
}

impl Phase {
    /// The cells in `bounds`, unless it is too large for a ship.
    pub(super) fn cut_out(bitboard: &Bitboard, bounds: Rect) -> Option<Self> {
        if bounds.width.max(bounds.height) > LONGEST {
            return None;
        }
        let mut pattern = Pattern::default();
        for (row, cells) in pattern.0.iter_mut().zip(bitboard.rows(bounds)) {
            *row = cells as u16;
        }
        Some(Self { pattern, bounds })
    }

    pub(super) fn population(&self) -> u32 {
        self.pattern.0.iter().map(|row| row.count_ones()).sum()
    }

    /// The row at `y` of the bitboard.
    fn row(&self, y: u64) -> u64 {
        let row = self.pattern.0.get(y.wrapping_sub(self.bounds.y) as usize);
        row.map_or(0, |&row| u64::from(row) << self.bounds.x)
    }

    /// The number of its live cells that are dead in `other`.
    fn cells_not_in(&self, other: &Self) -> u32 {
        (self.bounds.y..self.bounds.bottom())
            .map(|y| (self.row(y) & !other.row(y)).count_ones())
            .sum()
    }
}

/// A pass in the life of a ship that starts at ([`MARGIN`], [`MARGIN`]) on an empty bitboard.
#[derive(Clone)]
pub(super) struct Trajectory {
    /// By generation, from 0.
    pub(super) phases: [Phase; PASS as usize + 1],
    /// The rectangle around all phases.
    pub(super) envelope: Rect,
    pub(super) samples: TileSamples,
}

impl Trajectory {
    /// That of an object that is the same after a pass, but in another place.
    fn of(pattern: Pattern, kernel: &Kernel) -> Option<Self> {
        let mut bitboard = Bitboard::EMPTY;
        for (row, cells) in bitboard.0[MARGIN as usize..].iter_mut().zip(pattern.0) {
            *row = u64::from(cells) << MARGIN;
        }
        let start = Phase {
            pattern,
            bounds: bitboard.bounds(Bitboard::AREA)?,
        };
        let mut phases = [start; PASS as usize + 1];
        for generation in 1..phases.len() {
            bitboard.step(kernel);
            let bounds = bitboard.bounds(phases[generation - 1].bounds.grown(1))?;
            phases[generation] = Phase::cut_out(&bitboard, bounds)?;
            if phases[generation] == start {
                // A still life or an oscillator.
                return None;
            }
        }
        if phases[PASS as usize].pattern != pattern {
            return None;
        }
        let all_bounds = phases.iter().map(|phase| phase.bounds);
        Some(Self {
            envelope: all_bounds.fold(start.bounds, Rect::union),
            samples: samples_of(&phases, kernel.counts_births),
            phases,
        })
    }
}

fn samples_of(phases: &[Phase], counts_births: bool) -> TileSamples {
    let mut samples = TileSamples::default();
    let mut births = 0;
    for generation in 1..phases.len() {
        let now = &phases[generation];
        // Against itself, the first generation has no activity.
        let two_back = generation
            .checked_sub(2)
            .map_or(now, |index| &phases[index]);
        if counts_births {
            births += now.cells_not_in(&phases[generation - 1]);
        }
        samples[generation - 1] = TileSample {
            population: now.population(),
            births,
            activity: now.cells_not_in(two_back) + two_back.cells_not_in(now),
        };
    }
    samples
}

/// A ship's kind, heading and phase: the number of its trajectory in the catalogue.
#[derive(Clone, Copy)]
pub(super) struct Entry(u32);

/// What a ship is after each generation of a pass, from the first, where that has been asked.
type Successors = [Option<Entry>; PASS as usize];

/// The ships seen so far.
#[derive(Clone, Default)]
pub(super) struct Catalogue {
    trajectories: Vec<Trajectory>,
    successors: Vec<Successors>,
    entries: FxHashMap<Pattern, Entry>,
}

impl Catalogue {
    /// The entry for an object, if it is a ship.
    pub(super) fn identify(&mut self, pattern: Pattern, kernel: &Kernel) -> Option<Entry> {
        if let Some(&entry) = self.entries.get(&pattern) {
            return Some(entry);
        }
        let entry = Entry(self.trajectories.len().try_into().ok()?);
        self.trajectories.push(Trajectory::of(pattern, kernel)?);
        self.successors.push(Successors::default());
        self.entries.insert(pattern, entry);
        Some(entry)
    }

    /// The entry for a ship so many generations into a pass. In a series every ship may need that
    /// in every pass, so its cells are looked up only once.
    #[inline]
    pub(super) fn successor(&mut self, entry: Entry, generations: u64, kernel: &Kernel) -> Entry {
        let (index, generations) = (entry.0 as usize, generations as usize);
        if let Some(successor) = self.successors[index][generations - 1] {
            return successor;
        }
        let pattern = self.trajectories[index].phases[generations].pattern;
        let successor = self.identify(pattern, kernel).expect("a ship stays a ship");
        self.successors[index][generations - 1] = Some(successor);
        successor
    }

    #[inline]
    pub(super) fn trajectory(&self, Entry(index): Entry) -> &Trajectory {
        &self.trajectories[index as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        self.trajectories.len() * size_of::<(Trajectory, Successors, Pattern, Entry)>()
    }
}
