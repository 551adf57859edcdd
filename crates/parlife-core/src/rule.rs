//! Birth/survival rules.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A two-state rule that depends on how many of a cell's eight neighbours are alive.
///
/// ```
/// use parlife_core::Rule;
///
/// assert_eq!("B3/S23".parse::<Rule>()?, Rule::LIFE);
/// # Ok::<(), parlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    birth: u16,
    survival: u16,
}

impl Rule {
    /// Conway's Game of Life, B3/S23.
    pub const LIFE: Self = Self::from_masks(1 << 3, 1 << 2 | 1 << 3);

    /// The rule in which bit `n` of each mask says what `n` live neighbours do. Bits above 8 are ignored.
    pub const fn from_masks(birth: u16, survival: u16) -> Self {
        Self { birth: birth & 0x1FF, survival: survival & 0x1FF }
    }

    /// Whether a cell is alive in the next generation.
    pub fn next(self, alive: bool, neighbours: u32) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        neighbours <= 8 && counts >> neighbours & 1 == 1
    }

    /// Whether cells are born with no neighbours (B0), so that empty space does not stay empty.
    pub fn fills_empty_space(self) -> bool {
        self.next(false, 0)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts =
            |alive| (0..=8).filter(|&n| self.next(alive, n)).map(|n| n.to_string()).collect::<String>();
        write!(f, "B{}/S{}", counts(false), counts(true))
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mask =
            |digits: &str| digits.chars().try_fold(0, |mask, digit| Some(mask | 1 << digit.to_digit(9)?));
        text.strip_prefix('B')
            .and_then(|rest| rest.split_once("/S"))
            .and_then(|(birth, survival)| Some(Self::from_masks(mask(birth)?, mask(survival)?)))
            .ok_or_else(|| Error::Invalid(format!("unsupported rule {text:?}")))
    }
}
