//! Birth/survival rules.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A two-state rule that depends on how many of a cell's eight neighbours are alive.
///
/// ```
/// use parlife_model::Rule;
///
/// assert_eq!("B3/S23".parse::<Rule>()?, Rule::LIFE);
/// assert_eq!("23/36".parse::<Rule>()?, "HighLife".parse()?);
/// # Ok::<(), parlife_model::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rule {
    /// Bit `n` says whether a dead cell with `n` live neighbours is born.
    birth: u16,
    /// The same for a live cell, which survives.
    survival: u16,
}

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3);

    /// The rule in which bit `n` of each mask says what `n` live neighbours do. Bits above 8 are ignored.
    pub const fn from_masks(birth: u16, survival: u16) -> Self {
        Self {
            birth: birth & 0x1FF,
            survival: survival & 0x1FF,
        }
    }

    /// Whether a cell is alive in the next generation.
    pub fn next(self, alive: bool, neighbours: u32) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        neighbours <= 8 && (counts >> neighbours) & 1 == 1
    }

    /// Whether cells are born with no neighbours (B0), so that empty space does not stay empty.
    pub fn fills_empty_space(self) -> bool {
        self.next(false, 0)
    }

    /// The digits of the neighbour counts after which a live, or a dead, cell is alive.
    pub fn counts(self, alive: bool) -> String {
        (0..=8)
            .filter(|&n| self.next(alive, n))
            .map(|n| char::from(b'0' + n as u8))
            .collect()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "B{}/S{}", self.counts(false), self.counts(true))
    }
}
